"""cupy.random.Generator. The wheel has the source of its kernels, which Heddle builds at their first use."""

import hashlib
import os
import threading
from collections.abc import Callable
from functools import cache, wraps
from importlib import import_module
from pathlib import Path
from typing import Any

from .. import HOME, native, say

lock = threading.Lock()


def build(source: Path, library: Path) -> None:
    import subprocess
    import tempfile

    say("building CuPy's random generators from their source, this once")
    with tempfile.TemporaryDirectory(dir=library.parent) as folder:
        draft = Path(folder, library.name)
        nvcc = f"{HOME}/cuda/bin/nvcc"
        flags = "-w", "-O2", "-shared", "-Xcompiler=-fPIC", "-Xlinker=-Bsymbolic"
        command = [nvcc, *flags, str(source), "-o", str(draft)]
        result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        if result.returncode:
            raise RuntimeError(f"Heddle cannot build {source}:\n{result.stderr}")
        draft.replace(library)


@cache
def use_our_kernels() -> None:
    module = import_module("cupy.random._generator_api")
    source = Path(str(module.__file__)).with_name("cupy_distributions.cu")
    key = hashlib.sha256(source.read_bytes() + source.with_suffix(".cuh").read_bytes())
    key.update(os.fsencode(f"{HOME} {Path(HOME, 'prelude.h').stat().st_mtime}"))
    library = Path(native.cache_folder("python"), f"{key.hexdigest()[:32]}.so")
    if not library.exists():
        build(source, library)
    native.redirect(module, str(library), "_Z")


def building_first(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def call(*arguments: Any, **options: Any) -> Any:
        with lock:
            use_our_kernels()
        return method(*arguments, **options)

    return call


def build_when_needed(module: Any) -> None:
    """A kernel runs when a generator is made, or after a call of state(), as for one that was unpickled."""
    base = module._cuRANDGenerator
    base.__init__, base.state = building_first(base.__init__), building_first(base.state)
