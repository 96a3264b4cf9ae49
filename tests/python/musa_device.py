# The device "musa": tensors, training, autocast, streams, and an extension built both ways.
# REQUIRES: long
# RUN: rm -rf %t && mkdir %t && cd %t && %heddle python %s
import copy
import importlib.util
import subprocess
import sys
from pathlib import Path

import torch

assert not importlib.util.find_spec("torch_musa")  # or libraries that look for it would import it
extensions = importlib.import_module("torch_musa.utils.musa_extension")

assert torch.musa.is_available() and torch.musa.get_device_name("musa:0").startswith("Heddle")
theirs, x = torch.nn.Sequential(torch.nn.Conv1d(4, 4, 3), torch.nn.Linear(6, 2)), torch.randn(3, 4, 8)
ours = copy.deepcopy(theirs).musa()
for network, data in (theirs, x), (ours, x.to("musa")):
    optimizer = torch.optim.Adam(network.parameters())
    network(data).square().mean().backward()
    optimizer.step()
assert ours[0].weight.is_musa and "device='musa:0'" in repr(ours[1].bias)
torch.testing.assert_close(ours(x.musa()).cpu(), theirs(x))
with torch.autocast("musa", torch.half):
    assert ours(x.musa()).dtype == torch.half
torch.musa.manual_seed(1)
first = torch.rand(5, device="musa")
torch.manual_seed(1)
assert torch.equal(first, torch.rand(5, device="musa"))

KERNEL = """
#include <torch/types.h>
#include "torch_musa/csrc/aten/musa/MUSAContext.h"
__global__ void twice_kernel(at::Half *x) { x[threadIdx.x] *= 2; }
void twice(torch::Tensor x)
{
    TORCH_CHECK(x.is_musa() && at::musa::warp_size() == 32);
    at::musa::MUSAGuard guard(x.device());
    twice_kernel<<<1, x.numel(), 0, at::musa::getCurrentMUSAStream()>>>(x.data_ptr<at::Half>());
    C10_MUSA_KERNEL_LAUNCH_CHECK();
}
"""
DECLARATION = "void twice(torch::Tensor x);"
SETUP = """
from setuptools import setup
from torch_musa.utils.musa_extension import BuildExtension, MUSAExtension
setup(name="built", ext_modules=[MUSAExtension("built", ["main.cpp", "musa.mu"])],
      cmdclass={"build_ext": BuildExtension})
"""
inline = extensions.load_inline("inline", DECLARATION, KERNEL, functions=["twice"], build_directory=".")
Path("setup.py").write_text(SETUP)
subprocess.run([sys.executable, "setup.py", "-q", "build_ext", "--inplace"], check=True)
sys.path.insert(0, ".")
with torch.musa.stream(torch.musa.Stream("musa")):
    y = torch.ones(8, dtype=torch.half, device="musa")
    inline.twice(y)
    importlib.import_module("built").twice(y)
    assert y.sum().item() == 32
