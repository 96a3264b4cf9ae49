"""Makes a failing kernel as simple as it can be while it fails in the same way, and writes it as a test."""

from judge import DECLINED, EXECUTORS, FLAGS
from kernels import program

AT_ONCE = 8  # candidates to a program


def shrink(judge, kernel, executor, symptom):
    """Tries the options that save the most text first. Those that are harmless alone often are together."""
    needed = set()
    while True:
        smaller = {option: kernel.without([option]) for option in set(range(kernel.options)) - needed}
        options = [option for option in smaller if smaller[option].text != kernel.text]
        options = sorted(options, key=lambda option: (len(smaller[option].text), option))[:AT_ONCE]
        if not options:
            return kernel
        with judge.trial([smaller[option] for option in options]) as run:
            harmless = [option for i, option in enumerate(options) if run(i, executor) == symptom]
        needed |= set(options) - set(harmless)
        ladder = [kernel.without(harmless[:count]) for count in range(len(harmless), 0, -1)]
        kernel = first_to_fail(judge, ladder[:-1], executor, symptom) or (ladder or [kernel])[-1]


def first_to_fail(judge, kernels, executor, symptom):
    if not kernels:
        return None
    with judge.trial(kernels) as run:
        return next((kernel for i, kernel in enumerate(kernels) if run(i, executor) == symptom), None)


def write_test(folder, judge, kernel):
    with judge.trial([kernel]) as run:
        verdicts = {executor: run(0, executor) for executor in EXECUTORS}
    settings = "HEDDLE_THREADS=2" + (f" HEDDLE_CPU={judge.cpu}" if judge.cpu else "")
    lines = [f"Seed {kernel.seed} of the random kernels, shrunk. The expected output is the oracle's."]
    is_musa = "musa" in kernel.features
    build = "%mcc -w %s -o %t -lmusart" if is_musa else f"%nvcc {' '.join(FLAGS)} %s -o %t"
    lines.append(f"RUN: {'env HEDDLE_THROUGH_PTX=1 ' * judge.through_ptx}{build}")
    for executor in (executor for executor in EXECUTORS if verdicts[executor] != DECLINED):
        lines.append(f"RUN: env {settings} HEDDLE_EXECUTOR={executor} %t | FileCheck %s")
    lines += [f"CHECK: {line}" for line in judge.oracle.expect([kernel])[0]]
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"seed-{kernel.seed}.{'mu' if is_musa else 'cu'}"
    path.write_text("".join(f"// {line}\n" for line in lines) + program([kernel]))
    return path
