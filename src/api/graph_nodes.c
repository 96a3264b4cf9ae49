/* The nodes of graphs. Each kind's parameters become a struct work, which is then added, set or replaced. */
#include "api/graphs.h"

#include "common/log.h"
#include "runtime/event.h"
#include "runtime/graph/memory_nodes.h"
#include "runtime/graph_memory.h"
#include "runtime/launch.h"
#include "runtime/peers.h"
#include "runtime/transfer.h"

/* Where a new node goes. */
struct place {
    cudaGraphNode_t *node;
    cudaGraph_t graph;
    const cudaGraphNode_t *dependencies;
    size_t count;
};

static enum status describe_kernel(struct work *work, const struct cudaKernelNodeParams *parameters)
{
    REQUIRE(parameters, InvalidValue);
    if (parameters->extra) {
        log_always("a kernel node's arguments in `extra` are not supported; pass them in kernelParams");
        return STATUS_NotSupported;
    }
    struct function *function;
    TRY(module_find_function(&function, parameters->func));
    dim3 grid = parameters->gridDim, block = parameters->blockDim;
    struct launch_config config = {.grid = {grid.x, grid.y, grid.z},
                                   .block = {block.x, block.y, block.z},
                                   .shared_bytes = parameters->sharedMemBytes};
    *work =
        (struct work){WORK_KERNEL, function->context, .kernel = {function, config, parameters->kernelParams}};
    return launch_check(function, &config, parameters->kernelParams);
}

static enum status describe_volume(struct work *work, const struct cudaMemcpy3DParms *parameters)
{
    caller.draft = work;
    return api_Memcpy3D(parameters);
}

static enum status describe_range(struct work *work, void *to, const void *from, size_t bytes,
                                  enum cudaMemcpyKind kind)
{
    caller.draft = work;
    return api_Memcpy(to, from, bytes, kind);
}

static enum status describe_to_symbol(struct work *work, const void *symbol, const void *from, size_t bytes,
                                      size_t offset, enum cudaMemcpyKind kind)
{
    caller.draft = work;
    return api_MemcpyToSymbol(symbol, from, bytes, offset, kind);
}

static enum status describe_from_symbol(struct work *work, void *to, const void *symbol, size_t bytes,
                                        size_t offset, enum cudaMemcpyKind kind)
{
    caller.draft = work;
    return api_MemcpyFromSymbol(to, symbol, bytes, offset, kind);
}

static enum status describe_fill(struct work *work, const struct cudaMemsetParams *parameters)
{
    REQUIRE(parameters, InvalidValue);
    unsigned element = parameters->elementSize;
    struct transfer fill = {
        .to = {parameters->dst, parameters->pitch, 0}, .height = parameters->height, .depth = 1};
    REQUIRE((element == 1 || element == 2 || element == 4) && (uintptr_t)parameters->dst % element == 0 &&
                !__builtin_mul_overflow(parameters->width, element, &fill.width),
            InvalidValue);
    REQUIRE(fill.height <= 1 || (parameters->pitch >= fill.width && parameters->pitch % element == 0),
            InvalidValue);
    transfer_set_pattern(&fill, parameters->value, element);
    return work_describe_transfer(work, fill, TRANSFER_FILL | TRANSFER_TO_DEVICE);
}

static enum status describe_host(struct work *work, const struct cudaHostNodeParams *parameters)
{
    REQUIRE(parameters && parameters->fn, InvalidValue);
    *work = (struct work){WORK_HOST, context_current(), .host = {parameters->fn, parameters->userData}};
    return STATUS_OK;
}

static enum status describe_record(struct work *work, cudaEvent_t event)
{
    struct event *found = (struct event *)event;
    REQUIRE(event_is_live(found), InvalidValue);
    *work = (struct work){WORK_RECORD, event_context(found), .event = found};
    return STATUS_OK;
}

static enum status describe_wait(struct work *work, cudaEvent_t event)
{
    TRY(describe_record(work, event));
    work->kind = WORK_WAIT;
    return STATUS_OK;
}

static enum status describe_child(struct work *work, const cudaGraph_t *child, bool is_moved)
{
    FIND_GRAPH(found, *child);
    REQUIRE(is_moved || !graph_has_buffers(found), NotSupported);
    *work = (struct work){WORK_CHILD, context_current(), .graphs = (struct graph **)child, .graph_count = 1};
    return STATUS_OK;
}

static enum status describe_conditional(struct work *work, const struct cudaConditionalNodeParams *parameters)
{
    static const unsigned most_bodies[] = {
        [CONDITIONAL_IF] = 2, [CONDITIONAL_WHILE] = 1, [CONDITIONAL_SWITCH] = 1 << 16};
    struct graph_buffer *word = condition_find((void *)(uintptr_t)parameters->handle);
    REQUIRE(word && !word->has_conditional && (unsigned)parameters->type < COUNT_OF(most_bodies),
            InvalidValue);
    REQUIRE(parameters->size > 0 && parameters->size <= most_bodies[parameters->type], InvalidValue);
    *work = (struct work){WORK_CONDITIONAL, word->device, .buffer = word,
                          .conditional = (enum conditional_kind)parameters->type,
                          .graph_count = parameters->size};
    return STATUS_OK;
}

