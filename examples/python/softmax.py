"""A softmax in Triton, with one program for each row.

pip install torch
heddle python examples/python/softmax.py
"""

import torch
import triton
import triton.language as tl


@triton.jit
def softmax(x: tl.tensor, y: tl.tensor, width: tl.tensor, BLOCK: tl.constexpr) -> None:
    columns = tl.arange(0, BLOCK)
    places, inside = tl.program_id(0) * width + columns, columns < width
    row = tl.load(
        x + places, inside, -float("inf")
    )  # take out the mask, and `heddle check` finds the overrun
    powers = tl.exp(row - tl.max(row))
    tl.store(y + places, powers / tl.sum(powers), inside)


x = torch.randn(1000, 781, device="cuda")
y = torch.empty_like(x)
softmax[len(x),](x, y, x.shape[1], triton.next_power_of_2(x.shape[1]))
torch.testing.assert_close(y, x.softmax(1))
print("The kernel agrees with torch.softmax.")
