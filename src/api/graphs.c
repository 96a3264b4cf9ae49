/* The topology of graphs, what they own, and their executables. */
#include "api/graphs.h"

#include "common/log.h"
#include "runtime/graph/capture.h"
#include "runtime/graph/dot.h"
#include "runtime/graph/objects.h"
#include "runtime/graph_memory.h"

enum status api_GraphCreate(cudaGraph_t *graph, unsigned flags)
{
    REQUIRE(graph && flags == 0, InvalidValue);
    return graph_create((struct graph **)graph);
}

enum status api_GraphDestroy(cudaGraph_t graph)
{
    FIND_GRAPH(found, graph);
    REQUIRE(!found->is_embedded, InvalidValue);
    REQUIRE(!capture_builds(found), IllegalState);
    graph_destroy(found, NULL);
    return STATUS_OK;
}

enum status api_GraphClone(cudaGraph_t *clone, cudaGraph_t graph)
{
    REQUIRE(clone, InvalidValue);
    FIND_GRAPH(found, graph);
    REQUIRE(!graph_has_buffers(found), NotSupported);
    return graph_clone((struct graph **)clone, found);
}

enum status api_GraphNodeFindInClone(cudaGraphNode_t *copy, cudaGraphNode_t node, cudaGraph_t clone)
{
    FIND_NODE(original, node);
    FIND_GRAPH(found, clone);
    struct node *result = graph_find_clone(found, original);
    REQUIRE(result, InvalidValue);
    RETURN_THROUGH(copy, (cudaGraphNode_t)result);
}

/* With no array, a query gives the count. With one, it fills what it can and clears the rest. */
static enum status list(cudaGraphNode_t *handles, cudaGraphEdgeData *edges, size_t *count,
                        const struct nodes *nodes)
{
    REQUIRE(count && (handles || !edges), InvalidValue);
    for (size_t i = 0; handles && i < *count; i++) {
        handles[i] = i < nodes->count ? (cudaGraphNode_t)nodes->items[i] : NULL;
        if (edges)
            edges[i] = (cudaGraphEdgeData){0};
    }
    RETURN_THROUGH(count, handles ? MIN(*count, nodes->count) : nodes->count);
}

enum status api_GraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count)
{
    FIND_GRAPH(found, graph);
    return list(nodes, NULL, count, nodes ? graph_nodes(found) : &found->nodes);
}

enum status api_GraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count)
{
    FIND_GRAPH(found, graph);
    __attribute__((cleanup(nodes_clear))) struct nodes roots = {0};
    for (size_t i = 0; i < graph_nodes(found)->count; i++)
        if (found->nodes.items[i]->dependencies.count == 0)
            TRY(nodes_append(&roots, found->nodes.items[i]));
    return list(nodes, NULL, count, &roots);
}

enum status api_GraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                              cudaGraphEdgeData *edges, size_t *count)
{
    FIND_GRAPH(found, graph);
    REQUIRE(count && !from == !to, InvalidValue);
    __attribute__((cleanup(nodes_clear))) struct nodes tails = {0}, heads = {0};
    for (size_t i = 0; i < graph_nodes(found)->count; i++) {
        struct node *node = found->nodes.items[i];
        for (size_t j = 0; j < node->dependencies.count; j++) {
            TRY(nodes_append(&tails, node->dependencies.items[j]));
            TRY(nodes_append(&heads, node));
        }
    }
    TRY(list(from, edges, &(size_t){*count}, &tails));
    return list(to, NULL, count, &heads);
}

enum status api_GraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                         cudaGraphEdgeData *edges, size_t *count)
{
    FIND_NODE(found, node);
    return list(nodes, edges, count, &found->dependencies);
}

enum status api_GraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                           cudaGraphEdgeData *edges, size_t *count)
{
    FIND_NODE(found, node);
    return list(nodes, edges, count, &found->dependents);
}

/* Which blocks share an address was settled by the edges as they are. */
static enum status check_removal(const struct graph *graph)
{
    return graph->has_memory_nodes ? STATUS_NotSupported : STATUS_OK;
}

