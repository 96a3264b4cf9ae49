"""Runs random kernels on fibers and as vectors, and shrinks any that disagrees into a test."""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kernels import Kernel, program

BATCH = 10  # kernels to a program
SECONDS = 1800  # after which a program is taken to hang


def run(folder, executor, cpu):
    environment = {**os.environ, "HEDDLE_DEVICE": "cpu", "HEDDLE_CACHE": folder, "HEDDLE_EXECUTOR": executor}
    if cpu:
        environment["HEDDLE_CPU"] = cpu
    command = ["timeout", str(SECONDS), f"{folder}/program"]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def judge(nvcc, kernels, cpu):
    """The verdict on all the kernels together. To decline a kernel with a reason is no fault."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "program.cu").write_text(program(kernels))
        subprocess.run([nvcc, "-w", "program.cu", "-o", "program"], cwd=folder, check=True)
        fiber, vector = run(folder, "fiber", cpu), run(folder, "vector", cpu)
    if fiber.stdout.count("cudaSuccess") != len(kernels):
        return "fail"
    return (
        "agree"
        if vector.stdout == fiber.stdout
        else "are declined"
        if "needs fibers" in vector.stderr
        else "fail"
    )


def shrink(nvcc, kernel, cpu):
    for number in range(kernel.statements):
        smaller = Kernel(kernel.seed, kernel.omitted | {number})
        if smaller.text != kernel.text and judge(nvcc, [smaller], cpu) == "fail":
            kernel = smaller
    return kernel


def write_test(folder, kernel, cpu):
    setting = f"env HEDDLE_CPU={cpu} " if cpu else ""
    path = folder / f"seed-{kernel.seed}.cu"
    folder.mkdir(parents=True, exist_ok=True)
    header = f"// RUN: %nvcc -w %s -o %t && {setting}%both %t | FileCheck %s\n// CHECK: cudaSuccess\n"
    path.write_text(header + program([kernel]))
    return path


def check_batch(options, first):
    """Counts the verdicts. Batches take turns at the processors named."""
    kernels = [Kernel(seed) for seed in range(first, min(first + BATCH, options.first + options.count))]
    cpu = options.cpus[first // BATCH % len(options.cpus)] if options.cpus else None
    together = judge(options.nvcc, kernels, cpu)
    if together == "agree":
        return Counter(agree=len(kernels))
    verdicts = {kernel: judge(options.nvcc, [kernel], cpu) for kernel in kernels}
    for kernel in (kernel for kernel, verdict in verdicts.items() if verdict == "fail"):
        path = write_test(options.failures, shrink(options.nvcc, kernel, cpu), cpu)
        print(f"seed {kernel.seed} fails; the smallest case is {path}", flush=True)
    if together == "fail" and "fail" not in verdicts.values():
        print(f"the seeds from {first} fail together, but none does alone", flush=True)
        return Counter(fail=len(kernels))
    return Counter(verdicts.values())


def prove(options):
    totals = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        starts = range(options.first, options.first + options.count, BATCH)
        for verdicts in pool.map(lambda first: check_batch(options, first), starts):
            totals += verdicts
            if totals.total() % 100 == 0 or totals.total() == options.count:
                print(", ".join(f"{count} {verdict}" for verdict, count in totals.items()), flush=True)
    return totals["fail"] == 0


def print_for_gpu(options):
    kernels = filter(Kernel.suits_gpu, map(Kernel, itertools.count(options.first)))
    print(program(list(itertools.islice(kernels, options.count))), end="")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int, help="how many kernels")
    parser.add_argument(
        "--nvcc", type=os.path.abspath, help="Heddle's; without it, print a program fit for a GPU"
    )
    parser.add_argument("--cpus", nargs="*", help="values of HEDDLE_CPU to take turns at")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--failures", type=Path, default=Path(), help="the folder for shrunk tests")
    options = parser.parse_args()
    if not options.nvcc:
        print_for_gpu(options)
    elif not prove(options):
        sys.exit(1)


main()
