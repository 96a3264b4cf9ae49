// What the contexts of one device keep apart, and what they share, all as on an H200.
// RUN: %nvcc %s -lcuda -lcurand -o %t && %nvcc -cubin %s -o %t.cubin && timeout 60 %t %t.cubin
#include "../runtime/Inputs/check.h"

#include <cuda.h>
#include <curand.h>

__device__ int variable = 5;
__managed__ int managed = 7;

extern "C" __global__ void increment()
{
    variable++;
    managed++;
}

__global__ void store(int *to, int value)
{
    *to = value;
}

__global__ void await(volatile int *flag)
{
    while (!*flag)
        continue;
}

__global__ void take(size_t bytes, int *got)
{
    *got = malloc(bytes) != nullptr;
}

// A context, with something of each kind. It is current when it has been made.
struct Context {
    CUcontext handle;
    cudaStream_t stream;
    cudaEvent_t event;
    int *memory;

    Context()
    {
        OK(cuCtxCreate(&handle, nullptr, 0, 0));
        OK(cudaStreamCreate(&stream));
        OK(cudaEventCreate(&event));
        OK(cudaMalloc(&memory, sizeof *memory));
    }
    ~Context() { cuCtxDestroy(handle); }
    void use() { OK(cuCtxSetCurrent(handle)); }
};

static int read(const int *memory)
{
    int value = -1;
    OK(cudaMemcpy(&value, memory, sizeof value, cudaMemcpyDefault));
    return value;
}

static int variable_in(Context &context)
{
    int *address = nullptr;
    context.use();
    OK(cudaGetSymbolAddress((void **)&address, variable));
    return read(address);
}

static void check_variables()
{
    Context kept;
    {
        Context other;
        increment<<<1, 1>>>();
        EQUAL(variable_in(other), 6);
        EQUAL(variable_in(kept), 5);
        increment<<<1, 1, 0, other.stream>>>();
        OK(cudaStreamSynchronize(other.stream));
        EQUAL(variable_in(kept), 5);
        EQUAL(variable_in(other), 7);
    }
    Context later;
    EQUAL(variable_in(later), 5);
    kept.use();
    increment<<<1, 1>>>();
    EQUAL(variable_in(kept), 6);
    EQUAL(managed, 10);
    cudaPointerAttributes about;
    OK(cudaPointerGetAttributes(&about, &managed));
    EQUAL(about.type, cudaMemoryTypeManaged);
}

static void check_settings()
{
    size_t bytes;
    cudaFuncAttributes about;
    Context roomy;
    OK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
    OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
    OK(cudaFuncSetAttribute(store, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000));
    take<<<1, 1>>>(32 << 20, roomy.memory);
    EQUAL(read(roomy.memory), true);
    Context plain;
    OK(cudaDeviceGetLimit(&bytes, cudaLimitStackSize));
    EQUAL(bytes, 1024);
    OK(cudaFuncGetAttributes(&about, store));
    EQUAL(about.maxDynamicSharedSizeBytes, 60000);
    take<<<1, 1>>>(32 << 20, plain.memory);
    EQUAL(read(plain.memory), false);
}

// The second context's default streams, and its waits, pass a kernel that is stuck in the first.
static void check_streams()
{
    int *flag;
    float time;
    Context first, second;
    OK(cudaHostAlloc(&flag, sizeof *flag, cudaHostAllocPortable));
    store<<<1, 1>>>(flag, 0);
    OK(cudaDeviceSynchronize());
    first.use();
    await<<<1, 1>>>(flag);
    await<<<1, 1, 0, cudaStreamPerThread>>>(flag);
    second.use();
    store<<<1, 1, 0, cudaStreamPerThread>>>(second.memory, 3);
    EQUAL(read(second.memory), 3);
    OK(cuCtxSynchronize());
    store<<<1, 1>>>(flag, 1);
    first.use();
    store<<<1, 1>>>(second.memory, 4);
    OK(cuCtxSynchronize());
    EQUAL(read(second.memory), 4);

    FAILS(cudaEventRecord(first.event, second.stream), InvalidResourceHandle);
    OK(cudaEventRecord(first.event, first.stream));
    OK(cudaEventRecord(second.event, second.stream));
    OK(cudaStreamWaitEvent(second.stream, first.event));
    OK(cudaStreamSynchronize(second.stream));
    FAILS(cudaEventElapsedTime(&time, first.event, second.event), InvalidResourceHandle);
    EQUAL(cuCtxEnablePeerAccess(second.handle, 0), CUDA_ERROR_PEER_ACCESS_UNSUPPORTED);
}

static void check_pools_and_graphs()
{
    int *pooled;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    Context kept;
    {
        Context other;
        OK(cudaFreeAsync(other.memory, other.stream));
        OK(cudaMallocAsync(&pooled, sizeof *pooled, other.stream));
        OK(cudaStreamBeginCapture(other.stream, cudaStreamCaptureModeGlobal));
        increment<<<1, 1, 0, other.stream>>>();
        store<<<1, 1, 0, other.stream>>>(pooled, 3);
        OK(cudaEventRecordWithFlags(other.event, other.stream, cudaEventRecordExternal));
        OK(cudaStreamEndCapture(other.stream, &graph));
        OK(cudaGraphInstantiate(&executable, graph));
        kept.use();
        OK(cudaGraphLaunch(executable, kept.stream));
        OK(cudaEventSynchronize(other.event));
        EQUAL(variable_in(kept), 5);
        EQUAL(variable_in(other), 6);
    }
    kept.use();
    EQUAL(read(pooled), 3);
    OK(cudaFreeAsync(pooled, kept.stream));
#ifdef __HEDDLE__ // NVIDIA's crashes
    FAILS(cudaGraphLaunch(executable, kept.stream), ContextIsDestroyed);
#endif
}

static void check_module(const char *path)
{
    CUmodule module;
    CUfunction function;
    CUdeviceptr address;
    Context owner;
    OK(cuModuleLoad(&module, path));
    Context other;
    OK(cuModuleGetFunction(&function, module, "increment"));
    OK(cuModuleGetGlobal(&address, nullptr, module, "variable"));
    EQUAL(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr), CUDA_ERROR_INVALID_HANDLE);
    OK(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, owner.stream, nullptr, nullptr));
    EQUAL(read((int *)address), 6);
    OK(cuModuleUnload(module));
}

static void check_library()
{
    CUcontext current;
    curandGenerator_t generator;
    Context context;
    OK(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT));
    OK(curandDestroyGenerator(generator));
    OK(cuCtxGetCurrent(&current));
    HOLDS(current == context.handle);
}

static void check_fault()
{
    CUcontext third;
    Context bystander, culprit;
    store<<<1, 1>>>(nullptr, 1);
    FAILS(cudaDeviceSynchronize(), IllegalAddress);
    bystander.use();
    FAILS(cudaDeviceSynchronize(), IllegalAddress);
    EQUAL(cuCtxCreate(&third, nullptr, 0, 0), CUDA_ERROR_ILLEGAL_ADDRESS);
}

int main(int, char **words)
{
    OK(cuInit(0));
    check_variables();
    check_settings();
    check_streams();
    check_pools_and_graphs();
    if (words[1])
        check_module(words[1]);
    check_library();
    check_fault();
    return finish();
}
