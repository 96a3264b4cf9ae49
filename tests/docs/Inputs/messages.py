"""Usage: messages.py PAGE FOLDER... Lists the lines of the page's `text` blocks that no source can print.

A line must fit a string of the sources, read as printf's format. What fills a %s must be a few words, such
as a name, or fit a string in turn. "…" stands for text that the page leaves out.
"""

import re
import sys
from pathlib import Path

LITERAL = r'"((?:[^"\\\n]|\\.)*)"'
TOKEN = re.compile(rf"/\*.*?\*/|//[^\n]*|'(?:[^'\\\n]|\\.)'|(?P<strings>(?:{LITERAL}\s*)+)", re.DOTALL)
CONVERSION = re.compile(r"%[-\d.*]*[lzt]*[sdupx]")
SPEAKER = re.compile(r"^(heddle( run)?|nvcc: (error|note)): ")
FEWEST_LETTERS = 3  # or "%s %s" would fit anything
MOST_WORDS_OF_A_NAME = 3


def strings_of(path: Path) -> list[str]:
    runs = filter(None, (token["strings"] for token in TOKEN.finditer(path.read_text())))
    return ["".join(re.findall(LITERAL, run)).removesuffix("\\n").replace('\\"', '"') for run in runs]


def fixed_parts(string: str) -> list[str]:
    """A string that ends in a space has something put after it."""
    return CONVERSION.split(SPEAKER.sub("", string) + "%s" * string.endswith(" "))


def fit(text: str, parts: list[str]) -> re.Match[str] | None:
    """Its groups are what must stand between the fixed parts of a format to give the text."""
    is_likely = all(part in text for part in parts)
    return re.fullmatch("(.*?)".join(map(re.escape, parts)), text) if is_likely else None


def can_print(text: str, formats: list[list[str]]) -> bool:
    matches = (fit(form, parts) for form in (text, text.strip("… ")) for parts in formats)
    return any(
        all(
            len(group.split()) <= MOST_WORDS_OF_A_NAME or can_print(group, formats)
            for group in match.groups()
        )
        for match in filter(None, matches)
    )


def main(page: Path, *folders: Path) -> None:
    files = [path for folder in folders for path in folder.rglob("*") if path.suffix in (".c", ".h", ".def")]
    formats = [fixed_parts(string) for path in files for string in strings_of(path)]
    formats = [parts for parts in formats if sum(map(str.isalpha, "".join(parts))) >= FEWEST_LETTERS]
    blocks = re.findall(r"^```text\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    if not blocks:
        print(f"{page.name} quotes no message")
    for line in "".join(blocks).splitlines():
        if not can_print(SPEAKER.sub("", line), formats):
            print(line)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
