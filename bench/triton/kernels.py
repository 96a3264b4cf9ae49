"""Four kernels in Triton, beside PyTorch's CPU operators and Triton's interpreter.

    heddle python bench/triton/kernels.py

The first two run by turns in this process, and the interpreter in a child. The best time of each counts.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import torch
import triton
import triton.language as tl

Call = Callable[[], Any]


@triton.jit
def add(x: tl.tensor, y: tl.tensor, out: tl.tensor, count: tl.tensor, BLOCK: tl.constexpr) -> None:
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, tl.load(x + i, i < count) + tl.load(y + i, i < count), i < count)


@triton.jit
def softmax(x: tl.tensor, out: tl.tensor, width: tl.tensor, BLOCK: tl.constexpr) -> None:
    i, start = tl.arange(0, BLOCK), tl.program_id(0) * width
    row = tl.load(x + start + i, i < width, -float("inf"))
    powers = tl.exp(row - tl.max(row))
    tl.store(out + start + i, powers / tl.sum(powers), i < width)


@triton.jit
def layer_norm(
    x: tl.tensor, weight: tl.tensor, bias: tl.tensor, out: tl.tensor, width: tl.tensor, BLOCK: tl.constexpr
) -> None:
    i, start = tl.arange(0, BLOCK), tl.program_id(0) * width
    row = tl.load(x + start + i, i < width, 0.0)
    centred = tl.where(i < width, row - tl.sum(row) / width, 0.0)
    scale = 1 / tl.sqrt(tl.sum(centred * centred) / width + 1e-5)
    result = centred * scale * tl.load(weight + i, i < width) + tl.load(bias + i, i < width)
    tl.store(out + start + i, result, i < width)


@triton.jit
def matmul(
    a: tl.tensor, b: tl.tensor, out: tl.tensor, side: tl.tensor, BLOCK: tl.constexpr, DEPTH: tl.constexpr
) -> None:
    rows = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)[:, None]
    columns = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)[None, :]
    total = tl.zeros((BLOCK, BLOCK), tl.float32)
    for start in range(0, side, DEPTH):
        k = start + tl.arange(0, DEPTH)
        total = tl.dot(tl.load(a + rows * side + k[None, :]), tl.load(b + k[:, None] * side + columns), total)
    tl.store(out + rows * side + columns, total)


def make_cases(device: str, rows: int, width: int, side: int) -> dict[str, tuple[Call, Call]]:
    """Each has a launch that returns its result, and the same in PyTorch on the CPU."""
    torch.manual_seed(1)
    x, y, w, b = torch.randn(rows, width), torch.randn(rows, width), torch.randn(width), torch.randn(width)
    left, right = torch.randn(2, side, side).half().float()
    dx, dy, dw, db, dleft, dright = (t.to(device) for t in (x, y, w, b, left.half(), right.half()))
    out, product, total = (
        torch.empty_like(dx),
        torch.empty_like(dleft, dtype=torch.float),
        torch.empty_like(x),
    )
    block, tiles = triton.next_power_of_2(width), (side // 64, side // 64)
    return {
        "add": (
            lambda: (add[triton.cdiv(x.numel(), 1024),](dx, dy, out, x.numel(), 1024), out)[1],
            lambda: torch.add(x, y, out=total),
        ),
        "softmax": (
            lambda: (softmax[rows,](dx, out, width, block), out)[1],
            lambda: torch.softmax(x, 1, out=total),
        ),
        "layer_norm": (
            lambda: (layer_norm[rows,](dx, dw, db, out, width, block), out)[1],
            lambda: torch.nn.functional.layer_norm(x, (width,), w, b),
        ),
        "matmul": (
            lambda: (matmul[tiles](dleft, dright, product, side, 64, 32), product)[1],
            lambda: left @ right,
        ),
    }


def best_time(call: Call, runs: int) -> float:
    """A pause lets the other side's threads stop spinning."""
    time.sleep(0.05)
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        call()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2048)
    parser.add_argument("--width", type=int, default=1024)
    parser.add_argument("--side", type=int, default=512, help="of the matrices: a multiple of 64")
    parser.add_argument("--no-interpreter", action="store_true")
    options = parser.parse_args()
    sizes = options.rows, options.width, options.side
    if os.environ.get("TRITON_INTERPRET"):
        print(json.dumps({name: best_time(run, 1) for name, (run, _) in make_cases("cpu", *sizes).items()}))
        return
    ours = {}
    print(f"{'':12}{'Triton (ms)':>12}{'PyTorch (ms)':>14}{'ratio':>8}")
    for name, (launch, operator) in make_cases("cuda", *sizes).items():
        torch.testing.assert_close(launch().cpu(), operator(), rtol=1e-3, atol=1e-3)
        ours[name], theirs = map(
            min, zip(*((best_time(launch, 10), best_time(operator, 10)) for _ in range(3)), strict=True)
        )
        print(f"{name:12}{ours[name] * 1e3:12.3f}{theirs * 1e3:14.3f}{theirs / ours[name]:8.2f}")
    if not options.no_interpreter:
        child = subprocess.check_output(
            [sys.executable, *sys.argv], env={**os.environ, "TRITON_INTERPRET": "1"}
        )
        gains = {name: seconds / ours[name] for name, seconds in json.loads(child).items()}
        print(
            "Times as fast as the interpreter:",
            ", ".join(f"{name} {gain:.0f}" for name, gain in gains.items()),
        )
        print(f"Geometric mean: {statistics.geometric_mean(gains.values()):.0f}")


if __name__ == "__main__":
    main()
