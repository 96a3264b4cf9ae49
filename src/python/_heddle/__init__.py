"""Makes Heddle the CUDA that Python's packages find. No package's files are changed.

The libraries do most of it. What is left for each package is in a module here, which is imported only if the
package is. Start-up imports as little as it can, as every child process pays for it.
"""

import ctypes
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder

from . import imports

HOME = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
STAND_INS = os.path.join(HOME, "stand-ins")
IS_CHECKED = "HEDDLE_CHECK_JOURNALS" in os.environ

# A package's module, and the one here whose prepare() runs just before it is first imported.
GLUE = {
    "cuda.bindings": "bindings",
    "numba.cuda": "numba_cuda",
    "cupy": "cupy",
    "cupy_backends": "cupy",
    "torch": "torch",
    "triton": "triton",
}


def say(text: str) -> None:
    print(f"heddle: {text}", file=sys.stderr, flush=True)


def is_glue_folder(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, __name__, "imports.py"))


def load_stand_ins() -> None:
    """Packages look in NVIDIA's wheels before the library path, but a library that is loaded comes first."""
    for name in sorted(os.listdir(STAND_INS)):
        ctypes.CDLL(os.path.join(STAND_INS, name))


def share_stacks() -> None:
    """Lets the checker name Python's lines: see src/check/python.c."""
    import faulthandler
    import signal

    number = signal.SIGRTMAX - 1
    file = ctypes.CDLL(None).memfd_create(b"heddle-traceback", 1)  # MFD_CLOEXEC; conda's os has neither name
    faulthandler.register(number, file, all_threads=False)
    ctypes.CDLL("libheddle.so.1").heddle_check_python(number, file)


def find_torch_musa() -> ModuleSpec | None:
    """It becomes PyTorch's accelerator in CUDA's place, so libraries that look for it must not find it."""
    return PathFinder.find_spec("torch_musa", __path__) if imports.is_imported() else None


def install() -> None:
    load_stand_ins()
    if IS_CHECKED:
        share_stacks()
    for package, glue in GLUE.items():
        imports.before(package, f"{__name__}.{glue}")
    imports.instead("torch_musa", find_torch_musa)
