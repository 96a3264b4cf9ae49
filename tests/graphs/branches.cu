// Branches run on their own devices and at the same time.
// RUN: %nvcc %s -o %t && env HEDDLE_CPU_DEVICES=2 %t
#include "../runtime/Inputs/check.h"

__device__ int own;

__global__ void add(int *sum)
{
    *sum = *sum * 10 + own;
}

__global__ void await(volatile int *flag)
{
    while (!*flag)
        continue;
}

static cudaStream_t streams[2];
static cudaEvent_t events[2];

static void pass_to(int device)
{
    OK(cudaEventRecord(events[1 - device], streams[1 - device]));
    OK(cudaSetDevice(device));
    OK(cudaStreamWaitEvent(streams[device], events[1 - device]));
}

template <class F> static void run(F work)
{
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    OK(cudaSetDevice(0));
    OK(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal));
    work();
    OK(cudaStreamEndCapture(streams[0], &graph));
    OK(cudaGraphInstantiate(&executable, graph));
    for (cudaStream_t stream : streams)
        OK(cudaGraphLaunch(executable, stream));
    OK(cudaStreamSynchronize(streams[1]));
    OK(cudaGraphExecDestroy(executable));
    OK(cudaGraphDestroy(graph));
}

int main(int argc, char **)
{
    int *sum;
    OK(cudaMallocManaged(&sum, sizeof *sum));
    *sum = 0;
    for (int device = 0, number = 1; device < 2; device++, number++) {
        OK(cudaSetDevice(device));
        OK(cudaMemcpyToSymbol(own, &number, sizeof number));
        OK(cudaStreamCreate(&streams[device]));
        OK(cudaEventCreate(&events[device]));
    }
    run([&] {
        add<<<1, 1, 0, streams[0]>>>(sum);
        pass_to(1);
        add<<<1, 1, 0, streams[1]>>>(sum);
        pass_to(0);
    });
    EQUAL(*sum, 1212);
    *sum = 0;
    run([&] {
        OK(cudaEventRecord(events[0], streams[0]));
        if (argc > 1)
            add<<<1, 1, 0, streams[0]>>>(sum);
        else
            await<<<1, 1, 0, streams[0]>>>(sum);
        OK(cudaSetDevice(1));
        OK(cudaStreamWaitEvent(streams[1], events[0]));
        add<<<1, 1, 0, streams[1]>>>(sum);
        pass_to(0);
    });
    HOLDS(argc > 1 || *sum == 22);
    OK(cudaFree(sum));
    return finish();
}
