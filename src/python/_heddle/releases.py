"""Refuses the releases of a package that Heddle cannot serve."""

import re
from importlib import metadata


def require(distribution: str, least: str, beyond: str) -> tuple[int, ...]:
    """Returns the numbers of the installed release, which must be from `least` up to but not `beyond`."""
    wanted = f"pip install '{distribution}>={least},<{beyond}'"
    try:
        release = metadata.version(distribution)
    except metadata.PackageNotFoundError:
        raise ImportError(f"Heddle serves only the build of this package that comes with: {wanted}") from None
    if not numbers(least) <= numbers(release) < numbers(beyond):
        raise ImportError(f"Heddle cannot serve {distribution} {release}; use: {wanted}")
    return numbers(release)


def numbers(release: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", release)[:3]))
