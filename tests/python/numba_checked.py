# The tools name the Python lines and functions of Numba's kernels, with no change to the script.
# Numba's own atomics, which are loops that compare and swap, are no finding.
# RUN: not %heddle check %s 2>&1 | FileCheck %s
# RUN: %heddle profile %s sound 2>&1 | FileCheck %s --check-prefix=PROFILE
import sys

import numpy as np
from numba import cuda


@cuda.jit
def sound(values, largest):
    # PROFILE: numba_checked.py:[[#@LINE+1]], in sound
    cuda.atomic.max(largest, 0, values[cuda.threadIdx.x * 32])


@cuda.jit
def mirror(values):
    tile = cuda.shared.array(64, np.float32)
    t = cuda.threadIdx.x
    # CHECK: error[race]: two threads of a block
    # CHECK-NEXT: numba_checked.py:[[#@LINE+1]]:1, in mirror
    tile[t] = values[t]
    # CHECK: numba_checked.py:[[#@LINE+1]]:1, in mirror
    values[t] = tile[63 - t]


@cuda.jit
def 清空(values, i):
    # CHECK: error[out-of-bounds]: a write of 4 bytes
    # CHECK-NEXT: numba_checked.py:[[#@LINE+1]]:1, in 清空
    values[i] = 0


@cuda.jit
def overrun(values):
    清空(values, cuda.threadIdx.x + 1)


largest = np.zeros(1, np.float32)
sound[2, 64](np.arange(2048, dtype=np.float32), largest)
assert largest[0] == 63 * 32
if "sound" not in sys.argv:
    values = cuda.to_device(np.arange(64, dtype=np.float32))
    mirror[1, 64](values)
    # CHECK: numba_checked.py:[[#@LINE+3]], in <module>
    # CHECK: note: in the kernel overrun
    # CHECK: 2 findings after 3 launches
    overrun[1, 64](values)
    cuda.synchronize()