static enum status change_edges(const struct graph *graph, const cudaGraphNode_t *from,
                                const cudaGraphNode_t *to, size_t count,
                                enum status (*change)(struct node *from, struct node *to))
{
    REQUIRE(graph_has_nodes(graph, NODES(from), count) && graph_has_nodes(graph, NODES(to), count),
            InvalidValue);
    for (size_t i = 0; i < count; i++)
        TRY(change(NODES(from)[i], NODES(to)[i]));
    return STATUS_OK;
}

/* An edge that would let a kernel start early is an ordinary one here. */
enum status api_GraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to, const cudaGraphEdgeData *edges, size_t count)
{
    (void)edges;
    FIND_GRAPH(found, graph);
    return change_edges(found, from, to, count, node_link);
}

enum status api_GraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                        const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
                                        size_t count)
{
    (void)edges;
    FIND_GRAPH(found, graph);
    TRY(check_removal(found));
    return change_edges(found, from, to, count, node_unlink);
}

enum status api_GraphDestroyNode(cudaGraphNode_t node)
{
    FIND_NODE(found, node);
    TRY(check_removal(found->graph));
    REQUIRE(!capture_builds(found->graph), IllegalState);
    node_destroy(found);
    return STATUS_OK;
}

enum status api_GraphDebugDotPrint(cudaGraph_t graph, const char *path, unsigned flags)
{
    REQUIRE(path, InvalidValue);
    FIND_GRAPH(found, graph);
    return graph_write_dot(found, path, flags != 0);
}

enum status api_GraphConditionalHandleCreate(cudaGraphConditionalHandle *handle, cudaGraph_t graph,
                                             unsigned initial, unsigned flags)
{
    REQUIRE(handle && flags <= cudaGraphCondAssignDefault, InvalidValue);
    FIND_GRAPH(found, graph);
    void *word;
    TRY(condition_create(&word, &found->conditions, found->id, flags ? initial : 0));
    RETURN_THROUGH(handle, (uintptr_t)word);
}

static enum status instantiate(cudaGraphExec_t *executable, cudaGraph_t graph, unsigned long long flags)
{
    REQUIRE(executable && flags < 2 * cudaGraphInstantiateFlagUseNodePriority, InvalidValue);
    FIND_GRAPH(found, graph);
    REQUIRE(!found->is_embedded || !graph_has_buffers(found), InvalidValue);
    if (flags & cudaGraphInstantiateFlagDeviceLaunch) {
        log_always("graphs that kernels launch are not supported");
        return STATUS_NotSupported;
    }
    return executable_create((struct executable **)executable, found,
                             flags & ~cudaGraphInstantiateFlagUpload);
}

enum status api_GraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph,
                                          unsigned long long flags)
{
    REQUIRE(!(flags & cudaGraphInstantiateFlagUpload), InvalidValue);
    return instantiate(executable, graph, flags);
}

enum status api_GraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph, unsigned long long flags)
{
    return api_GraphInstantiateWithFlags(executable, graph, flags);
}

enum status api_GraphInstantiateWithParams(cudaGraphExec_t *executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams *parameters)
{
    REQUIRE(parameters, InvalidValue);
    enum status status = instantiate(executable, graph, parameters->flags);
    parameters->errNode_out = NULL;
    parameters->result_out = status ? cudaGraphInstantiateError : cudaGraphInstantiateSuccess;
    return status;
}

enum status api_GraphExecGetFlags(cudaGraphExec_t executable, unsigned long long *flags)
{
    FIND_EXECUTABLE(found, executable);
    RETURN_THROUGH(flags, executable_flags(found));
}

enum status api_GraphExecDestroy(cudaGraphExec_t executable)
{
    FIND_EXECUTABLE(found, executable);
    executable_destroy(found);
    return STATUS_OK;
}

