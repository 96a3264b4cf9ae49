// Where stream 0 is the thread's own, it is so for the driver API too.
// RUN: %nvcc --default-stream per-thread %s -lcuda -o %t && %t
#include "Inputs/expect.h"

#include <cuda.h>
#include <cuda_runtime_api.h>

int main()
{
    CUdeviceptr words;
    cudaGraph_t graph;
    size_t nodes = 0;
    OK(cudaMalloc((void **)&words, 64));
    OK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    OK(cuMemsetD32Async(words, 9, 8, nullptr));
    OK(cuMemcpyDtoDAsync(words + 32, words, 32, nullptr));
    OK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    OK(cudaGraphGetNodes(graph, nullptr, &nodes));
    EXPECT(nodes == 2);
    return finish();
}
