"""Sorting, done by NumPy. The functions of cupy.cuda.thrust take addresses, and sort the last axis."""

from functools import wraps
from importlib import import_module
from typing import Any

np = import_module("numpy")


def fetch(address: int, dtype: Any, shape: tuple[int, ...], error: type[Exception]) -> Any:
    if np.dtype(dtype).kind not in "biufc":
        raise error(f"Sorting arrays with dtype '{dtype}' is not supported")
    array = np.empty(shape, dtype)
    copy(array.ctypes.data, address, array.nbytes)
    return array


def store(address: int, array: Any) -> None:
    copy(address, array.ctypes.data, array.nbytes)


def copy(target: int, source: int, size: int) -> None:
    cuda = import_module("cupy.cuda")
    stream = cuda.get_current_stream()
    cuda.runtime.memcpyAsync(target, source, size, cuda.runtime.memcpyDefault, stream.ptr)
    stream.synchronize()


def sort(dtype: Any, data: int, _scratch: int, shape: tuple[int, ...]) -> None:
    array = fetch(data, dtype, shape, NotImplementedError)
    # A stable sort is several times slower, and shows only in the order of 0.0 and -0.0.
    kind = array.dtype.kind
    array.sort(stable=kind == "c" or (kind == "f" and bool(np.signbit(array[array == 0]).any())))
    store(data, array)


def argsort(dtype: Any, order: int, data: int, _scratch: int, shape: tuple[int, ...]) -> None:
    store(order, fetch(data, dtype, shape, NotImplementedError).argsort(stable=True))


def lexsort(dtype: Any, order: int, keys: int, count: int, length: int) -> None:
    rows = fetch(keys, dtype, (count, length), TypeError)
    store(order, np.lexsort(rows) if count else np.arange(length))


def replace_thrust(module: Any) -> None:
    module.sort, module.argsort, module.lexsort = sort, argsort, lexsort


class NeedsLockStep(NotImplementedError):
    """CuPy's kernels for partitions have no __syncwarp(), and are wrong unless a warp's lanes keep step."""


def refuse_kernels(_dtype: Any) -> None:
    raise NeedsLockStep("Heddle cannot run CuPy's kernels for partitions; use cupy.partition or cupy.sort")


def partition_by_sorting(cupy: Any) -> None:
    """CuPy's methods still check the arguments, and have changed nothing when they ask for their kernels."""
    routines = import_module("cupy._core._routines_sorting")
    for prefix in "", "arg":
        setattr(routines, f"_{prefix}partition_kernel", refuse_kernels)
        own, whole = getattr(cupy.ndarray, f"{prefix}partition"), getattr(cupy.ndarray, f"{prefix}sort")
        setattr(cupy.ndarray, f"{prefix}partition", falling_back(own, whole))


def falling_back(own: Any, whole: Any) -> Any:
    @wraps(own)
    def method(self: Any, kth: Any, axis: Any = -1) -> Any:
        try:
            return own(self, kth, axis)
        except NeedsLockStep:
            return whole(self, axis)

    return method
