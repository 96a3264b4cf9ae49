# An extension, with the dispatch macros, accessors, narrow types, the current stream and the cuBLAS handle.
# RUN: rm -rf %t && mkdir %t && %heddle python %s %t

# A second run rebuilds nothing, and the checker names the lines of both languages.
# RUN: touch %t/since && not %heddle check %s %t overrun 2>&1 | FileCheck %s
# RUN: test %t/since -nt %t/scale.cuda.o
# CHECK: error[out-of-bounds]: a read of 4 bytes
# CHECK: scale.cu:11:
import sys
from pathlib import Path

import torch
from torch.utils.cpp_extension import load

source = Path(__file__).with_name("Inputs") / "scale.cu"
load("example", [source], extra_ldflags=["-lcublas"], is_python_module=False, build_directory=sys.argv[1])

with torch.cuda.stream(torch.cuda.Stream()):
    for dtype in torch.half, torch.bfloat16, torch.double, torch.float:
        x = torch.arange(10, dtype=dtype, device="cuda")
        torch.ops.example.scale(x, 1.5, 10)
        assert x.sum() == 67.5
    torch.ops.example.add(torch.ones_like(x), x)
    assert x.sum() == 77.5
    # CHECK: torch_extension.py:[[#@LINE+1]], in <module>
    torch.ops.example.scale(x, 1.5, 10 + ("overrun" in sys.argv))
