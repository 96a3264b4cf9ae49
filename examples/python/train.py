"""A convolutional network learns to tell rows from columns, on "cuda".

pip install torch
heddle python examples/python/train.py
"""

import torch
from torch import nn

torch.manual_seed(0)
labels = torch.randint(2, (512,), device="cuda")
stripes = torch.randn(512, 1, 1, 12, device="cuda").expand(-1, -1, 12, -1)
images = torch.where(labels.view(-1, 1, 1, 1) == 1, stripes, stripes.mT) + torch.randn_like(stripes)

network = nn.Sequential(
    nn.Conv2d(1, 8, 3), nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(8, 2)
).cuda()
optimizer = torch.optim.Adam(network.parameters(), 0.03)
for _ in range(60):
    optimizer.zero_grad()
    nn.functional.cross_entropy(network(images), labels).backward()
    optimizer.step()

accuracy = (network(images).argmax(1) == labels).float().mean().item()
print(f"{accuracy:.0%} right, on {torch.cuda.get_device_name()}")
assert accuracy > 0.9
