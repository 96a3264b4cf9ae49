"""Has an extension's own functions, which hold NVIDIA's code, jump to Heddle's. See redirect.c."""

import ctypes
import os
from types import ModuleType

from . import HOME

# PyDLL keeps the interpreter's lock, and so other threads out of the extension.
helper = ctypes.PyDLL(f"{HOME}/libheddle-python.so", use_errno=True)
helper.heddle_redirect.argtypes = ctypes.c_void_p, ctypes.c_void_p, ctypes.c_char_p
helper.heddle_cache_folder.restype = ctypes.c_char_p


def redirect(module: ModuleType, library: str, prefix: str) -> None:
    handles = ctypes.CDLL(module.__file__)._handle, ctypes.CDLL(library)._handle
    count = helper.heddle_redirect(*handles, prefix.encode())
    if count <= 0:
        cause = os.strerror(-count) if count else "it has no symbol table; install the wheel from PyPI"
        raise ImportError(f"Heddle cannot take the place of NVIDIA's code in {module.__file__}: {cause}")


def cache_folder(name: str) -> str:
    path = helper.heddle_cache_folder(name.encode())
    if not path:
        cause = os.strerror(ctypes.get_errno())
        raise RuntimeError(f"Heddle cannot use its cache: {cause}; set HEDDLE_CACHE to a folder of your own")
    return os.fsdecode(path)
