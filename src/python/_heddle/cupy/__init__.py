"""CuPy. It compiles nearly all its kernels with NVRTC, but five of its modules hold NVIDIA's code."""

import os
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any

from .. import HOME, IS_CHECKED, imports, native, releases
from . import generators, sorting

MISSING = {name.lower(): name for name in ("cuSOLVER", "cuSPARSE", "cuSPARSELt", "cuTENSOR", "NCCL")}


def use_our_toolkit(module: Any) -> None:
    """CuPy would look for it two folders above NVRTC's library."""
    module._cuda_path = f"{HOME}/cuda"


def use_our_runtime(module: Any) -> None:
    native.redirect(module, "libcudart.so.13", "cuda")


class Precompiled(NotImplementedError):
    """What a call of CUB's kernels raises."""


def refuse(*_arguments: Any, **_options: Any) -> None:
    raise Precompiled(
        "Heddle cannot run the kernels of cupy.cuda.cub, which NVIDIA's compiler built; "
        "use cupy.sum, cupy.cumsum or cupy.histogram"
    )


def declining(offer: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(offer)
    def call(*arguments: Any, **options: Any) -> Any:
        try:
            return offer(*arguments, **options)
        except Precompiled:
            return None

    return call


def decline_cub(module: Any) -> None:
    """CuPy offers work to these functions, and uses kernels of its own if they return None."""
    for name in vars(module):
        if name.startswith("device_"):
            setattr(module, name, refuse)
    for name in "cub_reduction", "cub_scan", "cub_histogram":
        setattr(module, name, declining(getattr(module, name)))


def pass_jitify_by(module: Any) -> None:
    """Jitify finds headers for NVRTC by reading NVIDIA's error messages. Heddle's finds them itself."""
    module._jitify_prep = lambda _source, options, _path: ((*options, "-default-device"), (), ())


def keep_sources(module: Any) -> None:
    """CuPy writes a source into a temporary folder. Beside its cached code, reports can quote it."""
    compile_source = module._compile_using_nvrtc_no_warning

    def compile_lasting(source: str, options: Any, arch: Any, name: str, *rest: Any) -> Any:
        folder = getattr(module._kernel_cache_backend, "_cache_dir", "")
        if name.endswith(".cubin.cu") and os.access(folder, os.W_OK):
            name = str(Path(folder, name).absolute())
        return compile_source(source, options, arch, name, *rest)

    module._compile_using_nvrtc_no_warning = compile_lasting


def refuse_missing_libraries(module: Any) -> None:
    """NVIDIA's own may be installed, but cannot run. CuPy does without a library whose import fails."""
    load = module.__getattr__

    def load_or_refuse(name: str) -> Any:
        if name in MISSING:
            raise ImportError(
                f"Heddle has no {MISSING[name]}; do this step in NumPy or SciPy, on cupy.asnumpy()"
            )
        return load(name)

    module.__getattr__ = load_or_refuse


def drop_pool(cupy: Any) -> None:
    """To the checker, an array that is cut from a pool's block has no ends."""
    cupy.cuda.set_allocator(None)


@cache  # either of its two packages may come first
def prepare() -> None:
    releases.require("cupy-cuda13x", "14.2", "14.3")
    imports.after("cupy._environment", use_our_toolkit)
    imports.after("cupy_backends.cuda.api.runtime", use_our_runtime)
    imports.after("cupy_backends.cuda.libs", refuse_missing_libraries)
    imports.after("cupy.cuda.jitify", use_our_runtime)
    imports.after("cupy.cuda.compiler", pass_jitify_by)
    imports.after("cupy.cuda.compiler", keep_sources)
    imports.after("cupy.cuda.cub", decline_cub)
    imports.after("cupy.cuda.thrust", sorting.replace_thrust)
    imports.after("cupy.random._bit_generator", generators.build_when_needed)
    imports.after("cupy", sorting.partition_by_sorting)
    if IS_CHECKED:
        imports.after("cupy", drop_pool)
