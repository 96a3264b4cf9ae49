// cuLaunchKernelEx and its attributes, on memory from the driver API's pools.
// RUN: %nvcc -fatbin %S/Inputs/kernels.cu -o %t.fatbin
// RUN: g++ -I%home/cuda/include %s -L%home/cuda/lib64 -lcuda -Wl,-rpath,%home/cuda/lib64 -o %t
// RUN: env HEDDLE_CPU_DEVICES=2 %t %t.fatbin 2>&1 | FileCheck %s
// CHECK: clusters of blocks are not supported
// CHECK: nodes that kernels update are not supported
// CHECK: cuLaunchKernelEx: a launch has no attribute number 3
// CHECK: cuLaunchKernelEx: a launch has no attribute number 15
// CHECK: pools of managed memory are not supported
// CHECK: all passed
#include "Inputs/expect.h"

#include <cuda.h>
#include <thread>

static struct {
    char offset;
    CUdeviceptr values;
    int count;
} packed = {1, 0, 64};
static void *arguments[] = {&packed.offset, &packed.values, &packed.count};
static CUfunction scale;
static CUstream stream;

static CUresult launch_with(int id, CUlaunchAttributeValue value, unsigned blocks = 2)
{
    CUlaunchAttribute attributes[] = {{}, {(CUlaunchAttributeID)id, {}, value}};
    CUlaunchConfig config = {blocks, 1, 1, 32, 1, 1, 0, stream, attributes, 2};
    return cuLaunchKernelEx(&config, scale, arguments, nullptr);
}

// The last element, which each launch multiplies by 7 and adds 1 to. It starts again from 0.
static int take()
{
    int last = -1;
    OK(cuMemcpyDtoHAsync(&last, packed.values + 63 * sizeof last, sizeof last, stream));
    OK(cuMemsetD32Async(packed.values, 0, 64, stream));
    OK(cuStreamSynchronize(stream));
    return last;
}

static void launch_plainly()
{
    CUlaunchConfig config = {2, 1, 1, 32, 1, 1, 0, stream, nullptr, 0};
    size_t bytes = 20;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes, CU_LAUNCH_PARAM_END};
    OK(cuLaunchKernelEx(&config, scale, arguments, nullptr));
    OK(cuLaunchKernelEx(&config, scale, nullptr, extra));
    std::thread([&] { // which has no context but the stream's
        CUlaunchConfig streamless = {2, 1, 1, 32, 1, 1};
        GIVES(cuLaunchKernelEx(&streamless, scale, arguments, nullptr), CUDA_ERROR_INVALID_CONTEXT);
        OK(cuLaunchKernelEx(&config, scale, arguments, nullptr));
    }).join();
    GIVES(cuLaunchKernelEx(&config, scale, arguments, extra), CUDA_ERROR_INVALID_VALUE);
    GIVES(cuLaunchKernelEx(nullptr, scale, arguments, nullptr), CUDA_ERROR_INVALID_VALUE);
    config.numAttrs = 1;
    GIVES(cuLaunchKernelEx(&config, scale, arguments, nullptr), CUDA_ERROR_INVALID_VALUE);
    EXPECT(take() == 57);
}

static void launch_with_attributes()
{
    CUlaunchAttributeValue value = {}, on = {};
    on.cooperative = 1;
    OK(launch_with(CU_LAUNCH_ATTRIBUTE_COOPERATIVE, on));
    GIVES(launch_with(CU_LAUNCH_ATTRIBUTE_COOPERATIVE, on, 1 << 24), CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
    OK(launch_with(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, on));
    value.clusterDim = {1, 1, 1};
    OK(launch_with(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, value));
    value.clusterDim.x = 2;
    GIVES(launch_with(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, value), CUDA_ERROR_INVALID_CLUSTER_SIZE);
    GIVES(launch_with(CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE, on), CUDA_ERROR_NOT_SUPPORTED);
    GIVES(launch_with(CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY, on), CUDA_ERROR_INVALID_VALUE);
    GIVES(launch_with(15, on), CUDA_ERROR_INVALID_VALUE);
    EXPECT(take() == 57);
}

static void use_pools()
{
    CUmemPoolProps properties = {CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
    CUmemoryPool first, made, found;
    OK(cuDeviceGetDefaultMemPool(&first, 0));
    OK(cuMemPoolCreate(&made, &properties));
    OK(cuDeviceSetMemPool(0, made));
    EXPECT(!cuDeviceGetMemPool(&found, 0) && found == made);
    EXPECT(!cuMemGetDefaultMemPool(&found, &properties.location, properties.allocType) && found == first);
    OK(cuMemSetMemPool(&properties.location, properties.allocType, first));
    EXPECT(!cuMemGetMemPool(&found, &properties.location, properties.allocType) && found == first);

    CUdeviceptr memory;
    cuuint64_t bytes = ~0ULL;
    OK(cuMemPoolSetAttribute(made, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &bytes));
    OK(cuMemAllocFromPoolAsync(&memory, 4096, made, stream));
    EXPECT(!cuMemPoolGetAttribute(made, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &bytes) && bytes == 4096);
    OK(cuMemFreeAsync(memory, stream));
    OK(cuStreamSynchronize(stream));
    EXPECT(!cuMemPoolGetAttribute(made, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &bytes) && bytes >= 4096);
    OK(cuMemPoolTrimTo(made, 0));
    EXPECT(!cuMemPoolGetAttribute(made, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &bytes) && bytes == 0);

    CUmemAccessDesc guest = {{CU_MEM_LOCATION_TYPE_DEVICE, 1}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemAccess_flags flags;
    EXPECT(!cuMemPoolGetAccess(&flags, made, &guest.location) && flags == CU_MEM_ACCESS_FLAGS_PROT_NONE);
    OK(cuMemPoolSetAccess(made, &guest, 1));
    EXPECT(!cuMemPoolGetAccess(&flags, made, &guest.location) && flags == guest.flags);
    OK(cuMemPoolDestroy(made));
    GIVES(cuMemPoolDestroy(first), CUDA_ERROR_INVALID_VALUE);
    properties.allocType = CU_MEM_ALLOCATION_TYPE_MANAGED;
    GIVES(cuMemPoolCreate(&made, &properties), CUDA_ERROR_NOT_SUPPORTED);
}

int main(int, char **argv)
{
    CUcontext context;
    CUmodule module;
    CUmemoryPool pool;
    OK(cuInit(0));
    OK(cuDeviceGetMemPool(&pool, 0)); // which needs no context
    OK(cuCtxCreate(&context, 0, 0));
    OK(cuModuleLoad(&module, argv[1]));
    OK(cuModuleGetFunction(&scale, module, "scale"));
    OK(cuStreamCreate(&stream, 0));
    OK(cuMemAllocFromPoolAsync(&packed.values, 64 * sizeof(int), pool, stream));
    OK(cuMemsetD32Async(packed.values, 0, 64, stream));
    launch_plainly();
    launch_with_attributes();
    use_pools();
    return finish();
}
