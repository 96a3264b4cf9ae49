"""Builds the programs in this folder with each compiler named, runs them, and compares with the oracle.

`prove.py --for-gpu` wrote the folder. With --build-only, and later --run-only, two machines share the work.
"""

import argparse
import itertools
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
AT_ONCE = 4  # programs on the card; each may allocate 5 GiB


def build(compiler, source, executable):
    command = [*shlex.split(compiler), "-w", "-arch=sm_90", source, "-o", executable]
    return subprocess.run(command, check=False).returncode == 0


def output(command, seconds):
    try:
        return subprocess.run(command, stdout=subprocess.PIPE, timeout=seconds, check=False).stdout.decode()
    except subprocess.TimeoutExpired as timeout:
        return (timeout.stdout or b"").decode()


def by_seed(text):
    return [list(lines) for _, lines in itertools.groupby(text.splitlines(), lambda line: line.split(":")[0])]


def check(source, executable, seconds):
    """Returns how many kernels agree and fail. A failure may spoil the context, so the rest start afresh."""
    expected, failures, position = by_seed(source.with_suffix(".expected").read_text()), 0, 0
    while position < len(expected):
        found = by_seed(output([executable, *map(str, range(position, len(expected)))], seconds))
        for got, right in itertools.zip_longest(found, expected[position:]):
            position += 1
            if got != right:
                print(f"{executable.name} {position - 1}: expected {right}, got {got}", flush=True)
                failures += 1
                break
    return len(expected) - failures, failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compilers", nargs="+", metavar="NVCC", help="a command, with any flags in quotes")
    parser.add_argument("--build-only", action="store_true")
    parser.add_argument("--run-only", action="store_true")
    parser.add_argument("--seconds", type=int, default=40, help="after which a program is taken to hang")
    options = parser.parse_args()
    is_sound = True
    for number, compiler in enumerate(options.compilers):
        programs = {source: source.with_suffix(f".{number}") for source in sorted(FOLDER.glob("*.cu"))}
        if not options.run_only:
            with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
                built = list(pool.map(build, itertools.repeat(compiler), programs, programs.values()))
            print(f"{compiler}: {sum(built)} of {len(built)} programs build", flush=True)
            programs = dict(itertools.compress(programs.items(), built))
            is_sound &= all(built)
        if not options.build_only:
            with ThreadPoolExecutor(AT_ONCE) as pool:
                counts = list(pool.map(check, programs, programs.values(), itertools.repeat(options.seconds)))
            agree, fail = (sum(pair[side] for pair in counts) for side in (0, 1))
            print(f"{compiler}: {agree} agree, {fail} fail", flush=True)
            is_sound &= fail == 0
    sys.exit(not is_sound)


main()
