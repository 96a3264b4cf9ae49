// What capture and graphs allow, and the errors of what they do not. The expected text is that of CUDA 13.0 on an
// H200.
// RUN: %nvcc %s -o %t && %t | diff %S/Inputs/rules.txt -
#include <cstdio>
#include <thread>

#define SAY(...) printf("  %s: %s\n", #__VA_ARGS__, cudaGetErrorName(__VA_ARGS__))
#define SHOW(value) printf("  %s = %lld\n", #value, (long long)(value))

__global__ void add(int *value, int amount)
{
    *value += amount;
}

static cudaStream_t a, b, apart;
static cudaEvent_t event, other, fresh;
static cudaGraph_t graph;
static cudaGraphExec_t ready;
static int *data, *pinned, pageable;

static void nothing(void *)
{
}
static void callback(cudaStream_t, cudaError_t, void *)
{
}

static cudaError_t launch(cudaStream_t stream, int threads = 1)
{
    cudaGetLastError();
    add<<<1, threads, 0, stream>>>(data, 1);
    return cudaGetLastError();
}

static int state(cudaStream_t stream)
{
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    cudaStreamIsCapturing(stream, &status);
    return status;
}

static void describe(cudaGraph_t graph)
{
    cudaGraphNode_t nodes[16];
    size_t count = 16, edges = 0;
    cudaGraphGetNodes(graph, nodes, &count);
    cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges);
    printf(", %zu edges, types", edges);
    for (size_t i = 0; i < count; i++) {
        cudaGraphNodeType type;
        cudaGraphNodeGetType(nodes[i], &type);
        printf(" %d", type);
    }
}

static void begin(cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal)
{
    cudaStreamCreate(&a), cudaStreamCreate(&b), cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
    cudaEventCreate(&event), cudaEventCreate(&other), cudaEventCreate(&fresh);
    cudaEventRecord(other, apart);
    cudaDeviceSynchronize();
    cudaStreamBeginCapture(a, mode);
    launch(a);
    cudaEventRecord(event, a);
}

static void end()
{
    int before = state(a);
    cudaError_t status = cudaStreamEndCapture(a, &graph);
    printf("    state %d, ends with %s", before, cudaGetErrorName(status));
    if (status == cudaSuccess)
        describe(graph);
    printf(", then %d\n", state(a));
    if (state(b))
        SAY(cudaStreamEndCapture(b, &graph));
}

template <class F> static cudaError_t elsewhere(F function)
{
    cudaError_t status;
    std::thread([&] { status = function(); }).join();
    return status;
}

#define DURING(...) (begin(), SAY((__VA_ARGS__)), end())
#define RELAXED(...) (begin(cudaStreamCaptureModeRelaxed), SAY((__VA_ARGS__)), end())
#define LOCAL(...) (begin(cudaStreamCaptureModeThreadLocal), SAY((__VA_ARGS__)), end())

