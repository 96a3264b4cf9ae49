"""PyTorch. Its wheel's allocator, streams, graphs and autocast run on Heddle; its kernels are replaced."""

import os
import time
from functools import cache, wraps
from importlib import import_module
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from .. import IS_CHECKED, imports, releases, say
from . import extensions, libraries

CURE = "use the wheel from PyPI: pip install --force-reinstall 'torch>=2.11,<2.17'"


@cache
def package() -> Path:
    spec: Any = PathFinder.find_spec("torch")
    return Path(spec.origin).parent


@cache
def bridge() -> Any:
    what = f"the operators of PyTorch {import_module('torch').__version__}, for about 20 seconds"
    return libraries.load(package(), "bridge", what)[1]


def switch_off_cudnn(core: Any) -> None:
    """Scripts switch it on again, and composite operators would then choose it."""
    core._set_cudnn_enabled(False)
    core._set_cudnn_enabled = lambda _: None
    core._has_cudnn = False


def expose_tensors(torch: Any) -> None:
    """To the checker, a tensor that is cut from a cached block has no ends. A capture needs the cache."""
    use_cache, graph = torch._C._cuda_cudaCachingAllocator_enable, torch.cuda.CUDAGraph
    begin, end = graph.capture_begin, graph.capture_end

    @wraps(begin)
    def begin_capture(*arguments: Any, **named: Any) -> None:
        use_cache(True)
        begin(*arguments, **named)

    @wraps(end)
    def end_capture(self: Any) -> None:
        end(self)
        use_cache(False)

    graph.capture_begin, graph.capture_end = begin_capture, end_capture
    torch.cuda._lazy_call(lambda: use_cache(False))


def serve(torch: Any) -> None:
    bridge().heddle_serve_cuda(IS_CHECKED)
    import_module(f"{__name__}.operators").serve("CUDA")
    torch.backends.cudnn.m._init = lambda: False  # so that its version is None
    torch.backends.mha.set_fastpath_enabled(False)  # it makes nested tensors
    torch.autograd.set_multithreading_enabled(False)  # a thread for the device would bring a second team
    torch.cuda._sleep = lambda cycles: time.sleep(cycles / 1e9)
    if IS_CHECKED:
        expose_tensors(torch)


def prepare() -> None:
    libraries_folder = package() / "lib"
    if not (libraries_folder / "libtorch_cuda.so").exists():
        say(f"this PyTorch was built without CUDA, so it has only the CPU; {CURE}")
        return
    release = ".".join(map(str, releases.require("torch", "2.11", "2.17")))
    if "cuda: Optional[str] = '13." not in (package() / "version.py").read_text().replace('"', "'"):
        raise ImportError(
            f"Heddle cannot serve this PyTorch {release}, which is not built for CUDA 13; {CURE}"
        )
    os.environ.setdefault("TORCH_DISABLE_NATIVE_JIT", "1")  # operators in Triton, where the CPU's are faster
    libraries.load_absent(package(), release)
    imports.after("torch._C", switch_off_cudnn)
    imports.after("torch", serve)
    imports.after("torch.utils.cpp_extension", extensions.adapt)
