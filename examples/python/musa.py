"""A kernel in MUSA C++ as an extension of torch_musa. Heddle brings that package.

pip install torch ninja
heddle python examples/python/musa.py
"""

import torch
from torch_musa.utils.musa_extension import load_inline

SOURCE = """
__global__ void square_kernel(float *x)
{
    x[threadIdx.x] *= x[threadIdx.x];
}

void square(torch::Tensor x)
{
    square_kernel<<<1, x.numel()>>>(x.data_ptr<float>());
}
"""

module = load_inline("square", "void square(torch::Tensor x);", SOURCE, functions=["square"])
x = torch.arange(5.0, device="musa")
module.square(x)
print(x)
assert x.tolist() == [0, 1, 4, 9, 16]