static void check_calls_in_capture()
{
    void *memory;
    size_t bytes;
    float time;
    int device;
    cudaStreamCaptureStatus status;
    cudaStream_t stream;
    puts("global");
    DURING(cudaStreamSynchronize(a));
    DURING(cudaStreamQuery(a));
    DURING(cudaStreamSynchronize(apart));
    DURING(cudaStreamQuery(apart));
    DURING(cudaStreamSynchronize(0));
    DURING(cudaDeviceSynchronize());
    DURING(cudaEventQuery(event));
    DURING(cudaEventSynchronize(event));
    DURING(cudaEventQuery(other));
    DURING(cudaEventSynchronize(other));
    DURING(cudaEventElapsedTime(&time, event, event));
    DURING(cudaEventElapsedTime(&time, other, other));
    DURING(cudaMalloc(&memory, 4));
    DURING(cudaMallocHost(&memory, 4));
    DURING(cudaMallocManaged(&memory, 4));
    DURING(cudaFree(0));
    cudaMalloc(&memory, 4);
    DURING(cudaFree(memory));
    DURING(cudaMemGetInfo(&bytes, &bytes));
    DURING(cudaMemcpy(pinned, data, 4, cudaMemcpyDeviceToHost));
    DURING(cudaMemset(data, 0, 4));
    DURING(cudaMemcpyAsync(&pageable, data, 4, cudaMemcpyDeviceToHost, a));
    DURING(cudaMemcpyAsync(data, &pageable, 4, cudaMemcpyHostToDevice, a));
    DURING(cudaMemcpyAsync(pinned, &pageable, 4, cudaMemcpyHostToHost, a));
    DURING(cudaMemcpyAsync(data, pinned, 0, cudaMemcpyHostToDevice, a));
    DURING(cudaMemcpyAsync(data, nullptr, 4, cudaMemcpyHostToDevice, a));
    DURING(cudaMemcpyAsync(&pageable, data, 4, cudaMemcpyDeviceToHost, apart));
    DURING(cudaMemsetAsync(data, 0, 4, a));
    DURING(cudaLaunchHostFunc(a, nothing, nullptr));
    DURING(cudaStreamAddCallback(a, callback, nullptr, 0));
    DURING(launch(0));
    DURING(launch(b));
    DURING(launch(a, 4096));
    DURING(cudaStreamQuery(a), launch(a));
    DURING(cudaStreamIsCapturing(0, &status));
    DURING(cudaStreamGetDevice(a, &device));
    DURING(cudaStreamCreate(&stream));
    DURING(cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal));
    DURING(cudaGraphLaunch(ready, a));
    DURING(cudaGraphLaunch(ready, apart));
    DURING(cudaMallocAsync(&memory, 4, a));
    DURING(cudaMallocAsync(&memory, 4, a), cudaFreeAsync(memory, a));
    DURING(cudaMallocAsync(&memory, 4, apart));
    cudaMallocAsync(&memory, 4, 0);
    DURING(cudaFreeAsync(memory, a));
    DURING(cudaFreeAsync(memory, apart));
    cudaMallocManaged(&memory, 4);
    DURING(cudaMemPrefetchAsync(memory, 4, cudaMemLocation{cudaMemLocationTypeDevice, 0}, 0, a));
    DURING(cudaMemcpyPeerAsync(data, 0, data + 1, 0, 4, a));
    DURING(cudaStreamGetPriority(a, &device));
    DURING(cudaHostRegister(&pageable, 4, 0));
    DURING(cudaGraphUpload(ready, a));
    DURING(elsewhere([&] { return cudaMalloc(&memory, 4); }));
    DURING(elsewhere([] { return launch(a); }));
    DURING(elsewhere([] { return cudaStreamEndCapture(a, &graph); }));
    puts("thread-local");
    LOCAL(cudaMalloc(&memory, 4));
    LOCAL(elsewhere([&] { return cudaMalloc(&memory, 4); }));
    LOCAL(elsewhere([] { return cudaDeviceSynchronize(); }));
    puts("relaxed");
    RELAXED(cudaMalloc(&memory, 4));
    RELAXED(cudaFree(memory));
    RELAXED(cudaStreamSynchronize(a));
    RELAXED(cudaStreamSynchronize(apart));
    RELAXED(cudaDeviceSynchronize());
    RELAXED(cudaEventQuery(event));
    RELAXED(elsewhere([] { return cudaStreamEndCapture(a, &graph); }));
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaThreadExchangeStreamCaptureMode(&mode);
    DURING(cudaMalloc(&memory, 4));
    cudaThreadExchangeStreamCaptureMode(&mode);
    SHOW(mode);
}