static enum status hand_over(cudaGraphExec_t executable, cudaStream_t stream,
                             enum status (*action)(struct executable *executable, struct stream *stream))
{
    FIND_EXECUTABLE(found, executable);
    struct stream *target;
    TRY(api_find_stream(&target, stream));
    return capture_concerns(target) ? capture_refuse(target) : action(found, target);
}

enum status api_GraphLaunch(cudaGraphExec_t executable, cudaStream_t stream)
{
    return hand_over(executable, stream, executable_launch);
}

enum status api_GraphUpload(cudaGraphExec_t executable, cudaStream_t stream)
{
    return hand_over(executable, stream, executable_upload);
}

enum status api_GraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo *result)
{
    REQUIRE(result, InvalidValue);
    *result = (cudaGraphExecUpdateResultInfo){.result = cudaGraphExecUpdateError};
    FIND_EXECUTABLE(found, executable);
    FIND_GRAPH(model, graph);
    struct mismatch mismatch;
    enum status status = executable_update(found, model, &mismatch);
    if (!status || mismatch.kind)
        *result = (cudaGraphExecUpdateResultInfo){(enum cudaGraphExecUpdateResult)mismatch.kind,
                                                  (cudaGraphNode_t)mismatch.node,
                                                  (cudaGraphNode_t)mismatch.dependency};
    return status;
}

enum status api_GraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned is_enabled)
{
    FIND_EXECUTABLE(found, executable);
    FIND_NODE(original, node);
    return executable_set_enabled(found, original, is_enabled);
}

enum status api_GraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned *is_enabled)
{
    FIND_EXECUTABLE(found, executable);
    FIND_NODE(original, node);
    bool answer;
    TRY(executable_get_enabled(found, original, &answer));
    RETURN_THROUGH(is_enabled, answer);
}

enum status api_DeviceGetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attribute, void *value)
{
    TRY(api_check_device(device));
    REQUIRE((unsigned)attribute <= cudaGraphMemAttrReservedMemHigh, InvalidValue);
    ON_DEVICE(device);
    bool is_peak = attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh;
    RETURN_THROUGH((uint64_t *)value, is_peak ? graph_memory_peak_bytes() : graph_memory_bytes());
}

enum status api_DeviceSetGraphMemAttribute(int device, enum cudaGraphMemAttributeType attribute, void *value)
{
    TRY(api_check_device(device));
    REQUIRE(attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh,
            InvalidValue);
    REQUIRE(value && *(uint64_t *)value == 0, InvalidValue);
    ON_DEVICE(device);
    graph_memory_forget_peak();
    return STATUS_OK;
}

enum status api_DeviceGraphMemTrim(int device)
{
    TRY(api_check_device(device));
    ON_DEVICE(device);
    graph_memory_trim();
    return STATUS_OK;
}

static bool is_count(unsigned count)
{
    return count > 0 && count <= INT_MAX;
}

enum status api_UserObjectCreate(cudaUserObject_t *object, void *data, cudaHostFn_t destroy, unsigned count,
                                 unsigned flags)
{
    REQUIRE(object && destroy && is_count(count) && flags == cudaUserObjectNoDestructorSync, InvalidValue);
    return object_create((struct object **)object, destroy, data, count);
}

enum status api_UserObjectRetain(cudaUserObject_t object, unsigned count)
{
    REQUIRE(is_count(count), InvalidValue);
    return object_retain((struct object *)object, count);
}

enum status api_UserObjectRelease(cudaUserObject_t object, unsigned count)
{
    REQUIRE(is_count(count), InvalidValue);
    return object_release((struct object *)object, count);
}

enum status api_GraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count,
                                      unsigned flags)
{
    REQUIRE(is_count(count) && flags <= cudaGraphUserObjectMove, InvalidValue);
    FIND_GRAPH(found, graph);
    return holdings_retain(&found->holdings, (struct object *)object, count, flags);
}

enum status api_GraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count)
{
    REQUIRE(is_count(count), InvalidValue);
    FIND_GRAPH(found, graph);
    return holdings_release(&found->holdings, (struct object *)object, count);
}
