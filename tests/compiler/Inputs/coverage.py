"""Usage: coverage.py COMPILER_SOURCES TESTS. Fails if a pass of any pipeline has no test that names it."""

import re
import sys
from pathlib import Path

PASS = re.compile(r'\b(?:PASS|STEP)\((?:[^,"]+,\s*)?"([\w-]+)"')

# How a test names the passes of each folder. An image's all run together, so a test says which it means.
NAMED_BY = {
    "cpu": r"(?:RUN|DEFINE):.*--passes=(\S+)",
    "nvptx": r"(?:RUN|DEFINE):.*(?:%nvptx|--nvptx-passes)=(\S+)",
    "image": r"Covers: (\S+)",
    "nvvm_reader": r"Covers: (\S+)",
}


def tested_passes(tests: Path, folder: str) -> set[str]:
    text = "".join(path.read_text() for suffix in ("ll", "test") for path in tests.glob(f"*.{suffix}"))
    names = ",".join(re.findall(NAMED_BY[folder], text))
    for macro, meaning in re.findall(r'\("(%\w+)",\s*"([\w,%-]+)"', (tests / "lit.local.cfg").read_text()):
        names = names.replace(macro, meaning)
    return set(names.split(","))


def main() -> None:
    sources, tests = map(Path, sys.argv[1:])
    passes = {
        (path.relative_to(sources).parts[0], name)
        for path in sources.rglob("*.c")
        for name in PASS.findall(path.read_text())
    }
    if not passes:
        sys.exit(f"there is no pass in {sources}")
    tested = {folder: tested_passes(tests, folder) for folder in NAMED_BY}
    missing = [
        f'{folder}: the pass "{name}" has no test' for folder, name in passes if name not in tested[folder]
    ]
    if missing:
        sys.exit("\n".join(sorted(missing)))


if __name__ == "__main__":
    main()
