/* The nodes of graphs. Their parameters have the runtime API's layouts, but for copies, and for the contexts
 * that some name at their ends. */
#include "api/driver/driver.h"

#include "api/graphs.h"
#include "common/log.h"

_Static_assert(sizeof(CUgraphNodeParams) == sizeof(struct cudaGraphNodeParams), "one is copied to the other");

CUgraphNodeParams *nodes_widen(CUgraphNodeParams *any, size_t offset, const void *own, size_t bytes)
{
    if (!own)
        return NULL;
    memcpy((char *)any + offset, own, bytes);
    return any;
}

/* Makes the context current to the end of the block, unless it is null. */
#define IN_NAMED(context)                                                      \
    REQUIRE(!(context) || contexts_number(context) >= 0, DeviceUninitialized); \
    IN_CONTEXT((context) ? contexts_number(context) : context_current())

static CUcontext context_of(const CUgraphNodeParams *parameters)
{
    switch (parameters->type) {
    case CU_GRAPH_NODE_TYPE_KERNEL: return parameters->kernel.func ? NULL : parameters->kernel.ctx;
    case CU_GRAPH_NODE_TYPE_MEMCPY: return parameters->memcpy.copyCtx;
    case CU_GRAPH_NODE_TYPE_MEMSET: return parameters->memset.ctx;
    case CU_GRAPH_NODE_TYPE_CONDITIONAL: return parameters->conditional.ctx;
    default: return NULL;
    }
}

static enum status translate_kernel(struct cudaKernelNodeParams *same, void ***unpacked,
                                    const CUDA_KERNEL_NODE_PARAMS *kernel)
{
    same->func = kernel->func ? (void *)kernel->func : (void *)kernel->kern;
    REQUIRE(same->func && !(kernel->kernelParams && kernel->extra), InvalidValue);
    if (!kernel->extra)
        return STATUS_OK;
    TRY(functions_unpack(unpacked, same->func, kernel->extra));
    same->kernelParams = *unpacked;
    same->extra = NULL;
    return STATUS_OK;
}

static enum status translate(struct cudaGraphNodeParams *same, void ***unpacked,
                             const CUgraphNodeParams *parameters)
{
    memcpy(same, parameters, sizeof *same);
    switch (parameters->type) {
    case CU_GRAPH_NODE_TYPE_KERNEL: return translate_kernel(&same->kernel, unpacked, &parameters->kernel);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
        return copies_translate(&same->memcpy.copyParams, &parameters->memcpy.copyParams);
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL:
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT:
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
        log_always("%s: nodes for external semaphores, or for values in memory, are not supported",
                   caller.spelling);
        return STATUS_NotSupported;
    default: return STATUS_OK;
    }
}

/* Declares `same`, and goes on in the context that the parameters name. */
#define TRANSLATE(parameters)          \
    REQUIRE(parameters, InvalidValue); \
    IN_NAMED(context_of(parameters));  \
    struct cudaGraphNodeParams same;   \
    AUTO_FREE void **unpacked = NULL;  \
    TRY(translate(&same, &unpacked, parameters))

enum status nodes_add(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies, size_t count,
                      CUgraphNodeParams *parameters)
{
    TRANSLATE(parameters);
    TRY(api_GraphAddNode(node, graph, dependencies, NULL, count, &same));
    if (parameters->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
        parameters->alloc.dptr = (uintptr_t)same.alloc.dptr;
    if (parameters->type == CU_GRAPH_NODE_TYPE_CONDITIONAL)
        parameters->conditional.phGraph_out = same.conditional.phGraph_out;
    return STATUS_OK;
}

enum status nodes_set(CUgraphNode node, const CUgraphNodeParams *parameters)
{
    TRANSLATE(parameters);
    return api_GraphNodeSetParams(node, &same);
}

enum status nodes_replace(CUgraphExec executable, CUgraphNode node, const CUgraphNodeParams *parameters)
{
    TRANSLATE(parameters);
    return api_GraphExecNodeSetParams(executable, node, &same);
}

enum status nodes_kernel(CUgraphNode node, void *parameters, size_t bytes)
{
    struct cudaKernelNodeParams same;
    REQUIRE(parameters, InvalidValue);
    TRY(api_GraphKernelNodeGetParams(node, &same));
    CUDA_KERNEL_NODE_PARAMS all = {.kern = module_has_kernel(same.func) ? same.func : NULL,
                                   .ctx = contexts_handle(((struct node *)node)->work.context)};
    memcpy(parameters, memcpy(&all, &same, sizeof same), bytes);
    return STATUS_OK;
}

static CUmemorytype type_of(const void *address)
{
    struct cudaPointerAttributes about;
    api_PointerGetAttributes(&about, address);
    return about.type <= cudaMemoryTypeHost ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
}

/* Positions come back as part of the addresses. */
enum status nodes_copy(CUgraphNode node, CUDA_MEMCPY3D *copy)
{
    struct cudaMemcpy3DParms same;
    TRY(api_GraphMemcpyNodeGetParams(node, &same));
#define END(end)                                                                    \
    .end##MemoryType = type_of(same.end##Ptr.ptr), .end##Host = same.end##Ptr.ptr,  \
    .end##Device = (uintptr_t)same.end##Ptr.ptr, .end##Pitch = same.end##Ptr.pitch, \
    .end##Height = same.end##Ptr.ysize
    RETURN_THROUGH(copy, ((CUDA_MEMCPY3D){END(src), END(dst), .WidthInBytes = same.extent.width,
                                          .Height = same.extent.height, .Depth = same.extent.depth}));
}

enum status nodes_condition(CUgraphConditionalHandle *handle, CUgraph graph, CUcontext context,
                            unsigned initial, unsigned flags)
{
    IN_NAMED(context);
    return api_GraphConditionalHandleCreate((cudaGraphConditionalHandle *)handle, graph, initial, flags);
}
