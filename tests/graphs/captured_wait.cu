// A graph waits for an event that was last recorded in a capture. That capture keeps nothing of the launch.
// RUN: %nvcc %s -o %t && %t
#include "../runtime/Inputs/check.h"

enum { WORDS = 8192, PATTERN = 0x5a5a5a5a };

// It covers the stack that the launch has used.
__attribute__((noinline)) static int words_changed_by_end(cudaStream_t stream)
{
    volatile int words[WORDS];
    for (int i = 0; i < WORDS; i++)
        words[i] = PATTERN;
    cudaGraph_t graph;
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphDestroy(graph));
    int changed = 0;
    for (int i = 0; i < WORDS; i++)
        changed += words[i] != PATTERN;
    return changed;
}

int main()
{
    cudaStream_t captured, other;
    cudaEvent_t event;
    cudaGraph_t graph;
    cudaGraphNode_t node;
    cudaGraphExec_t executable;
    OK(cudaStreamCreateWithFlags(&captured, cudaStreamNonBlocking));
    OK(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
    OK(cudaEventCreate(&event));
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddEventWaitNode(&node, graph, nullptr, 0, event));
    OK(cudaGraphInstantiate(&executable, graph, 0));

    OK(cudaStreamBeginCapture(captured, cudaStreamCaptureModeRelaxed));
    OK(cudaEventRecord(event, captured));
    OK(cudaGraphLaunch(executable, other));
    EQUAL(words_changed_by_end(captured), 0);

    OK(cudaStreamSynchronize(other));
    OK(cudaGraphExecDestroy(executable));
    OK(cudaGraphDestroy(graph));
    return finish();
}
