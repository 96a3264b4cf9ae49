# cuda.bindings: the runtime, whose wheel holds NVIDIA's, mixes with the driver and NVRTC.
# What Heddle lacks is named.
# RUN: %heddle python %s 2>&1 | FileCheck %s
# RUN: env CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM=1 %heddle run %s 2>&1 | FileCheck %s
import numpy as np
from cuda.bindings import driver, nvrtc, runtime

SOURCE = b'extern "C" __global__ void square(int *p) { p[threadIdx.x] *= p[threadIdx.x]; }'


def ok(result):
    assert result[0] == 0, result[0]
    return result[-1]


program = ok(nvrtc.nvrtcCreateProgram(SOURCE, b"square.cu", 0, [], []))
ok(nvrtc.nvrtcCompileProgram(program, 0, []))
code = b" " * ok(nvrtc.nvrtcGetCUBINSize(program))
ok(nvrtc.nvrtcGetCUBIN(program, code))

values = np.arange(6, dtype=np.int32)
memory = ok(runtime.cudaMalloc(values.nbytes))
ok(runtime.cudaMemcpy(memory, values, values.nbytes, runtime.cudaMemcpyKind.cudaMemcpyHostToDevice))
square = ok(driver.cuModuleGetFunction(ok(driver.cuModuleLoadData(code)), b"square"))
address = np.array([memory], np.uint64)
ok(driver.cuLaunchKernel(square, 1, 1, 1, 6, 1, 1, 0, 0, np.array([address.ctypes.data], np.uint64), 0))
ok(driver.cuMemcpyDtoH(values, memory, values.nbytes))
ok(runtime.cudaFree(memory))
# CHECK: [0, 1, 4, 9, 16, 25] 32
print(values.tolist(), ok(runtime.cudaGetDeviceProperties(0)).warpSize, flush=True)

# CHECK: heddle: cudaGraphicsGLRegisterBuffer is not supported
# CHECK: cudaErrorNotSupported
print(runtime.cudaGraphicsGLRegisterBuffer(1, 0)[0].name)
