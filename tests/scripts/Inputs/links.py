"""Usage: links.py FOLDER. Prints each link of its Markdown pages whose file or heading is missing."""

import re
import sys
from pathlib import Path


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


top = Path(sys.argv[1])
for page in sorted([*top.glob("*.md"), *top.glob("docs/*.md"), *top.glob("bench/*.md")]):
    for name, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", page.read_text()):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            print(f"{page.name}: {name}#{anchor}")
