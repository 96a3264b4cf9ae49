"""Usage: gather.py HOME FOLDER. Builds the tests for a GPU into a folder that needs only NVIDIA's driver."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parent
TESTS = HERE.parent.parent
sys.dont_write_bytecode = True
sys.path.insert(0, str(TESTS / "conformance/Inputs"))

import conform  # noqa: E402

MPFR = ["-O1", "-l:libmpfr.a", "-l:libgmp.a"]

# Programs that check themselves: a name, the source, and flags.
SELF_CHECKING = [
    ("accuracy", "device/accuracy.cu", MPFR),
    ("anisotropy", "device/anisotropy.cu", []),
    ("asynchrony", "graphs/asynchrony.cu", []),
    ("atomics", "device/atomics.cu", []),
    ("children", "grids/children.cu", ["-rdc=true"]),
    ("contexts", "modules/contexts.cpp", []),
    ("cooperative", "grids/cooperative.cu", []),
    ("groups", "device/groups.cu", []),
    ("intrinsics", "device/intrinsics.cu", []),
    ("library", "device/library.cu", []),
    ("musa", "device/musa.mu", []),
    ("narrow", "device/narrow.cu", ["-O1"]),
    ("references", "device/references.cu", []),
    ("refusals", "runtime/refusals.cu", []),
    ("returns", "runtime/returns.cu", []),
    ("rounding", "device/rounding.cu", MPFR),
    ("separation", "modules/separation.cu", ["-lcuda", "-lcurand"]),
    ("textures", "device/textures.cu", []),
    ("warp_turing", "device/warp.cu", []),
    ("warp_ampere", "device/warp.cu", ["-arch=sm_80"]),
    ("card", "nvidia/Inputs/card.cu", []),
    ("card_linked", "nvidia/Inputs/card.cu", ["-rdc=true"]),
    ("card_fast", "nvidia/Inputs/card.cu", ["--use_fast_math", "-maxrregcount=32", "-DFAST"]),
    ("limits", "nvidia/Inputs/limits.mu", []),
]


def compiler(home: Path, suffix: str) -> list[str]:
    return [str(home / "musa/bin/mcc"), "-lmusart"] if suffix == "mu" else [str(home / "cuda/bin/nvcc")]


def build_self_checking(home: Path, folder: Path, name: str, source: str, flags: list[str]) -> None:
    command = compiler(home, source.rpartition(".")[2])
    subprocess.run([*command, TESTS / source, *flags, "-o", folder / name], check=True)


def build_recorded(home: Path, folder: Path, recording: Path, suffix: str) -> None:
    sources = recording.with_suffix("")
    files = sorted(sources.iterdir()) if sources.is_dir() else [recording.with_suffix(".cu")]
    if suffix == "mu" and files[0].read_text().partition("\n")[0].endswith("CUDA only."):
        return
    respell = conform.to_musa if suffix == "mu" else str
    name = f"{recording.stem}_{suffix}"
    scratch = folder / f"{name}.d"
    conform.build(files, scratch / suffix, compiler(home, suffix), respell).rename(folder / name)
    (folder / f"{name}.out").write_text(respell(recording.read_text()))
    shutil.rmtree(scratch)


def main(home: Path, folder: Path) -> None:
    programs = folder / "programs"
    shutil.rmtree(programs, ignore_errors=True)
    programs.mkdir(parents=True)
    for library in ("libheddle.so.1", "libheddle-libraries.so.1"):
        shutil.copy(home / library, folder)
    shutil.copy(HERE / "run", folder)
    jobs = [partial(build_self_checking, home, programs, *row) for row in SELF_CHECKING]
    for recording in sorted((TESTS / "conformance").glob("*.out")):
        jobs += [partial(build_recorded, home, programs, recording, suffix) for suffix in ("cu", "mu")]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(lambda job: job(), jobs))


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
