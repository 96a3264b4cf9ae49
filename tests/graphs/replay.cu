// Graphs compute what their nodes and edges say, launch after launch.
// RUN: %nvcc %s -o %t && %t %t.dot | FileCheck %s && FileCheck %s --check-prefix=DOT <%t.dot
// RUN: env HEDDLE_EXECUTOR=fiber HEDDLE_THREADS=1 %t %t.dot | FileCheck %s
// RUN: sed s/cuda/musa/g %S/../runtime/Inputs/check.h %s | grep -v "^#include .\.\." >%t.mu
// RUN: %mcc %t.mu -o %t.musa && %t.musa %t.dot | FileCheck %s
#include "../runtime/Inputs/check.h"

#include <atomic>
#include <thread>
#include <vector>

enum { COUNT = 1 << 15 };

__device__ int symbol[2];

__global__ void affine(unsigned *values, unsigned factor, unsigned term)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] = values[i] * factor + term;
}

__global__ void combine(unsigned *to, const unsigned *from)
{
    *to = *to * 3 + *from;
}

__global__ void say(int number)
{
    printf("kernel %d\n", number);
}

__global__ void count_down(unsigned *value, cudaGraphConditionalHandle handle)
{
    cudaGraphSetConditional(handle, --*value);
}

static unsigned *data;
static cudaStream_t stream, side;

