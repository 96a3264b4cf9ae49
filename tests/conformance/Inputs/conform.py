"""Checks one program in both dialects, under both executors; or with --cpu, as CUDA on each processor."""

import argparse
import difflib
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

# The programs that the vector executor may leave to fibers, and why.
MAY_FALL_BACK = {"address_spaces": "recursion", "calls_virtual_recursive": "recursion and indirect calls"}

# Kept apart from the table that makes MUSA's headers, so that a fault in that one shows here.
MUSA_SPELLINGS = [
    ("__nv_bfloat", "__mt_bfloat"),
    ("nvcuda", "mtmusa"),
    (" --extended-lambda", ""),
    (" -lcudadevrt", ""),
    ("-rdc=true", "-fgpu-rdc"),
    ("cublas_v2.h", "mublas.h"),
    *((f"cu{name}", f"mu{name}") for name in ("blas", "fft", "rand", "Complex", "DoubleComplex")),
    *((f"CU{name}", f"MU{name}") for name in ("BLAS", "FFT", "RAND")),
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
    subprocess.run(
        [*command, "-O2", f"-I{Path(__file__).resolve().parent}", *sources, *flags, "-o", "program"],
        cwd=folder,
        check=True,
    )
    return folder / "program"


def agrees(command: list[str], settings: dict[str, str], expected: str) -> bool:
    done = subprocess.run(command, env=os.environ | settings, stdout=subprocess.PIPE, text=True)
    if done.returncode == 0 and done.stdout == expected:
        return True
    print(*map("=".join, settings.items()), *command, f": exit status {done.returncode}")
    lines = (text.splitlines(keepends=True) for text in (expected, done.stdout))
    sys.stdout.writelines(difflib.unified_diff(*lines, "H100", "Heddle", n=1))
    return False


def main(options: argparse.Namespace) -> int:
    recording = options.recording
    folder = recording.with_suffix("")
    files = sorted(folder.iterdir()) if folder.is_dir() else [recording.with_suffix(".cu")]
    nvcc = [options.nvcc, "-arch=sm_90", *([f"-ccbin={options.ccbin}"] if options.ccbin else [])]
    dialects: dict[str, tuple[list[str], Callable[[str], str]]] = {"cu": (nvcc, str)}
    if not options.cpu and not files[0].read_text().partition("\n")[0].endswith("CUDA only."):
        dialects["mu"] = ([options.mcc, "-lmusart"], to_musa)
    executors = ["" if recording.stem in MAY_FALL_BACK else "vector", "fiber"]
    runs = [
        {"HEDDLE_CPU": cpu, "HEDDLE_EXECUTOR": executor}
        for cpu in options.cpu or [""]
        for executor in executors
    ]

    shutil.rmtree(options.scratch, ignore_errors=True)
    verdicts = []
    for suffix, (command, respell) in dialects.items():
        program = [*options.emulator, str(build(files, options.scratch / suffix, command, respell))]
        verdicts += [agrees(program, settings, respell(recording.read_text())) for settings in runs]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("nvcc")
    parser.add_argument("mcc")
    parser.add_argument("--cpu", nargs="+", help="values for HEDDLE_CPU")
    parser.add_argument("--ccbin", help="a cross compiler")
    parser.add_argument("--emulator", type=shlex.split, default=[], help="what runs its programs")
    sys.exit(main(parser.parse_args()))
