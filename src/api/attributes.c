/* The attributes of launches, streams and kernel nodes. Apart from cooperation they change no result. */
#include "api/graphs.h"

#include "common/log.h"
#include "runtime/launch.h"

/* Where a tuning keeps an attribute. Each has the layout of its member of the vendors' union. */
struct field {
    size_t offset, bytes;
};

#define FIELD(member) {offsetof(struct tuning, member), sizeof((struct tuning){0}.member)}

static const struct field fields[] = {
    [cudaLaunchAttributeAccessPolicyWindow] = FIELD(window),
    [cudaLaunchAttributeSynchronizationPolicy] = FIELD(policy),
    [cudaLaunchAttributePriority] = FIELD(priority),
    [cudaLaunchAttributeMemSyncDomainMap] = FIELD(domain_map),
    [cudaLaunchAttributeMemSyncDomain] = FIELD(domain),
    [cudaLaunchAttributePreferredSharedMemoryCarveout] = FIELD(carveout),
};

static bool is_kept(cudaLaunchAttributeID attribute)
{
    return (unsigned)attribute < COUNT_OF(fields) && fields[attribute].bytes > 0;
}

static enum status get(const struct tuning *tuning, cudaLaunchAttributeID attribute,
                       cudaLaunchAttributeValue *value)
{
    REQUIRE(value && is_kept(attribute), InvalidValue);
    memcpy(value, (const char *)tuning + fields[attribute].offset, fields[attribute].bytes);
    return STATUS_OK;
}

static enum status set(struct tuning *tuning, cudaLaunchAttributeID attribute,
                       const cudaLaunchAttributeValue *value)
{
    REQUIRE(value && is_kept(attribute), InvalidValue);
    memcpy((char *)tuning + fields[attribute].offset, value, fields[attribute].bytes);
    return STATUS_OK;
}

enum status api_StreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   cudaStreamAttrValue *value)
{
    struct stream *found;
    TRY(api_find_stream(&found, stream));
    return get(&found->tuning, attribute, value);
}

enum status api_StreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue *value)
{
    struct stream *found;
    TRY(api_find_stream(&found, stream));
    struct tuning tuning = found->tuning;
    TRY(set(&tuning, attribute, value));
    REQUIRE(attribute != cudaLaunchAttributeSynchronizationPolicy ||
                (tuning.policy >= cudaSyncPolicyAuto && tuning.policy <= cudaSyncPolicyBlockingSync),
            InvalidValue);
    return stream_tune(found, tuning);
}

enum status api_StreamCopyAttributes(cudaStream_t to, cudaStream_t from)
{
    struct stream *target, *source;
    TRY(api_find_stream(&target, to));
    TRY(api_find_stream(&source, from));
    return stream_tune(target, source->tuning);
}

/* Declares a variable for a kernel's node. */
#define FIND_KERNEL(name, handle) \
    FIND_NODE(name, handle);      \
    REQUIRE((name)->work.kind == WORK_KERNEL, InvalidValue)

enum status api_GraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                            cudaKernelNodeAttrValue *value)
{
    FIND_KERNEL(found, node);
    if (attribute != cudaLaunchAttributeCooperative || !value)
        return get(&found->tuning, attribute, value);
    value->cooperative = found->work.kernel.config.is_cooperative;
    return STATUS_OK;
}

enum status api_GraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                            const cudaKernelNodeAttrValue *value)
{
    FIND_KERNEL(found, node);
    if (attribute != cudaLaunchAttributeCooperative || !value)
        return set(&found->tuning, attribute, value);
    struct launch_config config = found->work.kernel.config;
    config.is_cooperative = value->cooperative;
    TRY(launch_check(found->work.kernel.function, &config, found->work.kernel.arguments));
    found->work.kernel.config = config;
    return STATUS_OK;
}

enum status api_GraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from)
{
    FIND_KERNEL(target, to);
    FIND_KERNEL(source, from);
    target->tuning = source->tuning;
    target->work.kernel.config.is_cooperative = source->work.kernel.config.is_cooperative;
    return STATUS_OK;
}

static bool is_for_launch(cudaLaunchAttributeID attribute)
{
    if ((unsigned)attribute > cudaLaunchAttributePreferredSharedMemoryCarveout)
        return attribute == cudaLaunchAttributeNvlinkUtilCentricScheduling;
    return attribute != cudaLaunchAttributeSynchronizationPolicy;
}

static enum status check_for_launch(const cudaLaunchAttribute *attribute)
{
    const cudaLaunchAttributeValue *value = &attribute->val;
    if (attribute->id == cudaLaunchAttributeClusterDimension &&
        (value->clusterDim.x | value->clusterDim.y | value->clusterDim.z) > 1) {
        log_always("clusters of blocks are not supported");
        return STATUS_InvalidClusterSize;
    }
    if (attribute->id == cudaLaunchAttributeDeviceUpdatableKernelNode &&
        value->deviceUpdatableKernelNode.deviceUpdatable) {
        log_always("nodes that kernels update are not supported");
        return STATUS_NotSupported;
    }
    if (is_for_launch(attribute->id))
        return STATUS_OK;
    log_always("%s: a launch has no attribute number %d", caller.spelling, (int)attribute->id);
    return STATUS_InvalidValue;
}

/* What may happen once a kernel has started, or says so, happens when it has ended. */
enum status api_LaunchKernelExC(const cudaLaunchConfig_t *launch, const void *function, void **arguments)
{
    REQUIRE(launch && (launch->attrs || launch->numAttrs == 0), InvalidValue);
    bool is_cooperative = false;
    for (unsigned i = 0; i < launch->numAttrs; i++) {
        TRY(check_for_launch(&launch->attrs[i]));
        if (launch->attrs[i].id == cudaLaunchAttributeCooperative)
            is_cooperative = launch->attrs[i].val.cooperative;
    }
    TRY((is_cooperative ? api_LaunchCooperativeKernel : api_LaunchKernel)(
        function, launch->gridDim, launch->blockDim, arguments, launch->dynamicSmemBytes, launch->stream));
    for (unsigned i = 0; i < launch->numAttrs; i++) {
        const cudaLaunchAttribute *attribute = &launch->attrs[i];
        if (attribute->id == cudaLaunchAttributeProgrammaticEvent)
            TRY(api_EventRecord(attribute->val.programmaticEvent.event, launch->stream));
        else if (attribute->id == cudaLaunchAttributeLaunchCompletionEvent)
            TRY(api_EventRecord(attribute->val.launchCompletionEvent.event, launch->stream));
    }
    return STATUS_OK;
}
