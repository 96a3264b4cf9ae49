"""Usage: expect.py SOURCE REPORT. The findings must be those that the source marks with "// BUG: kind".

A race or a repeat may be marked at any of its places, and each mark must be among some finding's places."""

import json
import re
import sys
from pathlib import Path

source, report = map(Path, sys.argv[1:])
marks = {
    (kind, number)
    for number, line in enumerate(source.read_text().splitlines(), 1)
    for kind in re.findall(r"// BUG: ([a-z-]+)", line)
}
document = json.loads(report.read_text())
problems = [f"not checked: {gap}" for gap in document["unchecked"]]
seen = set()
for finding in document["findings"]:
    seen |= {(finding["kind"], place["line"]) for place in finding["places"]}
    if (finding["kind"], finding["line"]) not in marks or Path(finding["file"]).name != source.name:
        problems.append(f"false alarm at line {finding['line']}: {finding['kind']}: {finding['message']}")
problems += [f"missed {kind} at line {line}" for kind, line in sorted(marks - seen)]
sys.exit("\n".join(problems) or None)
