// Which context is current, what each owns, and the driver API's statuses, all as on an H100.
// RUN: g++ -I%home/cuda/include %s -L%home/cuda/lib64 -lcuda -Wl,-rpath,%home/cuda/lib64 -o %t && %t
#include "Inputs/expect.h"

#include <cuda.h>
#include <cuda_runtime_api.h>

#define FAILS(call, name) GIVES(call, CUDA_ERROR_##name)

static CUcontext current()
{
    CUcontext context = nullptr;
    OK(cuCtxGetCurrent(&context));
    return context;
}

static bool exists(CUdeviceptr memory)
{
    size_t bytes;
    return cuMemGetAddressRange(nullptr, &bytes, memory) == CUDA_SUCCESS;
}

static void test_primary()
{
    CUcontext primary;
    CUdeviceptr memory, more;
    OK(cuDevicePrimaryCtxRetain(&primary, 0));
    EXPECT(!current());
    OK(cuCtxSetCurrent(primary));
    OK(cuMemAlloc(&memory, 64));
    OK(cuDevicePrimaryCtxRelease(0));
    FAILS(cuMemAlloc(&more, 64), CONTEXT_IS_DESTROYED);
    FAILS(cuDevicePrimaryCtxRelease(0), INVALID_CONTEXT);
    OK(cuDevicePrimaryCtxRetain(&primary, 0));
    EXPECT(!exists(memory));

    // The runtime API holds a reference of its own.
    OK(cudaMalloc((void **)&memory, 64));
    OK(cuDevicePrimaryCtxRelease(0));
    EXPECT(exists(memory));
    OK(cuCtxSetCurrent(nullptr));
}

static void test_stack()
{
    CUcontext primary, first, second, popped;
    int device;
    OK(cudaGetDevice(&device));
    EXPECT(!current());
    OK(cuDevicePrimaryCtxRetain(&primary, 0));
    OK(cuCtxCreate(&first, nullptr, 0, 0));
    OK(cuCtxCreate(&second, nullptr, 0, 0));
    OK(cudaFree(nullptr));
    EXPECT(current() == second);
    GIVES(cudaSetDeviceFlags(cudaDeviceScheduleSpin), cudaErrorIncompatibleDriverContext);
    OK(cudaSetDevice(0));
    OK(cuCtxPopCurrent(&popped));
    EXPECT(popped == primary && current() == first);
    for (int i = 0; i < 200; i++)
        OK(i < 100 ? cuCtxPushCurrent(second) : cuCtxPopCurrent(&popped));

    // A context that is destroyed stays in the stacks whose top it is not.
    CUdeviceptr memory;
    OK(cuCtxPushCurrent(second));
    OK(cuCtxDestroy(first));
    OK(cuCtxDestroy(second));
    EXPECT(current() == first);
    FAILS(cuMemAlloc(&memory, 4), CONTEXT_IS_DESTROYED);
    GIVES(cudaMalloc((void **)&memory, 4), cudaErrorDeviceUninitialized);
    OK(cuCtxPopCurrent(&popped));
    FAILS(cuCtxPopCurrent(&popped), INVALID_CONTEXT);
    OK(cudaFree(nullptr));
    EXPECT(current() == primary);
}

