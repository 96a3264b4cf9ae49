// Whichever allocation fails, the call says so and leaves nothing behind, and the next attempt succeeds.
// REQUIRES: sanitized
// RUN: %nvcc %address %s -o %t && %S/Inputs/sweep CALL %t
#include "../runtime/Inputs/check.h"

__device__ int offset = 100;
__global__ void add(int *cells)
{
    int other = cells[threadIdx.x ^ 1];
    __syncthreads();
    cells[threadIdx.x] = other + offset;
}

static cudaError_t status;
static int *cells;
static cudaStream_t stream, side;
static cudaEvent_t event;
static cudaGraph_t graph;
static cudaGraphExec_t executable;

static bool is_shortage() { return status == cudaErrorMemoryAllocation || status == cudaErrorOperatingSystem; }

// Where the shortage strikes as the program is loaded, or as a kernel starts, the error stays.
#define INSIST(call)                                                              \
    do {                                                                          \
        if (status = (call), is_shortage())                                       \
            cudaGetLastError(), status = (call);                                  \
        if (status == cudaErrorLaunchOutOfResources || (is_shortage() && !cells)) \
            exit(finish());                                                       \
        compare(status, 0, #call, __LINE__);                                      \
    } while (0)
#define LAUNCH(stream) (add<<<1, 32, 0, stream>>>(cells), cudaGetLastError())

static void record()
{
    INSIST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    status = LAUNCH(stream);
    status = status ? status : cudaEventRecord(event, stream);
    status = status ? status : cudaStreamWaitEvent(side, event);
    status = status ? status : LAUNCH(side);
    status = status ? status : cudaEventRecord(event, side);
    status = status ? status : cudaStreamWaitEvent(stream, event);
    cudaError_t ended = cudaStreamEndCapture(stream, &graph);
    if (!status && !(status = ended))
        return;
    HOLDS(is_shortage());
    if (!ended)
        OK(cudaGraphDestroy(graph));
    cudaGetLastError();
    if (!failures)
        record();
}

int main()
{
    int host[32] = {}, *pooled;
    cudaFuncAttributes attributes;
    INSIST(cudaFuncGetAttributes(&attributes, add));
    INSIST(cudaGetSymbolAddress((void **)&pooled, offset));
    INSIST(cudaMalloc(&cells, sizeof host));
    INSIST(cudaStreamCreate(&stream));
    INSIST(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
    INSIST(cudaEventCreate(&event));
    INSIST(cudaMemcpyAsync(cells, host, sizeof host, cudaMemcpyDefault, stream));
    INSIST(LAUNCH(stream));
    INSIST(cudaEventRecord(event, stream));
    INSIST(cudaStreamWaitEvent(side, event));
    INSIST(LAUNCH(side));
    INSIST(cudaLaunchHostFunc(side, [](void *) {}, nullptr));
    INSIST(cudaDeviceSynchronize());

    record();
    INSIST(cudaGraphInstantiate(&executable, graph));
    INSIST(cudaGraphLaunch(executable, stream));
    INSIST(cudaMallocAsync(&pooled, sizeof host, stream));
    INSIST(cudaMemcpyAsync(pooled, cells, sizeof host, cudaMemcpyDefault, stream));
    INSIST(cudaMemcpyAsync(host, pooled, sizeof host, cudaMemcpyDefault, stream));
    INSIST(cudaFreeAsync(pooled, stream));
    INSIST(cudaStreamSynchronize(stream));
    for (int value : host)
        EQUAL(value, 400);
    INSIST(cudaGraphDestroy(graph));
    INSIST(cudaDeviceReset());
    return finish();
}
