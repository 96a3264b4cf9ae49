"""Builds kernels with Heddle, runs each under the executors, and compares what it prints with the oracle."""

import contextlib
import os
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from kernels import program

EXECUTORS = ("vector", "fiber")
FLAGS = ["-w", "-arch=sm_90"]
AGREES, DECLINED = "agrees", "is declined"  # every other verdict is a failure
PATIENCE = 180  # seconds on the clock, for a compiler that hangs or a kernel that sleeps for ever
UNCOMPILED = "ErrorNoKernelImageForDevice"


@dataclass(frozen=True)
class Judge:
    nvcc: str
    oracle: object
    cpu: str | None
    seconds: int  # of processor time, after which a launch is taken to hang
    through_ptx: bool = False

    @contextlib.contextmanager
    def trial(self, kernels):
        """Gives a function from a kernel's position and an executor to a verdict."""
        expected = self.oracle.expect(kernels)
        with tempfile.TemporaryDirectory() as folder:
            places = self.build(Path(folder), kernels)
            yield lambda i, executor: self.run(folder, places[i], executor, expected[i])

    def build(self, folder, kernels):
        """Returns the command for each kernel, or None if the compiler fails on it."""
        is_musa = ["musa" in kernel.features for kernel in kernels]
        if any(is_musa) and not all(is_musa):
            pairs = list(zip(kernels, is_musa, strict=True))
            parts = [iter(self.build(folder, [k for k, m in pairs if m == side])) for side in (False, True)]
            return [next(parts[side]) for side in is_musa]
        source = Path(tempfile.mkdtemp(dir=folder), "program.mu" if is_musa[0] else "program.cu")
        source.write_text(program(kernels))
        executable = source.with_suffix("")
        compiler = [Path(self.nvcc).parents[2] / "musa/bin/mcc", "-w"] if is_musa[0] else [self.nvcc, *FLAGS]
        environment = os.environ | ({"HEDDLE_THROUGH_PTX": "1"} if self.through_ptx else {})
        status, _, _ = execute([*compiler, source, "-o", executable, *["-lmusart"] * is_musa[0]], environment)
        if status == 0:
            return [[executable, str(i)] for i in range(len(kernels))]
        if len(kernels) == 1:
            return [None]
        half = len(kernels) // 2
        return self.build(folder, kernels[:half]) + self.build(folder, kernels[half:])

    def run(self, folder, command, executor, expected):
        """In a process of its own: a crash must spare the other kernels, and an allocation's size is a fact
        that outlasts it."""
        if not command:
            return "does not build"
        environment = os.environ | {
            "HEDDLE_DEVICE": "cpu",
            "HEDDLE_THREADS": "2",
            "HEDDLE_CACHE": folder,
            "HEDDLE_EXECUTOR": executor,
            "HEDDLE_CPU": self.cpu or "",
            "PROOF_SECONDS": str(self.seconds),
        }
        return verdict(*execute(command, environment), expected)


def execute(command, environment):
    """The status is None if time ran out. Any compiler that the command started is then ended with it."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "errors": "replace"}
    with subprocess.Popen(command, env=environment, process_group=0, **pipes) as process:
        try:
            output, errors = process.communicate(timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            return None, "", ""
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
    return process.returncode, output, errors


def verdict(status, output, errors, expected):
    lines = output.splitlines()
    if status in (None, -signal.SIGPROF):
        return "hangs"
    if status != 0 or len(lines) != len(expected):
        return "crashes"
    if errors.count("cannot compile") > errors.count("needs fibers"):
        return "does not compile"
    wrong = [line for line, right in zip(lines, expected, strict=True) if line != right]
    if "needs fibers" in errors and all(UNCOMPILED in line for line in wrong):
        return DECLINED
    if any("Success" not in line and UNCOMPILED not in line for line in wrong):
        return "faults"
    return "is wrong" if wrong else AGREES
