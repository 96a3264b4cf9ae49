// Random work in many streams, from several threads. Each step checks that the one before it has ended.
// RUN: %nvcc %s -o %t
// RUN: for threads in 1 2 6; do HEDDLE_THREADS=$threads timeout 100 %t || exit; done
#include "Inputs/check.h"
#include <random>
#include <thread>
#include <vector>

const int cells = 200000;

__global__ void advance(int *from, int *to, int step)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < cells; i += gridDim.x * blockDim.x)
        to[i] = from[cells - 1 - i] == step ? step + 1 : -1;
}

// One chain of steps hops between streams, and events alone keep it in order.
static void chain(unsigned seed, int steps)
{
    std::mt19937 random(seed);
    cudaStream_t streams[4] = {cudaStreamLegacy, cudaStreamPerThread}, stream = streams[0];
    cudaEvent_t event;
    int *from, *to;
    OK(cudaStreamCreate(&streams[2]));
    OK(cudaStreamCreateWithFlags(&streams[3], cudaStreamNonBlocking));
    OK(cudaEventCreate(&event));
    OK(cudaMallocAsync(&from, cells * sizeof(int), stream));
    OK(cudaMemsetAsync(from, 0, cells * sizeof(int), stream));
    for (int step = 0; step < steps;) {
        OK(cudaEventRecord(event, stream));
        stream = streams[random() % 4];
        OK(cudaStreamWaitEvent(stream, event));
        OK(cudaMallocAsync(&to, cells * sizeof(int), stream));
        if (random() % 4)
            advance<<<1 << random() % 10, 128, 0, stream>>>(from, to, step++);
        else
            OK(cudaMemcpyAsync(to, from, cells * sizeof(int), cudaMemcpyDefault, stream));
        OK(cudaFreeAsync(from, stream));
        from = to;
        switch (random() % 16) {
        case 0: OK(cudaStreamSynchronize(stream)); break;
        case 1: OK(cudaEventSynchronize(event)); break;
        case 2: OK(cudaDeviceSynchronize()); break;
        case 3: OK(cudaLaunchHostFunc(stream, [](void *) {}, nullptr)); break;
        case 4: while (cudaStreamQuery(stream) == cudaErrorNotReady) std::this_thread::yield();
        }
    }
    std::vector<int> result(cells);
    OK(cudaMemcpyAsync(result.data(), from, cells * sizeof(int), cudaMemcpyDefault, stream));
    HOLDS(result == std::vector<int>(cells, steps));
}

int main(int argc, char **argv)
{
    unsigned seed = argc > 1 ? atoi(argv[1]) : 1;
    std::vector<std::thread> threads;
    for (unsigned i = 0; i < 3; i++)
        threads.emplace_back(chain, seed * 4 + i, 150);
    for (auto &thread : threads)
        thread.join();
    chain(seed * 4 + 3, 300);
    return finish();
}
