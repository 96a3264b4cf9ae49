// The driver API's graphs: built, captured, read back and changed.
// RUN: %nvcc %s -lcuda -o %t && %t
#include "Inputs/expect.h"

#include <atomic>
#include <cuda.h>

__global__ void add(int *cell, int amount) { *cell += amount; }

static CUcontext context;
static CUstream stream;
static CUdeviceptr cell;
static CUfunction function;
static int *result;

static int run(CUgraphExec executable)
{
    OK(cuGraphLaunch(executable, stream));
    OK(cuStreamSynchronize(stream));
    return *result;
}

static CUgraphNode add_copy(CUgraph graph, CUgraphNode after)
{
    CUDA_MEMCPY3D copy = {}, told;
    copy.srcMemoryType = CU_MEMORYTYPE_DEVICE, copy.srcDevice = cell;
    copy.dstMemoryType = CU_MEMORYTYPE_HOST, copy.dstHost = result;
    copy.WidthInBytes = sizeof(int), copy.Height = copy.Depth = 1;
    CUgraphNode node;
    OK(cuGraphAddMemcpyNode(&node, graph, &after, 1, &copy, context));
    OK(cuGraphMemcpyNodeGetParams(node, &told));
    EXPECT(told.srcDevice == cell && told.dstHost == result && told.dstMemoryType == CU_MEMORYTYPE_HOST);
    OK(cuGraphMemcpyNodeSetParams(node, &told));
    return node;
}

static void test_building()
{
    CUgraph graph;
    CUgraphNode fill, kernel;
    CUgraphExec executable;
    OK(cuGraphCreate(&graph, 0));
    CUDA_MEMSET_NODE_PARAMS pattern = {cell, 0, 30, 4, 1, 1};
    OK(cuGraphAddMemsetNode(&fill, graph, nullptr, 0, &pattern, context));
    struct {
        CUdeviceptr cell;
        int amount;
    } packed = {cell, 5};
    size_t bytes = 12, edges;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes, CU_LAUNCH_PARAM_END};
    CUDA_KERNEL_NODE_PARAMS launch = {function, 1, 1, 1, 1, 1, 1, 0, nullptr, extra}, told;
    OK(cuGraphAddKernelNode(&kernel, graph, &fill, 1, &launch));
    add_copy(graph, kernel);
    OK(cuGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges));
    OK(cuGraphKernelNodeGetParams(kernel, &told));
    EXPECT(edges == 2 && told.func == function && *(int *)told.kernelParams[1] == 5);
    OK(cuGraphInstantiate(&executable, graph, 0));
    EXPECT(run(executable) == 35);

    packed.amount = 7, pattern.value = 100;
    launch.func = nullptr, launch.ctx = context;
    OK(cudaGetKernel(&launch.kern, add));
    OK(cuGraphExecKernelNodeSetParams(executable, kernel, &launch));
    OK(cuGraphExecMemsetNodeSetParams(executable, fill, &pattern, context));
    EXPECT(run(executable) == 107);
    CUgraphExecUpdateResultInfo outcome;
    OK(cuGraphExecUpdate(executable, graph, &outcome));
    EXPECT(run(executable) == 35);
    GIVES(cuGraphKernelNodeSetParams(kernel, nullptr), CUDA_ERROR_INVALID_VALUE);
    OK(cuGraphExecDestroy(executable));
    OK(cuGraphDestroy(graph));
}

static void test_capture_in_conditional()
{
    CUgraph graph, body;
    CUgraphNode node;
    CUgraphExec executable;
    CUgraphNodeParams parameters = {CU_GRAPH_NODE_TYPE_CONDITIONAL};
    OK(cuGraphCreate(&graph, 0));
    OK(cuGraphConditionalHandleCreate(&parameters.conditional.handle, graph, context, 1, CU_GRAPH_COND_ASSIGN_DEFAULT));
    parameters.conditional.size = 1, parameters.conditional.ctx = context;
    OK(cuGraphAddNode(&node, graph, nullptr, nullptr, 0, &parameters));
    OK(cuStreamBeginCaptureToGraph(stream, parameters.conditional.phGraph_out[0], nullptr, nullptr, 0, CU_STREAM_CAPTURE_MODE_GLOBAL));
    int amount = 2;
    void *arguments[] = {&cell, &amount};
    OK(cuMemsetD32Async(cell, 10, 1, stream));
    OK(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr));
    CUstreamCaptureStatus status;
    const CUgraphNode *last;
    size_t count;
    OK(cuStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &last, nullptr, &count));
    EXPECT(status == CU_STREAM_CAPTURE_STATUS_ACTIVE && count == 1);
    OK(cuStreamEndCapture(stream, &body));
    add_copy(graph, node);
    OK(cuGraphInstantiate(&executable, graph, 0));
    EXPECT(run(executable) == 12);
    OK(cuGraphExecDestroy(executable));
    OK(cuGraphDestroy(graph));
}

static void test_objects()
{
    static std::atomic<bool> is_destroyed;
    CUgraph graph;
    CUuserObject object;
    OK(cuGraphCreate(&graph, 0));
    OK(cuUserObjectCreate(&object, nullptr, [](void *) { is_destroyed = true; }, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
    OK(cuGraphRetainUserObject(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE));
    EXPECT(!is_destroyed);
    OK(cuGraphDestroy(graph));
    while (!is_destroyed)
        continue;
}

int main()
{
    OK(cudaMallocHost(&result, sizeof *result));
    OK(cudaGetFuncBySymbol(&function, (const void *)add));
    OK(cuCtxGetCurrent(&context));
    OK(cuStreamCreate(&stream, 0));
    OK(cuMemAlloc(&cell, sizeof(int)));
    test_building();
    test_capture_in_conditional();
    test_objects();
    return finish();
}
