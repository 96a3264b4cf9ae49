"""A small network with a custom operator, trained on "cuda" and on "cpu" by turns; and narrow products.

heddle python bench/torch/training.py
"""

import copy
import time
from typing import Any

import torch
from torch import nn
from torch.utils.cpp_extension import load_inline

STEPS, ROUNDS = 200, 5

SOURCE = """
#include <ATen/cuda/CUDAContext.h>

// The soft sign, or else its slope times a gradient.
__host__ __device__ inline float soft_sign(const float *x, const float *gradient, int64_t i)
{
    float scale = 1 / (1 + fabsf(x[i]));
    return gradient ? gradient[i] * scale * scale : x[i] * scale;
}

__global__ void soft_sign_kernel(const float *x, const float *gradient, float *y, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        y[i] = soft_sign(x, gradient, i);
}

torch::Tensor apply(torch::Tensor x, std::optional<torch::Tensor> gradient)
{
    torch::Tensor y = torch::empty_like(x);
    const float *in = x.data_ptr<float>(), *slope = gradient ? gradient->data_ptr<float>() : nullptr;
    float *out = y.data_ptr<float>();
    int count = x.numel();
    if (x.is_cuda())
        soft_sign_kernel<<<(count + 255) / 256, 256, 0, at::cuda::getCurrentCUDAStream()>>>(
            in, slope, out, count);
    else
        for (int i = 0; i < count; i++)
            out[i] = soft_sign(in, slope, i);
    return y;
}
"""
DECLARATION = "torch::Tensor apply(torch::Tensor x, std::optional<torch::Tensor> gradient);"
extension = load_inline("soft_sign", DECLARATION, SOURCE, functions=["apply"], extra_cuda_cflags=["-O3"])


class SoftSign(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Any) -> Any:
        context.save_for_backward(x)
        return extension.apply(x, None)

    @staticmethod
    def backward(context: Any, gradient: Any) -> Any:
        return extension.apply(*context.saved_tensors, gradient.contiguous())


def train(layers: Any, images: Any, labels: Any, batch: int) -> tuple[float, float]:
    """Returns the seconds, and the last loss."""
    optimizer = torch.optim.Adam(layers.parameters())
    start = time.perf_counter()
    for step in range(STEPS):
        first = step * batch % len(images)
        x = images[first : first + batch]
        for layer in layers[:-1]:
            x = SoftSign.apply(layer(x))
        loss = nn.functional.cross_entropy(layers[-1](x), labels[first : first + batch])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    last = loss.item()
    return time.perf_counter() - start, last


def compare_training(inputs: int, hidden: int, batch: int) -> None:
    torch.manual_seed(0)
    images = torch.randn(4096, inputs)
    labels = (images @ torch.randn(inputs, 10)).argmax(1)
    layers = nn.ModuleList([nn.Linear(inputs, hidden), nn.Linear(hidden, hidden), nn.Linear(hidden, 10)])
    rounds = [
        [train(copy.deepcopy(layers).to(d), images.to(d), labels.to(d), batch) for d in ("cuda", "cpu")]
        for _ in range(ROUNDS)
    ]
    (ours, our_loss), (theirs, their_loss) = map(min, zip(*rounds, strict=True))
    print(
        f"{inputs}-{hidden}-{hidden}-10, batches of {batch}: cuda {ours:.3f} s to {our_loss:.5f}, "
        f"cpu {theirs:.3f} s to {their_loss:.5f}; {ours / theirs:.2f} times the time"
    )


def time_product(rows: int, side: int, dtype: Any) -> float:
    x, weight = (
        torch.randn(rows, side, device="cuda", dtype=dtype),
        torch.randn(side, side, device="cuda", dtype=dtype),
    )
    times = []
    for _ in range(20):
        start = time.perf_counter()
        nn.functional.linear(x, weight)
        times.append(time.perf_counter() - start)
    return min(times)


for sizes in (32, 64, 64), (784, 256, 128):
    compare_training(*sizes)
for rows in 1, 8, 1024:
    wide, half, brain = (
        time_product(rows, 2048, dtype) for dtype in (torch.float, torch.half, torch.bfloat16)
    )
    print(
        f"{rows} x 2048 x 2048: half takes {half / wide:.2f} of float's time, and bfloat16 {brain / wide:.2f}"
    )
