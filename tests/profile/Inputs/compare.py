"""Usage: compare.py RECORDED.csv REPORT.json. Prints each count that differs, and how many kernels agree."""

import csv
import json
import sys
from pathlib import Path

kernels = {kernel["name"]: kernel for kernel in json.loads(Path(sys.argv[2]).read_text())["kernels"]}
rows = list(csv.DictReader(Path(sys.argv[1]).read_text().splitlines()))
agreeing = 0
for row in rows:
    name = row.pop("kernel")
    wrong = [key for key, recorded in row.items() if kernels[name][key] != int(recorded)]
    for key in wrong:
        print(f"{name}: {key} is {kernels[name][key]}, not {row[key]}")
    agreeing += not wrong
print(f"{agreeing} of {len(rows)} agree")