static void check_forks()
{
    puts("forks");
    DURING(cudaStreamWaitEvent(b, event));
    DURING(cudaStreamWaitEvent(b, event), launch(b));
    DURING(cudaStreamWaitEvent(b, event), cudaStreamEndCapture(b, &graph));
    DURING(cudaStreamWaitEvent(b, event), launch(b), cudaEventRecord(event, b), cudaStreamWaitEvent(a, event),
           launch(a));
    DURING(launch(a), cudaStreamWaitEvent(a, event), launch(a));
    DURING(cudaStreamWaitEvent(0, event));
    DURING(cudaStreamWaitEvent(a, other));
    DURING(cudaStreamWaitEvent(a, fresh));
    DURING(cudaStreamWaitEvent(a, other, cudaEventWaitExternal));
    DURING(cudaEventRecordWithFlags(other, a, cudaEventRecordExternal));
    DURING(cudaStreamBeginCapture(b, cudaStreamCaptureModeGlobal), cudaStreamWaitEvent(b, event));
    puts("afterwards");
    DURING(cudaSuccess);
    SAY(cudaEventQuery(event));
    SAY(cudaEventSynchronize(event));
    SAY(cudaStreamWaitEvent(b, event));
    SAY((cudaEventRecord(event, a), cudaEventSynchronize(event)));
    SAY(cudaEventRecordWithFlags(event, a, cudaEventRecordExternal));
    SAY(cudaStreamWaitEvent(a, other, cudaEventWaitExternal));
    SAY(cudaStreamEndCapture(a, &graph));
    SAY(cudaStreamUpdateCaptureDependencies(a, nullptr, nullptr, 0, 0));
    SAY(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    SAY(cudaStreamBeginCapture(a, (cudaStreamCaptureMode)3));
    SAY(cudaStreamBeginCapture(apart, cudaStreamCaptureModeGlobal));
    SAY(launch(0));
    SAY(cudaStreamEndCapture(apart, &graph));
    SAY(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    SAY(cudaStreamEndCapture(cudaStreamPerThread, &graph));
}

static cudaGraph_t make_graph()
{
    cudaGraph_t made;
    cudaGraphCreate(&made, 0);
    return made;
}

static void check_building()
{
    puts("building");
    cudaGraph_t first = make_graph(), second = make_graph(), inner;
    cudaGraphNode_t x, y, z, foreign;
    cudaGraphExec_t executable;
    int amount = 1;
    void *arguments[] = {&data, &amount};
    cudaKernelNodeParams kernel = {(void *)add, 1, 1, 0, arguments, nullptr};
    cudaMemsetParams fill = {data, 0, 0, 3, 1, 1};
    cudaGraphAddEmptyNode(&foreign, second, nullptr, 0);
    SAY(cudaGraphCreate(&inner, 1));
    SAY(cudaGraphAddKernelNode(&x, first, nullptr, 0, &kernel));
    SAY(cudaGraphAddEmptyNode(&y, first, &foreign, 1));
    SAY(cudaGraphAddEmptyNode(&y, first, nullptr, 1));
    cudaGraphNode_t twice[] = {x, x};
    SAY(cudaGraphAddEmptyNode(&y, first, twice, 2));
    SAY(cudaGraphAddEmptyNode(&y, first, &x, 1));
    SAY(cudaGraphAddMemsetNode(&z, first, nullptr, 0, &fill));
    SAY(cudaGraphAddMemcpyNode1D(&z, first, nullptr, 0, data, pinned, 0, cudaMemcpyDefault));
    SAY(cudaGraphMemsetNodeGetParams(x, &fill));
    SAY(cudaGraphKernelNodeSetParams(y, &kernel));
    kernel.blockDim = 4096;
    SAY(cudaGraphKernelNodeSetParams(x, &kernel));
    kernel.blockDim = 1;
    kernel.func = (void *)nothing;
    SAY(cudaGraphKernelNodeSetParams(x, &kernel));
    kernel.func = (void *)add;
    SAY(cudaGraphAddDependencies(first, &x, &y, nullptr, 1));
    SAY(cudaGraphAddDependencies(first, &x, &x, nullptr, 1));
    SAY(cudaGraphRemoveDependencies(first, &y, &x, nullptr, 1));
    SAY(cudaGraphAddDependencies(first, &y, &x, nullptr, 1));
    SAY(cudaGraphInstantiate(&executable, first, 0));
    SAY(cudaGraphRemoveDependencies(first, &y, &x, nullptr, 1));
    SAY(cudaGraphInstantiate(&executable, first, 64));
    SAY(cudaGraphInstantiate(&executable, first, 0));
    SAY(cudaGraphNodeSetEnabled(executable, y, 0));
    SAY(cudaGraphExecKernelNodeSetParams(executable, foreign, &kernel));
    SAY(cudaGraphNodeFindInClone(&z, x, second));
    cudaGraphExecUpdateResultInfo outcome;
    SAY(cudaGraphExecUpdate(executable, second, &outcome));
    SHOW(outcome.result);
    cudaGraphAddEmptyNode(&z, second, &foreign, 1);
    SAY(cudaGraphExecUpdate(executable, second, &outcome));
    SHOW(outcome.result);
    SHOW(outcome.errorNode == foreign);
    SAY(cudaGraphAddChildGraphNode(&z, first, nullptr, 0, second));
    SAY(cudaGraphChildGraphNodeGetGraph(z, &inner));
    SAY(cudaGraphDebugDotPrint(first, "/dev/null/graph.dot", 0));
    SAY(cudaGraphLaunch(nullptr, 0));
    SAY(cudaGraphDestroy(nullptr));
    SAY(cudaGraphExecDestroy(nullptr));
}

static void check_memory()
{
    puts("memory");
    cudaGraph_t owner = make_graph(), clone;
    cudaGraphNode_t allocation, release, node;
    cudaGraphExec_t executable, second;
    cudaMemAllocNodeParams wanted = {};
    wanted.poolProps.allocType = cudaMemAllocationTypePinned;
    wanted.poolProps.location.type = cudaMemLocationTypeDevice;
    wanted.bytesize = 1024;
    SAY(cudaGraphAddMemAllocNode(&allocation, owner, nullptr, 0, &wanted));
    SAY(cudaGraphClone(&clone, owner));
    SAY(cudaGraphAddChildGraphNode(&node, make_graph(), nullptr, 0, owner));
    SAY(cudaGraphDestroyNode(allocation));
    SAY(cudaGraphAddMemFreeNode(&release, owner, &allocation, 1, data));
    SAY(cudaGraphInstantiate(&executable, owner, 0));
    SAY(cudaGraphInstantiate(&second, owner, 0));
    SAY(cudaGraphLaunch(executable, 0));
    SAY(cudaGraphLaunch(executable, 0));
    SAY(cudaFreeAsync(wanted.dptr, 0));
    SAY(cudaGraphLaunch(executable, 0));
    SAY(cudaFree(wanted.dptr));
    SAY(cudaFree(wanted.dptr));
    SAY(cudaGraphExecDestroy(executable));
    SAY(cudaGraphInstantiate(&executable, owner, cudaGraphInstantiateFlagAutoFreeOnLaunch));
    SAY(cudaGraphLaunch(executable, 0));
    SAY(cudaGraphLaunch(executable, 0));
    SAY(cudaDeviceSynchronize());
}

static void check_conditions()
{
    puts("conditions");
    cudaGraph_t owner = make_graph(), clone;
    cudaGraphNode_t node;
    cudaGraphExec_t executable, second;
    cudaGraphNodeParams loop = {cudaGraphNodeTypeConditional};
    SAY(cudaGraphConditionalHandleCreate(&loop.conditional.handle, owner, 0, cudaGraphCondAssignDefault));
    loop.conditional.type = cudaGraphCondTypeWhile;
    loop.conditional.size = 2;
    SAY(cudaGraphAddNode(&node, owner, nullptr, nullptr, 0, &loop));
    loop.conditional.size = 1;
    SAY(cudaGraphAddNode(&node, owner, nullptr, nullptr, 0, &loop));
    SAY(cudaGraphClone(&clone, owner));
    SAY(cudaGraphInstantiate(&executable, owner, 0));
    SAY(cudaGraphInstantiate(&second, owner, 0));
}

static void check_peers_and_attributes()
{
    puts("peers and attributes");
    int value;
    cudaMemPool_t pool;
    cudaMemAccessDesc access = {{cudaMemLocationTypeDevice, 0}, cudaMemAccessFlagsProtNone};
    cudaDeviceGetDefaultMemPool(&pool, 0);
    SAY(cudaDeviceEnablePeerAccess(0, 0));
    SAY(cudaDeviceEnablePeerAccess(99, 0));
    SAY(cudaDeviceEnablePeerAccess(0, 1));
    SAY(cudaDeviceDisablePeerAccess(0));
    SAY(cudaDeviceDisablePeerAccess(99));
    SAY(cudaDeviceCanAccessPeer(&value, 0, 99));
    SAY(cudaDeviceGetP2PAttribute(&value, cudaDevP2PAttrAccessSupported, 0, 0));
    SAY(cudaMemcpyPeer(data, 0, data + 1, 99, 4));
    SAY(cudaMemcpyPeer(data, 0, data + 1, 0, 4));
    SAY(cudaMemPoolSetAccess(pool, &access, 1));
    access.location.id = 99;
    SAY(cudaMemPoolSetAccess(pool, &access, 1));
    cudaStreamAttrValue attribute = {};
    SAY(cudaStreamGetAttribute(a, cudaStreamAttributeSynchronizationPolicy, &attribute));
    SHOW(attribute.syncPolicy);
    SAY(cudaStreamGetAttribute(a, cudaLaunchAttributeCooperative, &attribute));
    attribute.priority = -2;
    SAY(cudaStreamSetAttribute(a, cudaStreamAttributePriority, &attribute));
    SAY(cudaStreamCopyAttributes(b, a));
    SAY(cudaStreamGetPriority(b, &value));
    SHOW(value);
}

int main()
{
    setvbuf(stdout, nullptr, _IOLBF, 0);
    cudaMalloc(&data, 8), cudaMallocHost(&pinned, 4);
    launch(0);
    cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
    launch(cudaStreamPerThread);
    cudaStreamEndCapture(cudaStreamPerThread, &graph);
    cudaGraphInstantiate(&ready, graph, 0);
    check_calls_in_capture();
    check_forks();
    check_building();
    check_memory();
    check_conditions();
    check_peers_and_attributes();
}