static void test_ownership()
{
    static char registered[8192];
    CUcontext own, owner;
    CUdeviceptr kept, plain, managed, pooled;
    void *pinned;
    CUarray array;
    CUevent event;
    CUDA_ARRAY_DESCRIPTOR about = {8, 8, CU_AD_FORMAT_FLOAT, 1};
    OK(cuMemAlloc(&kept, 64));
    OK(cuCtxCreate(&own, nullptr, 0, 0));
    OK(cudaMalloc((void **)&plain, 64));
    OK(cuMemAllocManaged(&managed, 64, CU_MEM_ATTACH_GLOBAL));
    OK(cuMemAllocHost(&pinned, 64));
    OK(cuMemAllocAsync(&pooled, 64, nullptr));
    OK(cuMemHostRegister(registered, sizeof registered, 0));
    OK(cuArrayCreate(&array, &about));
    OK(cuEventCreate(&event, 0));
    OK(cuPointerGetAttribute(&owner, CU_POINTER_ATTRIBUTE_CONTEXT, plain));
    OK(cudaDeviceReset());
    EXPECT(owner == own && exists(plain) && exists(kept));
    OK(cuCtxDestroy(own));
    EXPECT(!exists(plain) && !exists(managed) && !exists((CUdeviceptr)pinned) && exists(pooled) && exists(kept));
    FAILS(cuMemHostUnregister(registered), HOST_MEMORY_NOT_REGISTERED);
    EXPECT(cuEventQuery(event) != CUDA_SUCCESS && cuArrayDestroy(array) != CUDA_SUCCESS);
    OK(cuMemFreeAsync(pooled, nullptr));

    // A reset spares the contexts that were created, whose streams need no current one.
    CUstream stream;
    OK(cuCtxCreate(&own, nullptr, 0, 0));
    OK(cuMemAlloc(&plain, 64));
    OK(cuStreamCreate(&stream, 0));
    OK(cuCtxPopCurrent(&owner));
    OK(cudaDeviceReset());
    OK(cuCtxSetCurrent(nullptr));
    OK(cuMemsetD8Async(plain, 0, 64, stream));
    OK(cuStreamSynchronize(stream));
    FAILS(cuMemsetD8Async(plain, 0, 64, nullptr), INVALID_CONTEXT);
    OK(cuCtxSetCurrent(own));
    EXPECT(exists(plain) && !exists(kept));
}

static void test_statuses()
{
    CUcontext context;
    CUdeviceptr memory;
    size_t pitch;
    int value;
    FAILS(cuCtxCreate(&context, nullptr, CU_CTX_SCHED_SPIN | CU_CTX_SCHED_YIELD, 0), INVALID_VALUE);
    FAILS(cuCtxPushCurrent(nullptr), INVALID_VALUE);
    FAILS(cuCtxEnablePeerAccess(nullptr, 0), INVALID_CONTEXT);
    FAILS(cuDevicePrimaryCtxSetFlags(0, CU_CTX_MAP_HOST), INVALID_VALUE);
    FAILS(cuMemAllocManaged(&memory, 0, CU_MEM_ATTACH_GLOBAL), INVALID_VALUE);
    FAILS(cuMemAllocPitch(&memory, &pitch, 4, 4, 2), INVALID_VALUE);
    FAILS(cuArrayDestroy(nullptr), INVALID_HANDLE);
    FAILS(cuFuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_NUM_REGS, nullptr), INVALID_HANDLE);

    char host[1024] = {};
    CUDA_MEMCPY2D good = {}, copy;
    good.srcMemoryType = CU_MEMORYTYPE_HOST, good.srcHost = host, good.srcPitch = good.dstPitch = 64;
    good.dstMemoryType = CU_MEMORYTYPE_DEVICE, good.WidthInBytes = 32, good.Height = 4;
    OK(cuMemAlloc(&good.dstDevice, sizeof host));
#define COPY_WITH(...) (copy = good, __VA_ARGS__, cuMemcpy2D(&copy))
    FAILS(COPY_WITH(copy.srcPitch = 16), INVALID_VALUE);
    FAILS(COPY_WITH(copy.srcXInBytes = 48, copy.Height = 1), INVALID_VALUE);
    FAILS(COPY_WITH(copy.dstDevice = (CUdeviceptr)host + 512), INVALID_VALUE);
    FAILS(COPY_WITH(copy.dstMemoryType = CU_MEMORYTYPE_ARRAY), INVALID_VALUE);
    OK(COPY_WITH(copy.srcPitch = 0, copy.srcXInBytes = 4));
}

int main()
{
    int count;
    FAILS(cuDeviceGetCount(&count), NOT_INITIALIZED);
    OK(cuInit(0));
    test_primary();
    test_stack();
    test_ownership();
    test_statuses();
    return finish();
}
