// The cost of one short kernel in a chain: launched alone, and replayed from a graph.
#include <algorithm>
#include <chrono>
#include <cstdio>

enum { LENGTH = 200, ROUNDS = 300, THREADS = 128 };

__global__ void step(float *to, const float *from)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    to[i] = from[i] + 1;
}

template <class F> static double best_microseconds(cudaStream_t stream, F submit)
{
    std::chrono::duration<double, std::micro> best(1e9);
    for (int round = 0; round < ROUNDS; round++) {
        auto start = std::chrono::steady_clock::now();
        submit();
        cudaStreamSynchronize(stream);
        best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
    }
    return best.count() / LENGTH;
}

int main()
{
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    for (int blocks : {1, 8}) {
        float *buffers[2];
        for (float *&buffer : buffers) {
            cudaMalloc(&buffer, blocks * THREADS * sizeof *buffer);
            cudaMemset(buffer, 0, blocks * THREADS * sizeof *buffer);
        }
        auto chain = [&] {
            for (int i = 0; i < LENGTH; i++)
                step<<<blocks, THREADS, 0, stream>>>(buffers[1 - i % 2], buffers[i % 2]);
        };
        cudaGraph_t graph;
        cudaGraphExec_t executable;
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
        chain();
        cudaStreamEndCapture(stream, &graph);
        cudaGraphInstantiate(&executable, graph, 0);
        double alone = best_microseconds(stream, chain);
        double replayed = best_microseconds(stream, [&] { cudaGraphLaunch(executable, stream); });
        float result = 0;
        cudaMemcpy(&result, buffers[0], sizeof result, cudaMemcpyDeviceToHost);
        if (result != 2 * ROUNDS * LENGTH)
            return puts("wrong result"), 1;
        printf("%d x %d threads: %.3f us alone, %.3f us in a graph\n", blocks, THREADS, alone, replayed);
    }
}
