"""What kernels must print: the answer of the system's C++ compiler, with Inputs/emulator.h for CUDA."""

import os
import subprocess
import tempfile
from pathlib import Path

from kernels import INPUTS, program

COMPILER = ["g++", "-std=c++17", "-w", "-pipe", "-fno-strict-aliasing", "-ffp-contract=off"]
SANITIZERS = ["-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


class GeneratorError(Exception):
    """A kernel is not as well defined as it was meant to be."""


class Oracle:
    def __init__(self, folder, sanitize=False):
        self.compiler = COMPILER + SANITIZERS * sanitize
        self.emulator = Path(folder, "emulator.o")
        subprocess.run([*COMPILER, "-O2", "-c", INPUTS / "emulator.cpp", "-o", self.emulator], check=True)

    def expect(self, kernels):
        """The lines of each kernel. It runs under two schedules, which must agree."""
        with tempfile.TemporaryDirectory() as folder:
            source, executable = Path(folder, "oracle.cpp"), Path(folder, "oracle")
            source.write_text(program(kernels))
            flags = ["-fno-exceptions", "-include", INPUTS / "emulator.h"]
            command = [*self.compiler, *flags, source, self.emulator, "-o", executable]
            if subprocess.run(command, check=False).returncode != 0:
                raise GeneratorError(f"the program from seed {kernels[0].seed} on is not valid C++")
            in_order, shuffled = (
                answers(executable, kernels, extra) for extra in ({}, {"PROOF_SHUFFLE": "1"})
            )
        for kernel, one, other in zip(kernels, in_order, shuffled, strict=True):
            if one != other:
                raise GeneratorError(f"seed {kernel.seed} depends on the schedule")
        return in_order


def answers(executable, kernels, settings):
    environment = os.environ | settings | {"ASAN_OPTIONS": "detect_leaks=0"}
    result = subprocess.run([executable], env=environment, capture_output=True, text=True, check=False)
    lines, found = result.stdout.splitlines(), []
    for kernel in kernels:
        if len(lines) < kernel.launches:
            raise GeneratorError(
                f"seed {kernel.seed} stops the oracle ({result.returncode})\n{result.stderr}"
            )
        found.append(lines[: kernel.launches])
        del lines[: kernel.launches]
    return found
