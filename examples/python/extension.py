"""A kernel in CUDA C++ as a PyTorch extension. The first build takes a minute, and one after an edit seconds.

pip install torch ninja
heddle python examples/python/extension.py
"""

import torch
from torch.utils.cpp_extension import load_inline

SOURCE = """
__global__ void differences_kernel(const float *x, float *y, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) // make this <=, and `heddle check` finds the overrun
        y[i] = x[i + 1] - x[i];
}

torch::Tensor differences(torch::Tensor x)
{
    TORCH_CHECK(x.is_cuda() && x.is_contiguous() && x.numel() > 1);
    int count = x.numel() - 1;
    torch::Tensor y = x.new_empty(count);
    differences_kernel<<<(count + 255) / 256, 256>>>(x.data_ptr<float>(), y.data_ptr<float>(), count);
    return y;
}
"""

module = load_inline(
    "differences", "torch::Tensor differences(torch::Tensor x);", SOURCE, functions=["differences"]
)
x = torch.randn(100_000, device="cuda")
torch.testing.assert_close(module.differences(x), x.diff())
print("The kernel agrees with torch.diff.")
