"""Builds the benchmark's host programs, and runs one case on one of them."""

import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NoReturn

HERE = Path(__file__).resolve().parent
HARNESS = HERE / "harness"
CASES = HERE / "cases"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
PEERS_DIR = Path(os.environ.get("HEDDLE_PEERS") or CACHE / "heddle-peers").resolve()
PEERS = ["intel", "pocl"]
GCC = ["gcc", "-O3", "-march=native"]
TIMEOUT_S = 60

# Milliseconds, or a word for what went wrong.
Result = float | str


def fail(message: str) -> NoReturn:
    sys.exit(f"{Path(sys.argv[0]).name}: {message}")


def split_command(text: str) -> list[str]:
    """Splits a compiler's command into words that mean the same in any folder."""
    program, *flags = shlex.split(text) or fail("the compiler's command is empty")
    return [str(Path(program).absolute()) if os.sep in program else program, *flags]


def output_of(*command: str | Path, **settings: str) -> str:
    try:
        return subprocess.check_output(command, env=os.environ | settings, text=True)
    except (OSError, subprocess.CalledProcessError) as error:
        fail(str(error))


def milliseconds(*command: str | Path, **settings: str) -> float:
    match = re.search(r"^kernel +([\d.]+) ms", output_of(*command, **settings), re.MULTILINE)
    return float(match[1]) if match else fail(f"{command[0]} printed no time")


def find_cases(folders: list[Path], names: list[str] | None) -> dict[str, Path]:
    """Maps each chosen case's name to its kernel file."""
    cases: dict[str, Path] = {}
    for folder in folders:
        found = sorted(folder.resolve().glob("*.cu")) or fail(f"no cases in {folder}")
        cases.update((path.stem, path) for path in found)
    try:
        return {name: cases[name] for name in names} if names else cases
    except KeyError as name:
        fail(f"no case {name}")


@dataclass(frozen=True)
class Host:
    program: Path
    settings: dict[str, str] = field(default_factory=dict)

    def under(self, **settings: str) -> "Host":
        return replace(self, settings=self.settings | settings)

    def run(self, name: str, scale: int = 1) -> Result:
        """Runs one case in a process of its own."""
        try:
            done = subprocess.run(
                [self.program, "--scale", str(scale), name],
                cwd=self.program.parent,
                env=os.environ | {"HEDDLE_DEVICE": "cpu"} | self.settings,
                stdout=subprocess.PIPE,
                text=True,
                timeout=TIMEOUT_S * scale,
            )
            _, ms, verdict = done.stdout.split()[-3:]
        except subprocess.TimeoutExpired:
            return "TIMEOUT"
        except ValueError:
            return "FAILED"
        if verdict == "ok" and done.returncode == 0:
            return float(ms)
        return {"WRONG": "WRONG", "unsupported": "n/a"}.get(verdict, "FAILED")


class Builder:
    """Builds hosts for a set of cases in one folder."""

    def __init__(self, cases: dict[str, Path], folder: Path) -> None:
        self.cases = cases
        self.folder = folder
        self.sources = [HARNESS / "main.c", *(path.with_suffix(".c") for path in cases.values())]
        (folder / "cases.inc").write_text("".join(f"CASE({name})\n" for name in cases))
        (folder / "kernels.inc").write_text("".join(f'#include "{path}"\n' for path in cases.values()))
        # Only the SIMD part of OpenMP, so that no threads of its own run beside the timed ones.
        self.make("shared.o", *GCC, "-fopenmp-simd", "-r", *self.sources)

    def make(self, name: str, *command: str | Path, **settings: str) -> Path:
        try:
            words = [*command, f"-I{HARNESS}", "-I.", "-o", name]
            subprocess.run(words, cwd=self.folder, env=os.environ | settings, check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            fail(f"{command[0]} failed: {getattr(error, 'strerror', None) or 'see above'}")
        return self.folder / name

    def cuda(self, compiler: str, name: str = "host_cuda", **settings: str) -> Host:
        program, *flags = split_command(compiler)
        sources: list[str | Path] = [HARNESS / "host_cuda.cu", "shared.o", "-lm"]
        return Host(self.make(name, program, "-O3", *flags, *sources, **settings))

    def through_ptx(self, compiler: str, producer: str | None = None) -> Host:
        """The kernels come from Heddle's own PTX, or from that of another nvcc."""
        if not producer:
            return self.cuda(compiler, "host_ptx", HEDDLE_THROUGH_PTX="1")
        self.make("host_cuda.ptx", *split_command(producer), "-O3", "-ptx", HARNESS / "host_cuda.cu")
        return self.cuda(compiler, "host_foreign", HEDDLE_THROUGH_PTX=str(self.folder))

    def peers(self) -> dict[str, Host]:
        vendors = {peer: PEERS_DIR / peer / "etc/OpenCL/vendors" for peer in PEERS}
        for peer, folder in vendors.items():
            if not folder.is_dir():
                fail(f"no {peer} in {PEERS_DIR}; run {HERE / 'install-peers'}, or pass --ours-only")
        prelude = (HARNESS / "prelude.cl").read_text()
        for name, path in self.cases.items():
            kernel = path.read_text()
            (self.folder / f"{name}.cl").write_text(
                "#define USES_WARPS\n" * ("__shfl" in kernel) + prelude + kernel
            )
        program = self.make("host_opencl", *GCC, HARNESS / "host_opencl.c", "shared.o", "-lOpenCL", "-lm")
        host = Host(program, {"POCL_CACHE_DIR": str(self.folder / "pocl-cache")})
        return {peer: host.under(OCL_ICD_VENDORS=str(folder)) for peer, folder in vendors.items()}

    def plain_c(self) -> Host:
        return Host(self.make("host_c", *GCC, "-fopenmp", HARNESS / "host_c.c", *self.sources, "-lm"))
