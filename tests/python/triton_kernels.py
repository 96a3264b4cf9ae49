# Triton's own back end for NVIDIA's cards, through Heddle's ptxas. The tools name the kernels' Python lines.
# RUN: %heddle python %s | FileCheck %s --check-prefix=PRINTED
# RUN: not %heddle check %s overrun 2>&1 | FileCheck %s
# RUN: %heddle profile %s 2>&1 | FileCheck %s --check-prefix=PROFILE
import sys

import torch
import triton
import triton.language as tl


@triton.jit
def product(a, b, out, total):
    i = tl.arange(0, 16)
    places = i[:, None] * 16 + i[None, :]
    result = tl.dot(tl.load(a + places), tl.load(b + places))
    tl.store(out + places, tl.cumsum(tl.sin(result), 1))
    tl.atomic_add(total, tl.sum(result))


@triton.jit
def spread(x, count):
    i = tl.arange(0, 256)
    # PRINTED: count: 200
    tl.device_print("count", count)
    # CHECK: error[out-of-bounds]: a write of 4 bytes
    # CHECK-NEXT: triton_kernels.py:[[#@LINE+2]]:{{.*}}, in spread
    # PROFILE: triton_kernels.py:[[#@LINE+1]], in spread
    tl.store(x + i * 32, 1.0, i < count)


a, b = torch.randn(2, 16, 16, device="cuda").half()
out, total = torch.empty(16, 16, device="cuda"), torch.zeros(1, device="cuda")
product[1,](a, b, out, total)
expected = a.float() @ b.float()
torch.testing.assert_close(out, expected.sin().cumsum(1), rtol=1e-3, atol=1e-3)
torch.testing.assert_close(total[0], expected.sum(), rtol=1e-3, atol=1e-3)

x = torch.zeros(200 * 32 - 32 * ("overrun" in sys.argv), device="cuda")
# CHECK: triton_kernels.py:[[#@LINE+2]], in <module>
# CHECK: 1 finding
spread[1,](x, 200)
assert x.sum() == 200