static unsigned fetch(int index)
{
    unsigned value = 0;
    OK(cudaMemcpy(&value, data + index, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

static void clear()
{
    OK(cudaMemset(data, 0, COUNT * sizeof *data));
}

template <class F> static cudaGraph_t capture(F work)
{
    cudaGraph_t graph = nullptr;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    work();
    OK(cudaStreamEndCapture(stream, &graph));
    return graph;
}

template <class F> static void capture_into(cudaGraph_t graph, F work)
{
    OK(cudaStreamBeginCaptureToGraph(stream, graph, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
    work();
    OK(cudaStreamEndCapture(stream, &graph));
}

// The launches outlive both the graph and the executable, and change streams.
static void run(cudaGraph_t graph, int times)
{
    cudaGraphExec_t executable;
    OK(cudaGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    OK(cudaGraphDestroy(graph));
    for (int i = 0; i < times; i++)
        OK(cudaGraphLaunch(executable, i % 2 ? side : stream));
    OK(cudaGraphExecDestroy(executable));
    OK(cudaDeviceSynchronize());
}

static void check_chain()
{
    clear();
    run(capture([] {
            for (int i = 0; i < 4; i++)
                affine<<<i == 2 ? COUNT / 256 : 1, 256, 0, stream>>>(data, 2, i);
            for (int i = 0; i < 3; i++)
                say<<<1, 1, 0, stream>>>(i);
        }),
        2);
    // CHECK: kernel 0
    // CHECK-NEXT: kernel 1
    // CHECK-NEXT: kernel 2
    // CHECK-NEXT: kernel 0
    EQUAL(fetch(0), 11 * 16 + 11);
    EQUAL(fetch(COUNT - 1), 6);
}

// Each node adds to its own word those of its dependencies, so any edge that is not kept changes the result.
static void check_random_shape(unsigned seed)
{
    enum { NODES = 60, TIMES = 3 };
    clear();
    affine<<<1, NODES>>>(data, 0, 1);
    cudaGraph_t graph;
    OK(cudaGraphCreate(&graph, 0));
    std::vector<cudaGraphNode_t> lasts;
    std::vector<std::vector<int>> inputs(NODES);
    for (int i = 0; i < NODES; i++) {
        cudaGraphNode_t last;
        cudaHostNodeParams host = {[](void *) {}, nullptr};
        seed = seed * 1664525 + 1013904223;
        OK(i % 23 == 22 ? cudaGraphAddHostNode(&last, graph, nullptr, 0, &host)
                        : cudaGraphAddEmptyNode(&last, graph, nullptr, 0));
        for (unsigned k = 0, from = i ? (seed >> 8) % i : 0; i > 0 && k < seed >> 30; k++, from /= 2) {
            unsigned *ends[] = {data + i, data + from};
            void *arguments[] = {&ends[0], &ends[1]};
            cudaKernelNodeParams kernel = {(void *)combine, 1, 1, 0, arguments, nullptr};
            cudaGraphNode_t after[] = {last, lasts[from]};
            OK(cudaGraphAddKernelNode(&last, graph, after, 2, &kernel));
            inputs[i].push_back(from);
        }
        lasts.push_back(last);
    }
    run(graph, TIMES);
    std::vector<unsigned> expected(NODES, 1), actual(NODES);
    for (int i = 0; i < TIMES * NODES; i++)
        for (int from : inputs[i % NODES])
            expected[i % NODES] = expected[i % NODES] * 3 + expected[from];
    OK(cudaMemcpy(actual.data(), data, NODES * sizeof *data, cudaMemcpyDeviceToHost));
    HOLDS(actual == expected);
}

static void check_transfers_and_host(const char *dot_path)
{
    int *words;
    OK(cudaMallocHost(&words, 2 * sizeof *words));
    *words = 0;
    cudaGraph_t graph, clone, parent;
    cudaGraphNode_t node, wide, twin;
    cudaEvent_t start, end;
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&end));
    clear();
    OK(cudaGraphCreate(&graph, 0));
    cudaHostNodeParams host = {[](void *word) { ++*(int *)word; }, words};
    cudaMemsetParams halves = {data + 8, 16, 0x1234, 2, 3, 2}, whole = {data, 0, 0x01020304, 4, 5, 1},
                     back = {};
    OK(cudaGraphAddEventRecordNode(&node, graph, nullptr, 0, start));
    OK(cudaGraphAddHostNode(&node, graph, &node, 1, &host));
    OK(cudaGraphAddMemcpyNodeToSymbol(&node, graph, &node, 1, symbol, words, 4, 4, cudaMemcpyHostToDevice));
    OK(cudaGraphAddMemcpyNodeFromSymbol(&node, graph, &node, 1, words + 1, symbol, 4, 4,
                                        cudaMemcpyDeviceToHost));
    OK(cudaGraphAddEventRecordNode(&node, graph, &node, 1, end));
    OK(cudaGraphCreate(&clone, 0));
    OK(cudaGraphAddMemsetNode(&wide, clone, nullptr, 0, &halves));
    OK(cudaGraphAddMemsetNode(&wide, clone, nullptr, 0, &whole));
    OK(cudaGraphClone(&parent, clone));
    OK(cudaGraphNodeFindInClone(&twin, wide, parent));
    OK(cudaGraphMemsetNodeGetParams(twin, &back));
    HOLDS(back.dst == data && back.value == 0x01020304 && back.elementSize == 4 && back.width == 5);
    OK(cudaGraphAddChildGraphNode(&node, graph, &node, 1, parent));
    OK(cudaGraphDestroy(parent));
    OK(cudaGraphDestroy(clone));
    // DOT: digraph
    // DOT: HOST
    // DOT: ->
    // DOT: MEMSET
    OK(cudaGraphDebugDotPrint(graph, dot_path, cudaGraphDebugDotFlagsVerbose));
    run(graph, 3);
    EQUAL(words[1], 3);
    OK(cudaFreeHost(words));
    EQUAL(fetch(4), 0x01020304);
    EQUAL(fetch(5), 0);
    EQUAL(fetch(12), 0x12341234);
    EQUAL(fetch(13), 0x1234);
    float time = -1;
    OK(cudaEventElapsedTime(&time, start, end));
    HOLDS(time >= 0);
}

static void check_updates()
{
    auto adding = [](unsigned term) { return capture([=] { affine<<<1, 1, 0, stream>>>(data, 1, term); }); };
    clear();
    cudaGraph_t first = adding(1), second = adding(10);
    cudaGraphExec_t executable;
    cudaGraphExecUpdateResultInfo outcome;
    cudaGraphNode_t node;
    size_t count = 1;
    OK(cudaGraphGetRootNodes(first, &node, &count));
    OK(cudaGraphInstantiate(&executable, first));
    OK(cudaGraphLaunch(executable, 0));
    OK(cudaGraphExecUpdate(executable, second, &outcome));
    OK(cudaGraphLaunch(executable, 0));
    cudaKernelNodeParams kernel;
    OK(cudaGraphKernelNodeGetParams(node, &kernel));
    HOLDS(kernel.func == (void *)affine && *(unsigned *)kernel.kernelParams[2] == 1);
    unsigned term = 100;
    void *arguments[] = {kernel.kernelParams[0], kernel.kernelParams[1], &term};
    kernel.kernelParams = arguments;
    kernel.blockDim = 2;
    OK(cudaGraphExecKernelNodeSetParams(executable, node, &kernel));
    for (int i = 0; i < 3; i++) {
        OK(cudaGraphNodeSetEnabled(executable, node, i != 1));
        OK(cudaGraphLaunch(executable, 0));
    }
    EQUAL(fetch(0), 211);
    EQUAL(fetch(1), 200);
    OK(cudaGraphExecDestroy(executable));
    OK(cudaGraphDestroy(first));
    OK(cudaGraphDestroy(second));
}

static void check_memory()
{
    unsigned *first, *second, *kept;
    clear();
    run(capture([&] {
            for (unsigned **memory : {&first, &second, &kept}) {
                OK(cudaMallocAsync(memory, 4096, stream));
                OK(cudaMemsetAsync(*memory, 1, 4096, stream));
                combine<<<1, 1, 0, stream>>>(data, *memory);
                if (memory != &kept)
                    OK(cudaFreeAsync(*memory, stream));
            }
        }),
        1);
    HOLDS(first == second);
    combine<<<1, 1>>>(data, kept);
    EQUAL(fetch(0), 40U * 0x01010101);
    OK(cudaFree(kept));
    size_t bytes = 1;
    OK(cudaDeviceGraphMemTrim(0));
    OK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &bytes));
    EQUAL(bytes, 0);
}

static cudaGraph_t *add_choice(cudaGraph_t graph, cudaGraphConditionalHandle handle,
                               cudaGraphConditionalNodeType type, unsigned bodies)
{
    cudaGraphNode_t last, node;
    size_t count = 1;
    OK(cudaGraphGetNodes(graph, &last, &count));
    cudaGraphNodeParams choice = {cudaGraphNodeTypeConditional};
    choice.conditional = {handle, type, bodies, nullptr};
    OK(cudaGraphAddNode(&node, graph, count ? &last : nullptr, nullptr, count, &choice));
    return choice.conditional.phGraph_out;
}

// A loop counts down from 5, and chooses a body by each number that it comes to.
static void check_choices(cudaGraphConditionalNodeType type, unsigned bodies, unsigned expected)
{
    cudaGraph_t graph = capture([] { affine<<<1, 2, 0, stream>>>(data, 0, 5); });
    cudaGraphConditionalHandle again, which;
    OK(cudaGraphConditionalHandleCreate(&again, graph, 1, cudaGraphCondAssignDefault));
    cudaGraph_t loop = *add_choice(graph, again, cudaGraphCondTypeWhile, 1);
    OK(cudaGraphConditionalHandleCreate(&which, loop));
    capture_into(loop, [=] { count_down<<<1, 1, 0, stream>>>(data, which); });
    cudaGraph_t *arms = add_choice(loop, which, type, bodies);
    for (unsigned i = 0; i < bodies; i++)
        capture_into(arms[i], [=] { affine<<<1, 1, 0, stream>>>(data + 2, 10, i + 1); });
    capture_into(loop, [=] { count_down<<<1, 1, 0, stream>>>(data + 1, again); });
    clear();
    run(graph, 2);
    EQUAL(fetch(2), expected);
}

static void check_user_objects()
{
    static std::atomic<int> destroyed;
    cudaUserObject_t object;
    cudaGraphExec_t executable;
    cudaGraph_t graph =
        capture([] { OK(cudaLaunchHostFunc(stream, [](void *) { EQUAL(destroyed, 0); }, nullptr)); });
    OK(cudaUserObjectCreate(
        &object, nullptr, [](void *) { destroyed++; }, 1, cudaUserObjectNoDestructorSync));
    OK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
    OK(cudaGraphInstantiate(&executable, graph));
    OK(cudaGraphDestroy(graph));
    OK(cudaGraphLaunch(executable, stream));
    OK(cudaGraphExecDestroy(executable));
    OK(cudaDeviceSynchronize());
    while (!destroyed)
        std::this_thread::yield();
}

static void check_launch_attributes()
{
    cudaLaunchAttribute attributes[2] = {{cudaLaunchAttributeProgrammaticStreamSerialization},
                                         {cudaLaunchAttributeCooperative}};
    attributes[0].val.programmaticStreamSerializationAllowed = 0;
    attributes[1].val.cooperative = 1;
    cudaLaunchConfig_t launch = {2, 32, 0, stream, attributes, 2};
    clear();
    run(capture([&] { OK(cudaLaunchKernelEx(&launch, affine, data, 1, 'a')); }), 2);
    EQUAL(fetch(63), 2 * 'a');
    launch.gridDim = 1 << 30;
    FAILS(cudaLaunchKernelEx(&launch, say, 0), CooperativeLaunchTooLarge);
}

// A GPU's driver records a graph by capturing it, which another thread's wait must not disturb.
static void check_waiting_meanwhile()
{
    enum { ROUNDS = 100 };
    cudaGraph_t graph = capture([] {
        for (int i = 0; i < 4; i++)
            affine<<<1, 1, 0, stream>>>(data, 1, 1);
    });
    clear();
    std::atomic<bool> done(false);
    std::thread waiter([&] {
        for (; !done; std::this_thread::yield())
            OK(cudaDeviceSynchronize());
    });
    for (int i = 0; i < ROUNDS; i++) {
        cudaGraph_t clone;
        OK(cudaGraphClone(&clone, graph));
        run(clone, 1);
    }
    done = true;
    waiter.join();
    EQUAL(fetch(0), 4 * ROUNDS);
    OK(cudaGraphDestroy(graph));
}

int main(int, char **argv)
{
    OK(cudaMalloc(&data, COUNT * sizeof *data));
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
    check_chain();
    for (unsigned seed = 0; seed < 8; seed++)
        check_random_shape(seed);
    check_transfers_and_host(argv[1]);
    check_updates();
    check_memory();
    check_choices(cudaGraphCondTypeIf, 1, 11111111);
    check_choices(cudaGraphCondTypeIf, 2, 1111211112);
    check_choices(cudaGraphCondTypeSwitch, 3, 321321);
    check_user_objects();
    check_launch_attributes();
    check_waiting_meanwhile();
    OK(cudaFree(data));
    return finish();
}
