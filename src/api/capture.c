/* Capturing streams. */
#include "runtime/graph/capture.h"
#include "api/graphs.h"

static enum status begin(cudaStream_t stream, enum cudaStreamCaptureMode mode, struct graph *graph,
                         const cudaGraphNode_t *dependencies, size_t count)
{
    REQUIRE((unsigned)mode <= cudaStreamCaptureModeRelaxed, InvalidValue);
    struct stream *found;
    TRY(api_find_stream(&found, stream));
    return capture_begin(found, (enum capture_mode)mode, graph, NODES(dependencies), count);
}

enum status api_StreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
    return begin(stream, mode, NULL, NULL, 0);
}

enum status api_StreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t *dependencies, const cudaGraphEdgeData *edges,
                                          size_t count, enum cudaStreamCaptureMode mode)
{
    (void)edges;
    FIND_GRAPH(found, graph);
    REQUIRE(graph_has_nodes(found, NODES(dependencies), count), InvalidValue);
    return begin(stream, mode, found, dependencies, count);
}

enum status api_StreamEndCapture(cudaStream_t stream, cudaGraph_t *graph)
{
    struct stream *found;
    TRY(api_find_stream(&found, stream));
    struct graph *made;
    enum status status = capture_end(found, &made);
    if (graph)
        *graph = (cudaGraph_t)made;
    return status;
}

/* Every edge is an ordinary one. The array lasts until the thread next asks. */
static enum status list_edges(const cudaGraphEdgeData **edges, size_t count)
{
    static _Thread_local cudaGraphEdgeData *ordinary;
    free(ordinary);
    *edges = ordinary = calloc(count + 1, sizeof *ordinary);
    return ordinary ? STATUS_OK : STATUS_MemoryAllocation;
}

enum status api_StreamGetCaptureInfo(cudaStream_t stream, enum cudaStreamCaptureStatus *status,
                                     unsigned long long *id, cudaGraph_t *graph,
                                     const cudaGraphNode_t **dependencies, const cudaGraphEdgeData **edges,
                                     size_t *count)
{
    REQUIRE(status && (dependencies || !edges), InvalidValue);
    struct stream *found;
    TRY(api_find_stream(&found, stream));
    struct capture_view view;
    TRY(capture_look(found, &view));
    *status = (enum cudaStreamCaptureStatus)view.state;
    if (view.state != CAPTURE_ACTIVE)
        return STATUS_OK;
    if (id)
        *id = view.id;
    if (graph)
        *graph = (cudaGraph_t)view.graph;
    if (dependencies)
        *dependencies = (const cudaGraphNode_t *)view.frontier->items;
    if (count)
        *count = view.frontier->count;
    return edges ? list_edges(edges, view.frontier->count) : STATUS_OK;
}

enum status api_StreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status)
{
    return api_StreamGetCaptureInfo(stream, status, NULL, NULL, NULL, NULL, NULL);
}

enum status api_StreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t *dependencies,
                                                const cudaGraphEdgeData *edges, size_t count, unsigned flags)
{
    (void)edges;
    REQUIRE(flags <= cudaStreamSetCaptureDependencies, InvalidValue);
    struct stream *found;
    TRY(api_find_stream(&found, stream));
    return capture_set_frontier(found, NODES(dependencies), count, flags == cudaStreamAddCaptureDependencies);
}

enum status api_ThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode)
{
    REQUIRE(mode && (unsigned)*mode <= cudaStreamCaptureModeRelaxed, InvalidValue);
    RETURN_THROUGH(mode, (enum cudaStreamCaptureMode)capture_exchange_mode((enum capture_mode)(*mode)));
}
