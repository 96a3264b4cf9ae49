// Calls that an H100 refuses or adjusts, where a CPU could simply obey.
// RUN: %nvcc %s -o %t && %t
#include "Inputs/check.h"

__device__ void *kept;

__global__ void take(bool really)
{
    if (really)
        kept = malloc(100);
}

__global__ void say(const char *text) { printf("%s", text ? text : ""); }
__global__ void nothing() {}

static size_t granted(cudaLimit limit, size_t asked)
{
    OK(cudaDeviceSetLimit(limit, asked));
    OK(cudaDeviceGetLimit(&asked, limit));
    return asked;
}

static void test_limits()
{
    EQUAL(granted(cudaLimitStackSize, 1001), 1008);
    EQUAL(granted(cudaLimitPrintfFifoSize, 0), 512 << 10);
    EQUAL(granted(cudaLimitMallocHeapSize, 1000), 4 << 20);
    EQUAL(granted(cudaLimitDevRuntimePendingLaunchCount, 0), 32);
    FAILS(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 129), InvalidValue);

    // A size is fixed by the launch of a kernel that might use it, until the next reset.
    nothing<<<1, 1>>>();
    EQUAL(granted(cudaLimitPrintfFifoSize, 1000001), 1000192);
    say<<<1, 1>>>(nullptr);
    FAILS(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 4 << 20), InvalidValue);
    EQUAL(granted(cudaLimitMallocHeapSize, 10000001), 10027008);
    take<<<1, 1>>>(false);
    FAILS(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 10027008), InvalidValue);
    OK(cudaDeviceReset());
    EQUAL(granted(cudaLimitMallocHeapSize, 64 << 20), 64 << 20);
}

static void test_memory(cudaStream_t stream)
{
    static char pageable[64];
    char *managed;
    cudaMemLocation device = {cudaMemLocationTypeDevice, 0};
    OK(cudaMallocManaged(&managed, 4096));
    FAILS(cudaHostRegister((void *)4096, 4096, 0), InvalidValue);
    FAILS(cudaHostRegister((void *)"constant", 4, 0), InvalidValue);
    FAILS(cudaMemPrefetchAsync(pageable, 64, device, 0), InvalidValue);
    FAILS(cudaMemAdvise(pageable, 64, cudaMemAdviseSetReadMostly, device), InvalidValue);
    FAILS(cudaStreamAttachMemAsync(0, managed, 0, cudaMemAttachSingle), InvalidValue);
    FAILS(cudaStreamAttachMemAsync(stream, managed, 64), InvalidValue);
    FAILS(cudaStreamAttachMemAsync(stream, managed + 64), InvalidValue);
    OK(cudaStreamAttachMemAsync(stream, managed, 4096));
    OK(cudaMemcpyToSymbol(pageable, pageable, 0));
    OK(cudaStreamSynchronize(stream));
    OK(cudaFree(managed));
}

static void test_attributes(cudaStream_t stream)
{
    int number;
    cudaStreamAttrValue value = {};
    value.priority = -99;
    OK(cudaStreamSetAttribute(stream, cudaStreamAttributePriority, &value));
    OK(cudaStreamGetPriority(stream, &number));
    EQUAL(number, -5);
    FAILS(cudaStreamSetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &value), InvalidValue);
    for (int attribute = 0; attribute <= cudaDevAttrMax; attribute++)
        EQUAL(cudaDeviceGetAttribute(&number, (cudaDeviceAttr)attribute, 0), attribute % cudaDevAttrMax == 0);
    OK(cudaFuncSetAttribute(nothing, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
}

static void misbehave(void *memory)
{
    void *more;
    cudaEvent_t event;
    FAILS(cudaMalloc(&more, 4), NotPermitted);
    FAILS(cudaMemsetAsync(memory, 0, 4), NotPermitted);
    FAILS(cudaStreamQuery(0), NotPermitted);
    FAILS(cudaEventCreate(&event), NotPermitted);
}

int main()
{
    test_limits();
    cudaStream_t stream;
    void *memory;
    OK(cudaStreamCreate(&stream));
    test_memory(stream);
    test_attributes(stream);
    OK(cudaMalloc(&memory, 4));
    OK(cudaLaunchHostFunc(stream, misbehave, memory));
    OK(cudaDeviceSynchronize());
    return finish();
}
