# Reports on CuPy quote a kernel's source. Its pool hides no overrun, and its own kernels get no advice.
# RUN: env CUPY_CACHE_DIR=%t.kernels not %heddle check %s 2>&1 | FileCheck %s
# RUN: env CUPY_CACHE_DIR=%t.kernels %heddle profile %s 2>&1 | FileCheck %s -check-prefix=PROFILE
import cupy as cp

SOURCE = 'extern "C" __global__ void spread(float *x) { x[threadIdx.x * 32] = 1; }'

# CHECK: error[out-of-bounds]: a write of 4 bytes lies just past the end of a device buffer of 3968 bytes
# CHECK: x[threadIdx.x * 32] = 1;
# CHECK: cupy_reports.py:[[#@LINE+1]]
cp.RawKernel(SOURCE, "spread")((1,), (32,), (cp.zeros(31 * 32, cp.float32),))
cp.zeros((64, 64), cp.float32).T.copy()
# CHECK: 1 finding after 2 launches

# PROFILE-NOT: in cupy_
# PROFILE: in spread
# PROFILE-NOT: in cupy_
# PROFILE: cupy_copy
