// Graphs that take turns share their pages, and lose no data by it. Within a graph, blocks are reused.
// RUN: %nvcc %s -o %t && timeout 60 %t
#include "../runtime/Inputs/check.h"

#include <set>
#include <sys/resource.h>
#include <vector>

static const size_t MIB = 1 << 20, BYTES = 32 * MIB, STRIDE = 4096;

__global__ void stamp(int *words, int value)
{
    words[blockIdx.x * STRIDE / sizeof *words] = value;
}

__global__ void verify(const int *words, int value, int *wrong)
{
    if (words[blockIdx.x * STRIDE / sizeof *words] != value)
        *wrong = 1;
}

__global__ void await(volatile int *flag)
{
    while (!*flag)
        continue;
}

static cudaStream_t stream, side;
static int *wrong, *flag;

static size_t figure(cudaGraphMemAttributeType which)
{
    size_t bytes = 0;
    OK(cudaDeviceGetGraphMemAttribute(0, which, &bytes));
    return bytes;
}

template <class F> static cudaGraphExec_t build(F work)
{
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    work();
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&executable, graph));
    OK(cudaGraphDestroy(graph));
    return executable;
}

static int *stamped(int value)
{
    int *words;
    OK(cudaMallocAsync(&words, BYTES, stream));
    stamp<<<BYTES / STRIDE, 1, 0, stream>>>(words, value);
    return words;
}

static void verify_and_free(int *words, int value)
{
    verify<<<BYTES / STRIDE, 1, 0, stream>>>(words, value, wrong);
    OK(cudaFreeAsync(words, stream));
}

static void hold_up()
{
    *flag = 0;
    await<<<1, 1, 0, stream>>>(flag);
}

static void let_go()
{
    *(volatile int *)flag = 1;
    OK(cudaDeviceSynchronize());
}

static void check_sharing()
{
    int *kept;
    std::vector<cudaGraphExec_t> executables;
    cudaGraphExec_t keeper = build([&] { kept = stamped(-1); });
    for (int i = 1; i <= 12; i++)
        executables.push_back(build([=] { verify_and_free(stamped(i), i); }));
    EQUAL(figure(cudaGraphMemAttrReservedMemCurrent), 0);
    OK(cudaGraphLaunch(keeper, stream));
    for (cudaGraphExec_t executable : executables) {
        OK(cudaGraphLaunch(executable, stream));
        OK(cudaStreamSynchronize(stream));
    }
    hold_up();
    for (cudaGraphExec_t executable : executables)
        OK(cudaGraphLaunch(executable, stream));
    let_go();
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    HOLDS(figure(cudaGraphMemAttrReservedMemHigh) <= 256 * MIB);
    HOLDS(getenv("HEDDLE_SANITIZER") || usage.ru_maxrss < 300 << 10);

    // The first is to lose its pages in one stream, and is then launched in another.
    hold_up();
    for (int i = 0; i < 7; i++)
        OK(cudaGraphLaunch(executables[i], stream));
    OK(cudaGraphLaunch(executables[0], side));
    verify_and_free(kept, -1);
    executables.push_back(keeper);
    for (cudaGraphExec_t executable : executables)
        OK(cudaGraphExecDestroy(executable));
    let_go();
    EQUAL(*wrong, 0);
    EQUAL(figure(cudaGraphMemAttrReservedMemCurrent), 0);
}

static void check_trimming()
{
    size_t before, after, total;
    OK(cudaMemGetInfo(&before, &total));
    cudaGraphExec_t executable = build([] { verify_and_free(stamped(1), 1); });
    hold_up();
    OK(cudaGraphLaunch(executable, stream));
    OK(cudaDeviceGraphMemTrim(0));
    EQUAL(figure(cudaGraphMemAttrReservedMemCurrent), BYTES);
    let_go();
    OK(cudaDeviceGraphMemTrim(0));
    EQUAL(figure(cudaGraphMemAttrReservedMemCurrent), 0);
    OK(cudaMemGetInfo(&after, &total));
    EQUAL(after, before);
    OK(cudaGraphExecDestroy(executable));
}

static void check_reuse()
{
    std::set<void *> addresses;
    OK(cudaGraphExecDestroy(build([&] {
        for (int i = 0; i < 2000; i++) {
            void *temporary;
            OK(cudaMallocAsync(&temporary, 4096 + i, stream));
            OK(cudaFreeAsync(temporary, stream));
            for (int j = 0; j < (i == 1000 ? 1000 : 1); j++)
                stamp<<<1, 1, 0, stream>>>(wrong, 0);
            addresses.insert(temporary);
        }
    })));
    EQUAL(addresses.size(), 2);
}

// Destroying nodes leaves the others in order, and their twins can still be found.
static void check_order()
{
    cudaGraph_t graph, clone;
    cudaGraphNode_t nodes[6], left[6], twin;
    size_t count = 6;
    OK(cudaGraphCreate(&graph, 0));
    for (cudaGraphNode_t &node : nodes)
        OK(cudaGraphAddEmptyNode(&node, graph, nullptr, 0));
    OK(cudaGraphClone(&clone, graph));
    OK(cudaGraphDestroyNode(nodes[0]));
    OK(cudaGraphDestroyNode(nodes[2]));
    OK(cudaGraphGetNodes(graph, left, &count));
    HOLDS(count == 4 && left[0] == nodes[1] && left[1] == nodes[3] && left[3] == nodes[5]);
    OK(cudaGraphNodeFindInClone(&twin, nodes[1], clone));
    OK(cudaGraphDestroyNode(twin));
    FAILS(cudaGraphNodeFindInClone(&twin, nodes[1], clone), InvalidValue);
    OK(cudaGraphNodeFindInClone(&twin, nodes[5], clone));
    count = 6;
    OK(cudaGraphGetNodes(clone, left, &count));
    HOLDS(count == 5 && left[4] == twin);
    OK(cudaGraphDestroy(graph));
    OK(cudaGraphDestroy(clone));
}

int main()
{
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamCreate(&side));
    OK(cudaMallocHost(&wrong, 2 * sizeof *wrong));
    flag = wrong + 1;
    *wrong = 0;
    check_sharing();
    check_trimming();
    check_reuse();
    check_order();
    return finish();
}
