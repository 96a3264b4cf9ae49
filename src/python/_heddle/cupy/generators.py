"""cupy.random.Generator. The wheel has the source of its kernels, which Heddle builds at their first use."""

import threading
from collections.abc import Callable
from functools import cache, wraps
from importlib import import_module
from pathlib import Path
from typing import Any

from .. import HOME, builds, native

lock = threading.Lock()


@cache
def use_our_kernels() -> None:
    module = import_module("cupy.random._generator_api")
    source = Path(str(module.__file__)).with_name("cupy_distributions.cu")

    def build(folder: Path) -> None:
        flags = "-w", "-O2", "-shared", "-Xcompiler=-fPIC", "-Xlinker=-Bsymbolic"
        builds.run(f"{HOME}/cuda/bin/nvcc", *flags, source, "-o", folder / "generators.so")

    what = "CuPy's random generators from their source"
    library = builds.once(what, [source, source.with_suffix(".cuh")], build) / "generators.so"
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
