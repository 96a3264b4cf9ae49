# PyTorch's operators on "cuda" agree with the CPU's, and keep a card's rules. The checker has no complaint.
# RUN: %heddle python %s
# RUN: %heddle check %s 2>&1 | FileCheck %s
# CHECK: no findings
import copy
import os

import torch
from torch import nn
from torch.nn import functional
from torch.testing import assert_close

IS_CHECKED = "HEDDLE_CHECK_JOURNALS" in os.environ


def raises(text, call):
    try:
        call()
    except RuntimeError as error:
        assert text in str(error), error
    else:
        raise AssertionError(f"no error with {text!r}")


def same(ours, theirs, **tolerances):
    assert ours.is_cuda
    assert_close(ours.cpu(), theirs, **tolerances)


def test_views_and_results():
    a = torch.randn(300, 400)  # enough for several threads
    x = a.cuda()
    x.t()[3].mul_(2), a.t()[3].mul_(2)
    same(x.sum(0), a.sum(0))
    same(x[x > 1], a[a > 1])
    same(x[torch.tensor([2, 1])] * torch.tensor(3.0), a[[2, 1]] * 3)
    out = torch.empty(0, device="cuda")
    assert torch.mm(x, x.t(), out=out) is out
    same(out, a @ a.t())
    same(torch.fft.fft(x).conj() + 1, torch.fft.fft(a).conj() + 1)
    same((x.relu().to_sparse() * 2).to_dense(), a.relu() * 2)
    parts = list(x.clone())
    version = parts[0]._version
    torch._foreach_add_(parts, 1)
    same(torch.stack(parts), a + 1)
    assert parts[0]._version > version


def test_mistakes():
    x = torch.ones(4, device="cuda")
    raises("same device", lambda: x + torch.ones(4))
    raises("same device", lambda: torch.tensor(1.0).add_(x[0]))
    raises("single memory location", lambda: x[1:].add_(x[:-1]))
    raises("same dtype", lambda: x.view(2, 2).half() @ x.view(2, 2))
    raises("aten::batch_norm_stats", lambda: torch.batch_norm_stats(x.view(2, 2), 1e-5))
    raises("out of memory", lambda: x.new_empty(1 << 42))
    assert x.sum().item() == 4 and torch.backends.cudnn.version() is None


def test_seeds():
    host = torch.get_rng_state()
    torch.cuda.manual_seed(1)
    first, state = torch.rand(99, device="cuda"), torch.cuda.get_rng_state()
    second = functional.dropout(first)
    assert not torch.equal(first, torch.rand(99, device="cuda")) and 20 < (second == 0).sum() < 80
    torch.cuda.set_rng_state(state)
    assert torch.equal(functional.dropout(first), second)
    assert torch.equal(torch.rand(99, device="cuda", generator=torch.Generator("cuda").manual_seed(1)), first)
    assert torch.equal(host, torch.get_rng_state())


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.start = nn.Sequential(nn.Conv1d(5, 5, 1), nn.BatchNorm1d(5), nn.RMSNorm(8))
        self.lstm, self.gru = nn.LSTM(8, 8), nn.GRU(8, 8)
        self.attention = nn.TransformerEncoderLayer(8, 2, 16, 0.0, batch_first=True)

    def forward(self, x):
        return self.attention(self.gru(self.lstm(self.start(x))[0])[0]).softmax(2)[..., 0].sum()


def test_gradients_and_autocast():
    torch.backends.cudnn.enabled = True
    theirs, x = Network(), torch.randn(3, 5, 8)
    ours = copy.deepcopy(theirs).cuda()
    ours(x.cuda()).backward(), theirs(x).backward()
    for mine, other in zip(ours.parameters(), theirs.parameters(), strict=True):
        same(mine.grad, other.grad, rtol=1e-3, atol=1e-4)
    for dtype in torch.half, torch.bfloat16:
        with torch.autocast("cuda", dtype):
            assert ours.start[0](x.cuda()).dtype == dtype
            loss = ours(x.cuda())
        loss.backward()
        same(loss, theirs(x), rtol=0.03, atol=0)


def test_narrow_sums_are_wide():
    x, bias = torch.randn(4000, 8).half(), torch.zeros(8, dtype=torch.half, device="cuda", requires_grad=True)
    functional.layer_norm(x.cuda(), (8,), torch.ones_like(bias), bias).backward(x.cuda())
    same(bias.grad, x.float().sum(0).half())
    operands = [torch.randint(-2, 3, shape).float() for shape in ((3, 700), (900, 700), (900,))]
    same(functional.linear(*(x.half().cuda() for x in operands)), functional.linear(*operands).half())


def test_graph():
    x, total = torch.zeros(8, device="cuda"), torch.zeros((), device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        picked = x[(x.long() // torch.full_like(x, 2).long())] * 0.5
        total += picked.sum()
        noise = torch.rand(8, device="cuda")
    assert total.item() == 0
    x.copy_(torch.arange(8))
    graph.replay()
    earlier = noise.clone()
    graph.replay()
    assert total.item() == 12 and not torch.equal(noise, earlier)


def test_profiler():
    with torch.profiler.profile(activities=torch.profiler.supported_activities()) as profile:
        torch.ones(3, device="cuda").sum()
    assert "aten::sum" in profile.key_averages().table()


def test_memory():
    before = torch.cuda.memory_allocated()
    x = torch.ones(1 << 20, device="cuda") + 1
    assert IS_CHECKED or torch.cuda.memory_allocated() == before + x.nbytes
    del x
    assert torch.cuda.memory_allocated() == before


for name, test in list(globals().items()):
    if name.startswith("test_"):
        torch.manual_seed(0)
        test()