static enum status describe_any(struct work *work, const struct cudaGraphNodeParams *parameters)
{
    REQUIRE(parameters, InvalidValue);
    switch (parameters->type) {
    case cudaGraphNodeTypeKernel: return describe_kernel(work, &parameters->kernel);
    case cudaGraphNodeTypeMemcpy: return describe_volume(work, &parameters->memcpy.copyParams);
    case cudaGraphNodeTypeMemset: return describe_fill(work, &parameters->memset);
    case cudaGraphNodeTypeHost: return describe_host(work, &parameters->host);
    case cudaGraphNodeTypeGraph: return describe_child(work, &parameters->graph.graph, false);
    case cudaGraphNodeTypeEmpty: *work = (struct work){.kind = WORK_EMPTY}; return STATUS_OK;
    case cudaGraphNodeTypeWaitEvent: return describe_wait(work, parameters->eventWait.event);
    case cudaGraphNodeTypeEventRecord: return describe_record(work, parameters->eventRecord.event);
    default: return STATUS_InvalidValue;
    }
}

static enum status check_place(struct place place)
{
    FIND_GRAPH(graph, place.graph);
    REQUIRE(place.node && graph_has_nodes(graph, NODES(place.dependencies), place.count), InvalidValue);
    return STATUS_OK;
}

/* The arguments with which the core's functions take a place. */
#define AT(place) \
    (struct node **)(place).node, (struct graph *)(place).graph, NODES((place).dependencies), (place).count

static enum status add(struct place place, const struct work *work)
{
    TRY(check_place(place));
    return graph_add(AT(place), work);
}

/* Cooperation is an attribute of a kernel's node, and so outlasts its parameters. */
static void keep_attributes(struct work *work, const struct node *node)
{
    if (work->kind == WORK_KERNEL && node->work.kind == WORK_KERNEL)
        work->kernel.config.is_cooperative = node->work.kernel.config.is_cooperative;
}

static enum status set(cudaGraphNode_t node, struct work *work)
{
    FIND_NODE(found, node);
    REQUIRE(found->work.kind == work->kind, InvalidValue);
    keep_attributes(work, found);
    return node_set(found, work);
}

static enum status replace(cudaGraphExec_t executable, cudaGraphNode_t node, struct work *work)
{
    FIND_EXECUTABLE(found, executable);
    FIND_NODE(original, node);
    keep_attributes(work, original);
    return executable_set(found, original, work);
}

#define SPREAD(...) __VA_ARGS__
#define FORM(name, head, action, describe, parameters, arguments) \
    enum status api_##name(SPREAD head, SPREAD parameters)        \
    {                                                             \
        struct work work;                                         \
        TRY(describe(&work, SPREAD arguments));                   \
        return action;                                            \
    }
#define FORMS(adding, setting, replacing, ...)                                                            \
    FORM(adding,                                                                                          \
         (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *dependencies, size_t count),  \
         add((struct place){node, graph, dependencies, count}, &work), __VA_ARGS__)                       \
    FORM(setting, (cudaGraphNode_t node), set(node, &work), __VA_ARGS__)                                  \
    FORM(replacing, (cudaGraphExec_t executable, cudaGraphNode_t node), replace(executable, node, &work), \
         __VA_ARGS__)

FORMS(GraphAddKernelNode, GraphKernelNodeSetParams, GraphExecKernelNodeSetParams, describe_kernel,
      (const struct cudaKernelNodeParams *parameters), (parameters))
FORMS(GraphAddMemcpyNode, GraphMemcpyNodeSetParams, GraphExecMemcpyNodeSetParams, describe_volume,
      (const struct cudaMemcpy3DParms *parameters), (parameters))
FORMS(GraphAddMemcpyNode1D, GraphMemcpyNodeSetParams1D, GraphExecMemcpyNodeSetParams1D, describe_range,
      (void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind), (to, from, bytes, kind))
FORMS(GraphAddMemcpyNodeToSymbol, GraphMemcpyNodeSetParamsToSymbol, GraphExecMemcpyNodeSetParamsToSymbol,
      describe_to_symbol,
      (const void *symbol, const void *from, size_t bytes, size_t offset, enum cudaMemcpyKind kind),
      (symbol, from, bytes, offset, kind))
FORMS(GraphAddMemcpyNodeFromSymbol, GraphMemcpyNodeSetParamsFromSymbol,
      GraphExecMemcpyNodeSetParamsFromSymbol, describe_from_symbol,
      (void *to, const void *symbol, size_t bytes, size_t offset, enum cudaMemcpyKind kind),
      (to, symbol, bytes, offset, kind))
FORMS(GraphAddMemsetNode, GraphMemsetNodeSetParams, GraphExecMemsetNodeSetParams, describe_fill,
      (const struct cudaMemsetParams *parameters), (parameters))
FORMS(GraphAddHostNode, GraphHostNodeSetParams, GraphExecHostNodeSetParams, describe_host,
      (const struct cudaHostNodeParams *parameters), (parameters))
