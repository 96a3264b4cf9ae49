"""A tiled matrix product in Numba, beside the same kernel in CUDA C: heddle python bench/numba/matmul.py

Both run in this process, on the same memory, by turns. The best time of each is compared.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from cuda.core import Device, LaunchConfig, Program, ProgramOptions, launch
from numba import cuda, float32

TILE = 16


def matmul(a: Any, b: Any, c: Any) -> None:
    left = cuda.shared.array((TILE, TILE), float32)
    right = cuda.shared.array((TILE, TILE), float32)
    col, row = cuda.grid(2)
    tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
    total = float32(0)
    for start in range(0, a.shape[1], TILE):
        left[ty, tx] = 0
        right[ty, tx] = 0
        if row < a.shape[0] and start + tx < a.shape[1]:
            left[ty, tx] = a[row, start + tx]
        if col < b.shape[1] and start + ty < b.shape[0]:
            right[ty, tx] = b[start + ty, col]
        cuda.syncthreads()
        for k in range(TILE):
            total += left[ty, k] * right[k, tx]
        cuda.syncthreads()
    if row < c.shape[0] and col < c.shape[1]:
        c[row, col] = total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1024, help="the side of the matrices")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine, with HEDDLE_THREADS=1")
    options = parser.parse_args()
    n, clock = options.size, time.process_time if options.cpu_time else time.perf_counter

    hosts = np.random.default_rng(1).standard_normal((3, n, n), dtype=np.float32)
    a, b, c = map(cuda.to_device, hosts)
    grid, block = (-(-n // TILE),) * 2, (TILE, TILE)
    in_numba = cuda.jit(matmul)[grid, block]
    source = Path(__file__).with_suffix(".cu").read_text()
    in_c = Program(source, "c++", ProgramOptions(arch="sm_80")).compile("cubin").get_kernel("matmul")
    arguments = [*(x.__cuda_array_interface__["data"][0] for x in (a, b, c)), *[np.int32(n)] * 3]
    stream, shape = Device().default_stream, LaunchConfig(grid=grid, block=block)
    kernels: dict[str, Callable[[], None]] = {
        "CUDA C": lambda: launch(stream, shape, in_c, *arguments),
        "Numba": lambda: in_numba(a, b, c),
    }

    for kernel in kernels.values():
        c.copy_to_device(hosts[2])
        kernel()
        np.testing.assert_allclose(c.copy_to_host()[-8:], hosts[0, -8:] @ hosts[1], atol=1e-5 * n)
    best = dict.fromkeys(kernels, float("inf"))
    for _ in range(options.runs):
        for name, kernel in kernels.items():
            start = clock()
            kernel()
            cuda.synchronize()
            best[name] = min(best[name], clock() - start)
    for name, seconds in best.items():
        print(f"{name:8}{seconds * 1e3:9.2f} ms{2 * n**3 / seconds / 1e9:9.1f} GFLOP/s")
    print(f"Numba runs at {best['CUDA C'] / best['Numba']:.2f} of CUDA C")


if __name__ == "__main__":
    main()
