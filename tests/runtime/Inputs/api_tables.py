"""Checks, or with --write rewrites, the generated tables of docs/compatibility.md."""

import difflib
import re
import sys
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[3] / "sdk/include"


def table(heading: str, rows: list[tuple[str, list[str]]]) -> str:
    lines = [f"| {heading} | Calls |", "|---|---|"]
    lines += [f"| {title} | {', '.join(f'`{name}`' for name in names)} |" for title, names in rows]
    return "\n".join(lines)


def calls(path: str) -> str:
    _, *parts = re.split(r'^FAMILY\("(.*)"\)', (INCLUDE / path).read_text(), flags=re.MULTILINE)
    families = zip(parts[::2], parts[1::2], strict=True)
    return table("Family", [(title, re.findall(r"CALL\(\w+, (\w+)", rows)) for title, rows in families])


def missing(path: str) -> str:
    _, *parts = re.split(r'^MISSING\("(.*?)"', (INCLUDE / path).read_text(), flags=re.MULTILINE)
    features = zip(parts[::2], parts[1::2], strict=True)
    return table("Feature", [(title, re.findall(r"(\w+)\(\.\.\.\)", rows)) for title, rows in features])


def regenerate(match: re.Match[str]) -> str:
    path = match["path"]
    text = missing(path) if path.endswith("missing.def") else calls(path)
    return f"<!-- generated from {path} -->\n{text}\n<!-- end -->"


def main() -> int:
    page = Path(sys.argv[1])
    old = page.read_text()
    new, count = re.subn(
        r"<!-- generated from (?P<path>\S+) -->.*?<!-- end -->", regenerate, old, flags=re.DOTALL
    )
    if "--write" in sys.argv:
        page.write_text(new)
        return 0
    sys.stderr.writelines(difflib.unified_diff(old.splitlines(True), new.splitlines(True), "manual", "code"))
    if new != old:
        print(f"To bring it up to date: python3 {sys.argv[0]} {page.resolve()} --write", file=sys.stderr)
    return int(count == 0 or new != old)


if __name__ == "__main__":
    sys.exit(main())
