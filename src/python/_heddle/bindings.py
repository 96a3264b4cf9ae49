"""cuda.bindings. Its runtime module holds NVIDIA's own runtime, which cannot work without NVIDIA's driver.

Cython's modules call each other through tables of capsules, so the table is pointed at Heddle's functions
before any module has read it.
"""

import ctypes
import os
from functools import cache
from types import ModuleType

from . import imports, releases, say

NOT_SUPPORTED = 801

runtime = ctypes.CDLL("libcudart.so.13")
set_pointer = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.c_void_p)(
    ("PyCapsule_SetPointer", ctypes.pythonapi)
)


@cache  # which also keeps the function alive
def refusal(name: str) -> object:
    def refuse() -> int:
        say(f"{name} is not supported")
        return NOT_SUPPORTED

    return ctypes.CFUNCTYPE(ctypes.c_int)(refuse)


def redirect(module: ModuleType) -> None:
    suffix = "_ptsz" if int(os.environ.get("CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM", "0")) else ""
    for key, capsule in module.__pyx_capi__.items():
        name = key.removeprefix("_")
        if name.startswith("cuda"):
            function = getattr(runtime, name + suffix, None) or getattr(runtime, name, None)
            set_pointer(capsule, function or refusal(name))


def prepare() -> None:
    releases.require("cuda-bindings", "13", "14")
    imports.after("cuda.bindings._internal.runtime", redirect)
    imports.after("cuda.bindings._bindings.cyruntime", redirect)  # its name in earlier releases
