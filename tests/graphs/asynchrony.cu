// Launching a graph waits for nothing, and a node waits only for its own dependencies. A card also waits to destroy
// an executable whose loop is running, and to load a kernel beside one, so main() launches each first.
// RUN: %nvcc %s -o %t && timeout 60 %t | FileCheck %s
// RUN: env HEDDLE_THREADS=1 timeout 60 %t | FileCheck %s
#include "../runtime/Inputs/check.h"

#include <cstring>
#include <thread>

__global__ void go_on_until(cudaGraphConditionalHandle handle, volatile int *stop, int *turns)
{
    ++*turns;
    cudaGraphSetConditional(handle, !*stop);
}

__global__ void store(int *to, int value)
{
    *to = value;
}

__global__ void copy(int *to, const int *from)
{
    *to = *from;
}

__global__ void say(int *turns)
{
    printf("turn %d, block %d\n", *turns, blockIdx.x);
}

__global__ void count_to(cudaGraphConditionalHandle handle, int *turns, int end)
{
    cudaGraphSetConditional(handle, ++*turns < end);
}

__global__ void await(volatile int *flag)
{
    while (!*flag)
        continue;
}

static cudaStream_t stream, side;
static cudaGraphExec_t executable;
static int *words;
static bool is_cpu;

template <class F> static void capture_into(cudaGraph_t graph, F work)
{
    OK(cudaStreamBeginCaptureToGraph(stream, graph, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
    work();
    OK(cudaStreamEndCapture(stream, &graph));
}

static void launch(cudaGraph_t graph)
{
    OK(cudaGraphInstantiate(&executable, graph));
    OK(cudaGraphLaunch(executable, stream));
    OK(cudaGraphDestroy(graph));
    if (is_cpu)
        OK(cudaGraphExecDestroy(executable));
}

static void wait_for_graph()
{
    OK(cudaStreamSynchronize(stream));
    if (!is_cpu)
        OK(cudaGraphExecDestroy(executable));
}

template <class F> static void launch_loop(F body)
{
    cudaGraph_t graph;
    cudaGraphNode_t node;
    cudaGraphNodeParams loop = {cudaGraphNodeTypeConditional};
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1, cudaGraphCondAssignDefault));
    loop.conditional.type = cudaGraphCondTypeWhile;
    loop.conditional.size = 1;
    OK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop));
    capture_into(*loop.conditional.phGraph_out, [&] { body(loop.conditional.handle); });
    words[0] = words[1] = words[2] = 0;
    launch(graph);
}

// What follows the launch in its stream sees the last turn.
static void check_loop(bool is_ended_by_kernel)
{
    launch_loop([](auto handle) { go_on_until<<<1, 1, 0, stream>>>(handle, words, words + 1); });
    copy<<<1, 1, 0, stream>>>(words + 2, words + 1);
    while (((volatile int *)words)[1] < 100)
        std::this_thread::yield();
    FAILS(cudaStreamQuery(stream), NotReady);
    if (is_ended_by_kernel)
        store<<<1, 1, 0, side>>>(words, 1);
    else
        *(volatile int *)words = 1;
    wait_for_graph();
    EQUAL(words[2], words[1]);
}

static void check_output()
{
    launch_loop([](auto handle) {
        say<<<2, 1, 0, stream>>>(words);
        count_to<<<1, 1, 0, stream>>>(handle, words, 2);
    });
    wait_for_graph();
    // CHECK: turn 0, block 0
    // CHECK-NEXT: turn 0, block 1
    // CHECK-NEXT: turn 1, block 0
    // CHECK-NEXT: turn 1, block 1
}

static void check_host_node_beside_kernel(bool is_in_child)
{
    cudaGraph_t graph, child;
    cudaGraphNode_t node;
    cudaHostNodeParams host = {[](void *) { *(volatile int *)words = 1; }, nullptr};
    OK(cudaGraphCreate(&graph, 0));
    capture_into(graph, [] { await<<<1, 1, 0, stream>>>(words); });
    OK(cudaGraphCreate(&child, 0));
    OK(cudaGraphAddHostNode(&node, is_in_child ? child : graph, nullptr, 0, &host));
    OK(cudaGraphAddChildGraphNode(&node, graph, nullptr, 0, child));
    OK(cudaGraphDestroy(child));
    *words = 0;
    launch(graph);
    wait_for_graph();
}

int main()
{
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamCreate(&side));
    OK(cudaMallocHost(&words, 3 * sizeof *words));
    cudaDeviceProp about;
    OK(cudaGetDeviceProperties(&about, 0));
    is_cpu = strstr(about.name, "CPU");
    store<<<1, 1>>>(words, 0);
    copy<<<1, 1>>>(words + 1, words);
    OK(cudaDeviceSynchronize());
    check_loop(false);
    check_loop(true);
    check_output();
    check_host_node_beside_kernel(false);
    check_host_node_beside_kernel(true);
    return finish();
}
