# NVML agrees with the driver, and does not start it: the child of a fork can still do that.
# RUN: env HEDDLE_CPU_DEVICES=2 %heddle python %s
import os
import uuid

import pynvml as nvml


def fails(call, *arguments):
    try:
        call(*arguments)
    except nvml.NVMLError as error:
        return error.value


nvml.nvmlInit()
assert nvml.nvmlDeviceGetCount() == 2
second = nvml.nvmlDeviceGetHandleByIndex(1)
assert fails(nvml.nvmlDeviceGetHandleByIndex, 2) == nvml.NVML_ERROR_INVALID_ARGUMENT
assert fails(nvml.nvmlDeviceGetPowerUsage, second) == nvml.NVML_ERROR_NOT_SUPPORTED
assert fails(nvml.nvmlDeviceGetHandleByUUID, "GPU-0") == nvml.NVML_ERROR_NOT_FOUND

if child := os.fork():
    assert os.waitpid(child, 0)[1] == 0
    nvml.nvmlShutdown()
    assert fails(nvml.nvmlDeviceGetCount) == nvml.NVML_ERROR_UNINITIALIZED
else:
    from cuda.bindings import runtime

    status, about = runtime.cudaGetDeviceProperties(1)
    assert status == 0 and nvml.nvmlDeviceGetName(second) == about.name.decode()
    assert nvml.nvmlDeviceGetUUID(second) == f"GPU-{uuid.UUID(bytes=about.uuid.bytes)}"
    assert nvml.nvmlDeviceGetCudaComputeCapability(second) == (about.major, about.minor)
    slot = runtime.cudaDeviceGetPCIBusId(16, 1)[1].split(b"\0")[0]
    assert nvml.nvmlDeviceGetIndex(nvml.nvmlDeviceGetHandleByPciBusId(slot)) == 1

    before = nvml.nvmlDeviceGetMemoryInfo(second)
    runtime.cudaMalloc(64 << 20)
    after = nvml.nvmlDeviceGetMemoryInfo(second, nvml.nvmlMemory_v2)
    assert before.total == about.totalGlobalMem and after.used - before.used >= 64 << 20
