# CuPy: each of its modules that holds NVIDIA's code gives right results, or names what to use instead.
# RUN: env CUPY_CACHE_DIR=%t.kernels CUPY_ACCELERATORS=cub HEDDLE_EXECUTOR=fiber %heddle python %s
import cupy as cp
import numpy as np
from cupy.cuda import cub
from numpy.testing import assert_array_equal

# CuPy's own kernels take the work that it offers to CUB's.
cp._core.set_reduction_accelerators([])  # which would compile CUB's headers, and take longer than the rest
numbers = np.arange(300) % 7
assert cp.asarray(numbers).max() == 6
assert_array_equal(cp.asarray(numbers).cumsum().get(), numbers.cumsum())
try:
    cub.device_scan(cp.asarray(numbers), cub.CUPY_CUB_CUMSUM)
    raise AssertionError("CUB's kernel was launched")
except NotImplementedError as error:
    assert "cupy.cumsum" in str(error)

# Sorting is stable, and puts NaNs last.
for dtype in np.float16, np.complex64:
    values = np.array([[np.nan, 0.0, 3, -0.0, -np.inf, 0.0], [2, -np.nan, 2, 1, -0.0, 0.0]], dtype)
    on_device = cp.asarray(values)
    assert_array_equal(cp.lexsort(on_device).get(), np.lexsort(values))
    on_device.sort()
    assert_array_equal(on_device.get(), np.sort(values))
    assert_array_equal(np.signbit(on_device.get()[0].real), [True, False, True, False, False, False])
assert_array_equal(cp.asarray(numbers).argsort().get(), numbers.argsort(stable=True))

# At this size CuPy would partition with kernels that rely on lock step, which fibers do not keep.
shuffled = np.random.default_rng(1).permutation(20000)
assert shuffled[cp.asarray(shuffled).argpartition(3).get()[3]] == 3
on_device = cp.asarray(shuffled)
on_device.partition(3)
assert on_device.get()[3] == 3

# Heddle's cuFFT loads, and what Heddle lacks is named.
assert_array_equal(cp.fft.fft(cp.asarray(np.ones(4, complex))).get(), [4, 0, 0, 0])
try:
    cp.linalg.inv(cp.asarray(np.eye(2)))
    raise AssertionError("cuSOLVER was found")
except ImportError as error:
    assert "Heddle has no cuSOLVER" in str(error)

# A generator's kernels are built from CuPy's source.
draws = [cp.random.Generator(cp.random.Philox4x3210(seed, size=256)).random(4000).get() for seed in (1, 1, 2)]
assert_array_equal(draws[0], draws[1])
assert len(np.unique(draws)) == 8000 and abs(draws[2].mean() - 0.5) < 0.03
