"""A histogram in Numba, on CuPy's arrays. Each block counts in shared memory, and then adds to the total.

pip install numba-cuda cupy-cuda13x
heddle python examples/python/histogram.py
"""

from typing import Any

import cupy
from numba import cuda, int32

BINS = 256


@cuda.jit
def histogram(values: Any, counts: Any) -> None:
    own = cuda.shared.array(BINS, int32)
    own[cuda.threadIdx.x] = 0
    cuda.syncthreads()
    for i in range(cuda.grid(1), values.size, cuda.gridsize(1)):
        cuda.atomic.add(own, values[i], 1)
    cuda.syncthreads()  # take this out, and `heddle check` finds the race
    cuda.atomic.add(counts, cuda.threadIdx.x, own[cuda.threadIdx.x])


values = cupy.arange(1 << 22) ** 2 % BINS
counts = cupy.zeros(BINS, cupy.int32)
histogram[64, BINS](values, counts)

assert cupy.array_equal(counts, cupy.bincount(values, minlength=BINS))
print(f"A square ends in one of {cupy.count_nonzero(counts)} bytes; the commonest is {counts.argmax()}.")
