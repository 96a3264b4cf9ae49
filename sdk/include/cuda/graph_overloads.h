/* The C++ face of graphs and of launches with attributes. A part of cuda_runtime.h. */
#ifndef __CUDA_GRAPH_OVERLOADS_H__
#define __CUDA_GRAPH_OVERLOADS_H__

#include "cuda_runtime_api.h"

extern "C++" {

template <class... Parameters> struct __heddle_launcher {
    cudaError_t (*launch)(const cudaLaunchConfig_t *, const void *, void **);
    cudaError_t operator()(const cudaLaunchConfig_t *configuration, const void *function,
                           Parameters... values) const
    {
        void *arguments[] = {(void *)__builtin_addressof(values)..., 0};
        return launch(configuration, function, arguments);
    }
};

template <class... Parameters, class... Arguments>
static inline cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *configuration,
                                             void (*function)(Parameters...), Arguments &&...arguments)
{
    return __heddle_launcher<Parameters...>{::cudaLaunchKernelExC}(configuration, (const void *)function,
                                                                   static_cast<Arguments &&>(arguments)...);
}

template <class T>
inline cudaError_t cudaUserObjectCreate(cudaUserObject_t *object, T *data, unsigned count, unsigned flags)
{
    return ::cudaUserObjectCreate(
        object, data, [](void *doomed) { delete static_cast<T *>(doomed); }, count, flags);
}

/* Symbols */

template <class T>
inline cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t *node, cudaGraph_t graph,
                                                  const cudaGraphNode_t *dependencies, size_t count,
                                                  const T &symbol, const void *from, size_t bytes,
                                                  size_t offset, enum cudaMemcpyKind kind)
{
    return ::cudaGraphAddMemcpyNodeToSymbol(node, graph, dependencies, count, (const void *)&symbol, from,
                                            bytes, offset, kind);
}

template <class T>
inline cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const T &symbol,
                                                        const void *from, size_t bytes, size_t offset,
                                                        enum cudaMemcpyKind kind)
{
    return ::cudaGraphMemcpyNodeSetParamsToSymbol(node, (const void *)&symbol, from, bytes, offset, kind);
}

template <class T>
inline cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                            const T &symbol, const void *from, size_t bytes,
                                                            size_t offset, enum cudaMemcpyKind kind)
{
    return ::cudaGraphExecMemcpyNodeSetParamsToSymbol(executable, node, (const void *)&symbol, from, bytes,
                                                      offset, kind);
}

template <class T>
inline cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t *node, cudaGraph_t graph,
                                                    const cudaGraphNode_t *dependencies, size_t count,
                                                    void *to, const T &symbol, size_t bytes, size_t offset,
                                                    enum cudaMemcpyKind kind)
{
    return ::cudaGraphAddMemcpyNodeFromSymbol(node, graph, dependencies, count, to, (const void *)&symbol,
                                              bytes, offset, kind);
}

template <class T>
inline cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void *to, const T &symbol,
                                                          size_t bytes, size_t offset,
                                                          enum cudaMemcpyKind kind)
{
    return ::cudaGraphMemcpyNodeSetParamsFromSymbol(node, to, (const void *)&symbol, bytes, offset, kind);
}

template <class T>
inline cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable,
                                                              cudaGraphNode_t node, void *to, const T &symbol,
                                                              size_t bytes, size_t offset,
                                                              enum cudaMemcpyKind kind)
{
    return ::cudaGraphExecMemcpyNodeSetParamsFromSymbol(executable, node, to, (const void *)&symbol, bytes,
                                                        offset, kind);
}

/* The forms of earlier releases. They are templates so that today's form wins where both would fit. */

template <class = void>
inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                        cudaGraphNode_t *culprit, char *log, size_t log_bytes)
{
    if (culprit)
        *culprit = 0;
    if (log && log_bytes > 0)
        *log = 0;
    return ::cudaGraphInstantiateWithFlags(executable, graph, 0);
}

template <class = void>
inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                       cudaGraphNode_t *culprit, cudaGraphExecUpdateResult *result)
{
    cudaGraphExecUpdateResultInfo outcome = {cudaGraphExecUpdateError, 0, 0};
    cudaError_t status = ::cudaGraphExecUpdate(executable, graph, &outcome);
    if (culprit)
        *culprit = outcome.errorNode;
    if (result)
        *result = outcome.result;
    return status;
}

template <class = void>
inline cudaError_t cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                    const cudaGraphNode_t *dependencies, size_t count,
                                    cudaGraphNodeParams *parameters)
{
    return ::cudaGraphAddNode(node, graph, dependencies, nullptr, count, parameters);
}

template <class = void>
inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                            const cudaGraphNode_t *to, size_t count)
{
    return ::cudaGraphAddDependencies(graph, from, to, nullptr, count);
}

template <class = void>
inline cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                               const cudaGraphNode_t *to, size_t count)
{
    return ::cudaGraphRemoveDependencies(graph, from, to, nullptr, count);
}

template <class = void>
inline cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                                     size_t *count)
{
    return ::cudaGraphGetEdges(graph, from, to, nullptr, count);
}

template <class = void>
inline cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count)
{
    return ::cudaGraphNodeGetDependencies(node, nodes, nullptr, count);
}

template <class = void>
inline cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count)
{
    return ::cudaGraphNodeGetDependentNodes(node, nodes, nullptr, count);
}

template <class = void>
static inline cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *status,
                                                   unsigned long long *id, cudaGraph_t *graph,
                                                   const cudaGraphNode_t **dependencies, size_t *count)
{
    return ::cudaStreamGetCaptureInfo(stream, status, id, graph, dependencies, nullptr, count);
}

template <class = void>
static inline cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream,
                                                              cudaGraphNode_t *dependencies, size_t count,
                                                              unsigned flags = 0)
{
    return ::cudaStreamUpdateCaptureDependencies(stream, dependencies, nullptr, count, flags);
}

#define cudaStreamGetCaptureInfo_v2 cudaStreamGetCaptureInfo

#ifdef __HEDDLE__
/* A handle is the address of the word that decides its node. */
__device__ inline void cudaGraphSetConditional(cudaGraphConditionalHandle handle, unsigned value)
{
    *(volatile unsigned *)handle = value;
}

/* A kernel never starts before the one that it depends on has ended, so these have nothing to do. */
__device__ inline void cudaGridDependencySynchronize()
{
}
__device__ inline void cudaTriggerProgrammaticLaunchCompletion()
{
}
#endif
}

#endif