FORMS(GraphAddEventRecordNode, GraphEventRecordNodeSetEvent, GraphExecEventRecordNodeSetEvent,
      describe_record, (cudaEvent_t event), (event))
FORMS(GraphAddEventWaitNode, GraphEventWaitNodeSetEvent, GraphExecEventWaitNodeSetEvent, describe_wait,
      (cudaEvent_t event), (event))

enum status api_GraphAddEmptyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                  const cudaGraphNode_t *dependencies, size_t count)
{
    return add((struct place){node, graph, dependencies, count}, &(struct work){.kind = WORK_EMPTY});
}

enum status api_GraphAddChildGraphNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                       const cudaGraphNode_t *dependencies, size_t count, cudaGraph_t child)
{
    REQUIRE(child != graph, InvalidValue);
    struct work work;
    TRY(describe_child(&work, &child, false));
    return add((struct place){node, graph, dependencies, count}, &work);
}

enum status api_GraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 cudaGraph_t child)
{
    struct work work;
    TRY(describe_child(&work, &child, false));
    return replace(executable, node, &work);
}

/* A block is a plain allocation, so other devices reach it as peers. */
static enum status admit_guests(int owner, const struct cudaMemAccessDesc *list, size_t count)
{
    REQUIRE(list || count == 0, InvalidValue);
    for (size_t i = 0; i < count; i++) {
        TRY(api_check_device(list[i].location.id));
        IN_CONTEXT(context_on(list[i].location.id));
        if (list[i].flags && !peers_reach(context_current(), owner))
            TRY(peers_link(owner, true));
    }
    return STATUS_OK;
}

enum status api_GraphAddMemAllocNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                     const cudaGraphNode_t *dependencies, size_t count,
                                     struct cudaMemAllocNodeParams *parameters)
{
    struct place place = {node, graph, dependencies, count};
    TRY(check_place(place));
    REQUIRE(parameters && parameters->bytesize > 0, InvalidValue);
    const struct cudaMemPoolProps *pool = &parameters->poolProps;
    REQUIRE(pool->allocType == cudaMemAllocationTypePinned && !pool->handleTypes &&
                pool->location.type == cudaMemLocationTypeDevice,
            InvalidValue);
    TRY(api_check_device(pool->location.id));
    TRY(admit_guests(pool->location.id, parameters->accessDescs, parameters->accessDescCount));
    ON_DEVICE(pool->location.id);
    TRY(graph_add_allocation(AT(place), parameters->bytesize));
    parameters->dptr = ((struct node *)*node)->work.buffer->start;
    return STATUS_OK;
}

enum status api_GraphAddMemFreeNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                    const cudaGraphNode_t *dependencies, size_t count, void *pointer)
{
    struct place place = {node, graph, dependencies, count};
    TRY(check_place(place));
    return graph_add_free(AT(place), pointer);
}

static enum status add_conditional(struct place place, struct cudaConditionalNodeParams *parameters)
{
    struct work work;
    TRY(describe_conditional(&work, parameters));
    TRY(add(place, &work));
    work.buffer->has_conditional = true;
    parameters->phGraph_out = (cudaGraph_t *)((struct node *)*place.node)->work.graphs;
    return STATUS_OK;
}

/* The node gets a clone as ever, and then the graph itself in its place. */
static enum status add_moved_child(struct place place, cudaGraph_t child)
{
    struct work work;
    TRY(describe_child(&work, &child, true));
    struct graph *moved = (struct graph *)child;
    REQUIRE(child != place.graph && !moved->is_embedded, InvalidValue);
    TRY(add(place, &work));
    struct graph **own = ((struct node *)*place.node)->work.graphs;
    graph_destroy(*own, NULL);
    *own = moved;
    moved->is_embedded = true;
    moved->owner = (struct node *)*place.node;
    return STATUS_OK;
}

enum status api_GraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *dependencies,
                             const cudaGraphEdgeData *edges, size_t count,
                             struct cudaGraphNodeParams *parameters)
{
    (void)edges;
    REQUIRE(parameters, InvalidValue);
    struct place place = {node, graph, dependencies, count};
    if (parameters->type == cudaGraphNodeTypeMemAlloc)
        return api_GraphAddMemAllocNode(node, graph, dependencies, count, &parameters->alloc);
    if (parameters->type == cudaGraphNodeTypeMemFree)
        return api_GraphAddMemFreeNode(node, graph, dependencies, count, parameters->free.dptr);
    if (parameters->type == cudaGraphNodeTypeConditional)
        return add_conditional(place, &parameters->conditional);
    if (parameters->type == cudaGraphNodeTypeGraph && parameters->graph.ownership)
        return add_moved_child(place, parameters->graph.graph);
    struct work work;
    TRY(describe_any(&work, parameters));
    return add(place, &work);
}

enum status api_GraphNodeSetParams(cudaGraphNode_t node, struct cudaGraphNodeParams *parameters)
{
    struct work work;
    TRY(describe_any(&work, parameters));
    return set(node, &work);
}

enum status api_GraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                       struct cudaGraphNodeParams *parameters)
{
    struct work work;
    TRY(describe_any(&work, parameters));
    return replace(executable, node, &work);
}
