"""What a package needs built for its release. That is done once, and kept in the cache."""

import fcntl
import hashlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from . import HOME, native, say


def once(what: str, sources: Iterable[Path], build: Callable[[Path], None]) -> Path:
    """Returns the folder that `build` has filled for these sources. Other processes wait for the first."""
    key = hashlib.sha256(os.fsencode(f"{what} {HOME} {Path(HOME, 'prelude.h').stat().st_mtime}"))
    for source in sorted(sources):
        key.update(source.read_bytes())
    folder = Path(native.cache_folder("python"), key.hexdigest()[:32])
    if folder.exists():
        return folder
    import tempfile

    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            say(f"building {what}, this once")
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                draft = Path(scratch, "draft")
                draft.mkdir()
                build(draft)
                draft.rename(folder)
    return folder


def run(*command: str | Path) -> str:
    """Returns its output."""
    import subprocess

    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode:
        raise ImportError(f"Heddle's build failed in {Path(command[0]).name}:\n{result.stderr}")
    return result.stdout
