"""The wait after an edit of an extension, with Heddle's compilers and with NVIDIA's nvcc and g++.

    python3 bench/torch/rebuild.py NVIDIAS_CUDA_HOME

Each run is a new process that calls load_inline. A build for a card needs no card, so neither is loaded.
"""

import os
import subprocess
import sys
import tempfile
import time

SCRIPT = """
import sys, torch
from torch.utils import cpp_extension
cpp_extension._import_module_from_library = lambda *_: None
folder, kernel_edit, binding_edit = sys.argv[1:]
cpp_extension.load_inline("edited", "void add(torch::Tensor x); int edit = " + binding_edit + ";", '''
    #include <torch/extension.h>
    template <class T> __global__ void kernel(T *x) { x[threadIdx.x] += %s; }
    void add(torch::Tensor x) {
        AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "add", [&] {
            kernel<<<1, x.numel()>>>(x.data_ptr<scalar_t>());
        });
    }''' % kernel_edit, functions=["add"], build_directory=folder)
"""
EDITS = {"first build": ("1", "1"), "a kernel": ("2", "1"), "both files": ("3", "2")}


def measure(python: list[str], settings: dict[str, str]) -> list[float]:
    times = []
    with tempfile.TemporaryDirectory() as folder:
        for edit in EDITS.values():
            start = time.perf_counter()
            environment = {**os.environ, "TORCH_CUDA_ARCH_LIST": "8.0", **settings}
            subprocess.run([*python, "-c", SCRIPT, folder, *edit], env=environment, check=True)
            times.append(time.perf_counter() - start)
    return times


if len(sys.argv) != 2:
    sys.exit(__doc__)
ours, theirs = measure(["heddle", "python"], {}), measure(["python3"], {"CUDA_HOME": sys.argv[1]})
for name, mine, other in zip(EDITS, ours, theirs, strict=True):
    print(f"{name:12} Heddle {mine:5.1f} s   NVIDIA {other:5.1f} s   {mine / other:.2f}")
