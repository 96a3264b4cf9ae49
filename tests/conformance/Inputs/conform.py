"""Usage: conform.py NAME.out SCRATCH NVCC MCC. Checks one program in both dialects, under both executors."""

import difflib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

# The programs that the vector executor may leave to fibers, and why.
MAY_FALL_BACK = {"calls_virtual_recursive": "recursion and indirect calls"}

# Kept apart from the table that makes MUSA's headers, so that a fault in that one shows here.
MUSA_SPELLINGS = [
    ("__nv_bfloat", "__mt_bfloat"),
    (" --extended-lambda", ""),
    ("cuda", "musa"),
    ("CUDA", "MUSA"),
    ("Cuda", "Musa"),
]


def to_musa(text: str) -> str:
    for cuda, musa in MUSA_SPELLINGS:
        text = text.replace(cuda, musa)
    return text


def build(files: list[Path], folder: Path, command: list[str], respell: Callable[[str], str]) -> Path:
    """Copies the files into the folder, which is named after the dialect's suffix, and builds them there."""
    folder.mkdir(parents=True)
    sources, flags = [], []
    for file in files:
        text = respell(file.read_text())
        copy = folder / re.sub(r"\.cu$", f".{folder.name}", file.name)
        copy.write_text(text)
        sources += [copy.name] if file.suffix != ".h" else []
        for line in text.splitlines()[:2]:
            flags += line.split()[2:] if line.startswith("// flags:") else []
    subprocess.run([*command, "-O2", *sources, *flags, "-o", "program"], cwd=folder, check=True)
    return folder / "program"


def agrees(program: Path, executor: str, expected: str) -> bool:
    settings = {"HEDDLE_EXECUTOR": executor} if executor else {}
    done = subprocess.run(program, env=os.environ | settings, stdout=subprocess.PIPE, text=True)
    if done.returncode == 0 and done.stdout == expected:
        return True
    print(f"HEDDLE_EXECUTOR={executor} {program}: exit status {done.returncode}")
    lines = (text.splitlines(keepends=True) for text in (expected, done.stdout))
    sys.stdout.writelines(difflib.unified_diff(*lines, "H100", "Heddle", n=1))
    return False


def main(recording: Path, scratch: Path, nvcc: str, mcc: str) -> int:
    folder = recording.with_suffix("")
    files = sorted(folder.iterdir()) if folder.is_dir() else [recording.with_suffix(".cu")]
    dialects: dict[str, tuple[list[str], Callable[[str], str]]] = {"cu": ([nvcc, "-arch=sm_90"], str)}
    if not files[0].read_text().partition("\n")[0].endswith("CUDA only."):
        dialects["mu"] = ([mcc, "-lmusart"], to_musa)
    executors = ["" if recording.stem in MAY_FALL_BACK else "vector", "fiber"]

    shutil.rmtree(scratch, ignore_errors=True)
    verdicts = []
    for suffix, (command, respell) in dialects.items():
        program = build(files, scratch / suffix, command, respell)
        verdicts += [agrees(program, executor, respell(recording.read_text())) for executor in executors]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:]))
