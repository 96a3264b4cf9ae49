# torch.compile, whose kernels are Triton's, also within graphs.
# REQUIRES: long
# RUN: env TORCHINDUCTOR_CACHE_DIR=%t %heddle python %s
import copy

import torch
from torch import nn

torch.manual_seed(0)
layers = nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.Flatten(2), nn.Linear(36, 16)
theirs = nn.Sequential(*layers, nn.TransformerEncoderLayer(16, 2, 32, 0.0, batch_first=True))
x = torch.randn(5, 3, 8, 8)
theirs(x).sin().sum().backward()

for mode in "default", "reduce-overhead":
    ours = copy.deepcopy(theirs).cuda()
    compiled = torch.compile(ours, mode=mode, fullgraph=True)
    for _ in range(4):
        ours.zero_grad()
        compiled(x.cuda()).sin().sum().backward()
    for mine, other in zip(ours.parameters(), theirs.parameters(), strict=True):
        torch.testing.assert_close(mine.grad.cpu(), other.grad, rtol=1e-3, atol=1e-3)
