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

/* Every edge is an ordinary one, so all callers share the zeros. Those that were outgrown may still be in
 * use, and together they are shorter than the newest. */
static enum status list_edges(const cudaGraphEdgeData **edges, size_t count)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct zeros {
        struct zeros *next;
        size_t count;
        cudaGraphEdgeData edges[];
    } *newest;
    HOLD(&lock);
    if (!newest || newest->count < count) {
        struct zeros *made = calloc(1, sizeof *made + 2 * count * sizeof *made->edges);
        REQUIRE(made, MemoryAllocation);
        made->count = 2 * count;
        LL_PREPEND(newest, made);
    }
    RETURN_THROUGH(edges, newest->edges);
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
