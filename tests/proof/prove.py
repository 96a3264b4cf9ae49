"""Runs random kernels under Heddle's executors, and compares them with the same text run as host C++."""

import argparse
import itertools
import os
import shutil
import sys
import tempfile
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from judge import AGREES, DECLINED, EXECUTORS, Judge
from kernels import INPUTS, Kernel, program
from oracle import GeneratorError, Oracle
from shrink import shrink, write_test

BATCH = 25  # kernels to a program: nvcc's start is shared by more, but each first launch parses them all
GPU_BATCH = 50


def chosen(options):
    """A seed always gives the same kernel. Features only select among seeds."""
    for kernel in map(Kernel, itertools.count(options.first)):
        is_wanted = set(options.having) <= kernel.features and not set(options.without) & kernel.features
        if is_wanted and (kernel.suits_gpu() or not (options.for_gpu or options.through_ptx)):
            yield kernel


def batches(options, size):
    kernels = itertools.islice(chosen(options), options.count)
    while batch := list(itertools.islice(kernels, size)):
        yield batch


def report(options, judge, kernel, executor, symptom):
    where = f"seed {kernel.seed} {symptom} with {executor}{f' on {judge.cpu}' if judge.cpu else ''}"
    if options.failures:
        kernel = shrink(judge, kernel, executor, symptom)
        where += f", see {write_test(options.failures, judge, kernel)}"
    print(f"{where}: {' '.join(sorted(kernel.features))}", flush=True)


def check_batch(options, oracle, number, kernels):
    """Batches take turns at the processors named."""
    cpu = options.cpus[number % len(options.cpus)] if options.cpus else None
    judge, totals = Judge(options.nvcc, oracle, cpu, options.seconds, options.through_ptx), Counter()
    with judge.trial(kernels) as run:
        for i, kernel in enumerate(kernels):
            verdicts = {executor: run(i, executor) for executor in options.executors}
            failures = [pair for pair in verdicts.items() if pair[1] not in (AGREES, DECLINED)]
            if failures:
                report(options, judge, kernel, *failures[0])
            totals["fail" if failures else "are declined" if DECLINED in verdicts.values() else "agree"] += 1
    return totals


def prove(options, oracle):
    """Each job draws its next batch when it is ready, so a long run holds few kernels and stops at once."""
    totals, work, lock = Counter(), enumerate(batches(options, BATCH)), threading.Lock()

    def draw():
        with lock:
            return None if options.stop and totals["fail"] else next(work, None)

    def job():
        for batch in iter(draw, None):
            try:
                verdicts = check_batch(options, oracle, *batch)
            except GeneratorError as error:
                print(f"the generator is at fault: {error}", flush=True)
                verdicts = Counter(fail=len(batch[1]))
            with lock:
                totals.update(verdicts)
                if totals.total() % 500 == 0 and totals.total() < options.count:
                    print(f"so far {summary(totals)}", flush=True)

    with ThreadPoolExecutor(options.jobs) as pool:
        try:
            for future in [pool.submit(job) for _ in range(options.jobs)]:
                future.result()
        finally:
            work = iter(())
    print(summary(totals))
    print(f"{sum(os.times()[:4]) / max(totals.total(), 1):.2f} seconds of processor time a kernel")
    return totals["fail"] == 0


def summary(totals):
    return ", ".join(f"{totals[verdict]} {verdict}" for verdict in ("agree", "are declined", "fail"))


def write_for_gpu(options, oracle):
    options.for_gpu.mkdir(parents=True, exist_ok=True)
    for kernels in batches(options, GPU_BATCH):
        source = options.for_gpu / f"from-{kernels[0].seed}.cu"
        source.write_text(program(kernels))
        lines = itertools.chain.from_iterable(oracle.expect(kernels))
        source.with_suffix(".expected").write_text("".join(f"{line}\n" for line in lines))
    shutil.copy(INPUTS / "on_gpu.py", options.for_gpu)
    print(f"On a machine with a card, start: python3 {options.for_gpu}/on_gpu.py NVCC...")


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int, help="how many kernels")
    add = parser.add_argument_group("what to do; by default, print the program").add_argument
    add("--nvcc", type=os.path.abspath, help="run the kernels, built by this nvcc of Heddle's")
    add("--for-gpu", type=Path, metavar="FOLDER", help="write those that suit a GPU, with their answers")
    add("--sanitize", action="store_true", help="run only the oracle, under ASan and UBSan")
    add("--list", action="store_true", help="print each kernel's features")
    add = parser.add_argument_group("which kernels; seeds that do not fit are passed over").add_argument
    add(
        "--with", dest="having", nargs="+", default=[], metavar="FEATURE", help="only those with all of these"
    )
    add("--without", nargs="+", default=[], metavar="FEATURE", help="only those with none of these")
    add = parser.add_argument_group("how to run them").add_argument
    add("--cpus", nargs="*", help="values of HEDDLE_CPU to take turns at")
    add("--executors", nargs="+", choices=EXECUTORS, default=EXECUTORS)
    add("--through-ptx", action="store_true", help="turn the kernels into PTX, and read that back")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    add("--seconds", type=int, default=5, help="the processor time after which a launch is taken to hang")
    add("--failures", type=Path, metavar="FOLDER", help="shrink what fails, and leave it here as a test")
    add("--stop", action="store_true", help="start no more batches after a failure")
    return parser.parse_args()


def main():
    options = parse_options()
    kernels = itertools.islice(chosen(options), options.count)
    with tempfile.TemporaryDirectory() as folder:
        if options.list:
            for kernel in kernels:
                print(f"seed {kernel.seed}: {' '.join(sorted(kernel.features))}")
        elif options.sanitize:
            oracle = Oracle(folder, sanitize=True)
            print(
                f"{sum(len(oracle.expect(batch)) for batch in batches(options, GPU_BATCH))} are well defined"
            )
        elif options.for_gpu:
            write_for_gpu(options, Oracle(folder))
        elif not options.nvcc:
            print(program(list(kernels)), end="")
        elif not prove(options, Oracle(folder)):
            sys.exit(1)


if __name__ == "__main__":
    main()
