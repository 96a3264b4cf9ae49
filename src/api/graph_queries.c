/* Reading a node's parameters back. */
#include "api/graphs.h"

#include "runtime/graph_memory.h"
#include "runtime/transfer.h"

/* Declares `work`, that of a node of this kind. */
#define FIND_WORK(node, wanted)             \
    FIND_NODE(found, node);                 \
    const struct work *work = &found->work; \
    REQUIRE(work->kind == (wanted), InvalidValue)

enum status api_GraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *type)
{
    FIND_NODE(found, node);
    enum work_kind kind = found->work.kind;
    RETURN_THROUGH(type, (enum cudaGraphNodeType)(kind >= WORK_ROUTINE ? WORK_KERNEL : kind));
}

enum status api_GraphKernelNodeGetParams(cudaGraphNode_t node, struct cudaKernelNodeParams *parameters)
{
    /* As in CUDA, a library's kernel is not one that the program knows. */
    REQUIRE(!node_is_live(node) || ((struct node *)node)->work.kind < WORK_ROUTINE, InvalidDeviceFunction);
    FIND_WORK(node, WORK_KERNEL);
    const uint32_t *grid = work->kernel.config.grid, *block = work->kernel.config.block;
    RETURN_THROUGH(parameters, ((struct cudaKernelNodeParams){(void *)work->kernel.function->stub,
                                                              {grid[0], grid[1], grid[2]},
                                                              {block[0], block[1], block[2]},
                                                              work->kernel.config.shared_bytes,
                                                              work->kernel.arguments,
                                                              NULL}));
}

static struct cudaPitchedPtr pointer_of(const struct transfer *transfer, const struct box *box)
{
    size_t rows = box->slice_pitch ? box->slice_pitch / box->row_pitch : transfer->height;
    return (struct cudaPitchedPtr){box->start, box->row_pitch, transfer->width, rows};
}

static enum cudaMemcpyKind direction_of(unsigned flags)
{
    if (flags & TRANSFER_FROM_HOST)
        return flags & TRANSFER_TO_HOST ? cudaMemcpyHostToHost : cudaMemcpyHostToDevice;
    if (flags & TRANSFER_FROM_DEVICE)
        return flags & TRANSFER_TO_HOST ? cudaMemcpyDeviceToHost : cudaMemcpyDeviceToDevice;
    return cudaMemcpyDefault;
}

/* Positions come back as part of the pointers. */
enum status api_GraphMemcpyNodeGetParams(cudaGraphNode_t node, struct cudaMemcpy3DParms *parameters)
{
    FIND_WORK(node, WORK_COPY);
    const struct transfer *copy = &work->transfer;
    RETURN_THROUGH(parameters, ((struct cudaMemcpy3DParms){.srcPtr = pointer_of(copy, &copy->from),
                                                           .dstPtr = pointer_of(copy, &copy->to),
                                                           .extent = {copy->width, copy->height, copy->depth},
                                                           .kind = direction_of(work->transfer_flags)}));
}

enum status api_GraphMemsetNodeGetParams(cudaGraphNode_t node, struct cudaMemsetParams *parameters)
{
    FIND_WORK(node, WORK_FILL);
    const struct transfer *fill = &work->transfer;
    unsigned element = MAX(fill->pattern_bytes, 1), value = element > 1 ? fill->pattern : fill->value;
    RETURN_THROUGH(parameters, ((struct cudaMemsetParams){fill->to.start, fill->to.row_pitch, value, element,
                                                          fill->width / element, fill->height}));
}

enum status api_GraphHostNodeGetParams(cudaGraphNode_t node, struct cudaHostNodeParams *parameters)
{
    FIND_WORK(node, WORK_HOST);
    RETURN_THROUGH(parameters, ((struct cudaHostNodeParams){work->host.function, work->host.data}));
}

enum status api_GraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t *graph)
{
    FIND_WORK(node, WORK_CHILD);
    RETURN_THROUGH(graph, (cudaGraph_t)work->graphs[0]);
}

enum status api_GraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event)
{
    FIND_WORK(node, WORK_RECORD);
    RETURN_THROUGH(event, (cudaEvent_t)work->event);
}

enum status api_GraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t *event)
{
    FIND_WORK(node, WORK_WAIT);
    RETURN_THROUGH(event, (cudaEvent_t)work->event);
}

enum status api_GraphMemAllocNodeGetParams(cudaGraphNode_t node, struct cudaMemAllocNodeParams *parameters)
{
    FIND_WORK(node, WORK_ALLOCATE);
    struct cudaMemPoolProps pool = {.allocType = cudaMemAllocationTypePinned,
                                    .location = {cudaMemLocationTypeDevice, context_device(work->context)}};
    RETURN_THROUGH(parameters, ((struct cudaMemAllocNodeParams){
                                   .poolProps = pool, .bytesize = work->bytes, .dptr = work->buffer->start}));
}

enum status api_GraphMemFreeNodeGetParams(cudaGraphNode_t node, void *pointer)
{
    FIND_WORK(node, WORK_FREE);
    RETURN_THROUGH((void **)pointer, work->buffer->start);
}
