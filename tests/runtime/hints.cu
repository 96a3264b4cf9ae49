// Advice can be read back, copies and prefetches come in batches, and pools have bounds.
// RUN: %nvcc %s -o %t && %t
#include "Inputs/check.h"

enum { SIZE = 1 << 16, PART = 8192 };

__global__ void mixed(char, double)
{
}

static int ask(cudaMemRangeAttribute attribute, const void *memory, size_t bytes)
{
    int value = 77;
    OK(cudaMemRangeGetAttribute(&value, sizeof value, attribute, memory, bytes));
    return value;
}

static void check_advice(char *managed)
{
    cudaMemLocation device = {cudaMemLocationTypeDevice, 0}, host = {cudaMemLocationTypeHost, 0};
    EQUAL(ask(cudaMemRangeAttributePreferredLocation, managed, PART), cudaInvalidDeviceId);
    OK(cudaMemAdvise(managed, PART, cudaMemAdviseSetReadMostly, device));
    OK(cudaMemAdvise(managed, PART, cudaMemAdviseSetPreferredLocation, host));
    OK(cudaMemAdvise(managed, PART, cudaMemAdviseSetAccessedBy, device));
    OK(cudaMemAdvise(managed, PART, cudaMemAdviseSetAccessedBy, host));
    OK(cudaMemPrefetchAsync(managed, PART, device, 0));
    EQUAL(ask(cudaMemRangeAttributeReadMostly, managed + 100, 1), 1);
    EQUAL(ask(cudaMemRangeAttributeReadMostly, managed, SIZE), 0);
    EQUAL(ask(cudaMemRangeAttributePreferredLocation, managed, PART), cudaCpuDeviceId);
    EQUAL(ask(cudaMemRangeAttributePreferredLocationType, managed, PART), cudaMemLocationTypeHost);
    EQUAL(ask(cudaMemRangeAttributeLastPrefetchLocation, managed, PART), 0);
    int users[3];
    OK(cudaMemRangeGetAttribute(users, sizeof users, cudaMemRangeAttributeAccessedBy, managed, PART));
    HOLDS(users[0] == 0 && users[1] == cudaCpuDeviceId && users[2] == cudaInvalidDeviceId);
    OK(cudaMemAdvise(managed, PART, cudaMemAdviseUnsetAccessedBy, device));
    EQUAL(ask(cudaMemRangeAttributeAccessedBy, managed, PART), cudaCpuDeviceId);
    FAILS(cudaMemRangeGetAttribute(users, 8, cudaMemRangeAttributeReadMostly, managed, 4), InvalidValue);
    FAILS(cudaMemRangeGetAttribute(users, 4, cudaMemRangeAttributeReadMostly, users, 4), InvalidValue);
}

static void check_batch(char *managed, cudaStream_t stream)
{
    void *to[] = {managed, managed + 8};
    const void *from[] = {"warp", "weft"};
    size_t bytes[] = {4, 2}, firsts[] = {0, 1};
    cudaMemcpyAttributes attributes[] = {{cudaMemcpySrcAccessOrderStream}, {cudaMemcpySrcAccessOrderAny}};
    OK(cudaMemsetAsync(managed, 0, 16, stream));
    OK(cudaMemcpyBatchAsync(to, from, bytes, 2, attributes, firsts, 2, stream));
    OK(cudaStreamSynchronize(stream));
    HOLDS(strcmp(managed, "warp") == 0 && strcmp(managed + 8, "we") == 0);
    FAILS(cudaMemcpyBatchAsync(to, from, bytes, 2, attributes, firsts, 2, 0), InvalidValue);
    FAILS(cudaMemcpyBatchAsync(to, from, bytes, 0, attributes, firsts, 1, stream), InvalidValue);
}

static void check_prefetch_batch(char *managed, cudaStream_t stream)
{
    char *parts[] = {managed + PART, managed + 2 * PART, managed + 3 * PART};
    size_t bytes[] = {PART, PART, PART}, firsts[] = {0, 2};
    cudaMemLocation places[] = {{cudaMemLocationTypeDevice, 0}, {cudaMemLocationTypeHost, 0}};
    auto last_place = [&](int i) { return ask(cudaMemRangeAttributeLastPrefetchLocation, parts[i], PART); };

    size_t late[] = {1, 2}, repeated[] = {0, 0}, beyond[] = {0, 3}, too_long[] = {PART, PART, SIZE};
    cudaMemLocation absent[] = {places[0], {cudaMemLocationTypeDevice, 99}};
    FAILS(cudaMemPrefetchBatchAsync(parts, bytes, 3, places, late, 2, 0, stream), InvalidValue);
    FAILS(cudaMemPrefetchBatchAsync(parts, bytes, 3, places, repeated, 2, 0, stream), InvalidValue);
    FAILS(cudaMemPrefetchBatchAsync(parts, bytes, 3, places, beyond, 2, 0, stream), InvalidValue);
    FAILS(cudaMemPrefetchBatchAsync(parts, too_long, 3, places, firsts, 2, 0, stream), InvalidValue);
    FAILS(cudaMemPrefetchBatchAsync(parts, bytes, 3, absent, firsts, 2, 0, stream), InvalidDevice);
    FAILS(cudaMemPrefetchBatchAsync(parts, bytes, 0, places, firsts, 1, 0, stream), InvalidValue);
    FAILS(cudaMemPrefetchBatchAsync(parts, bytes, 3, places, firsts, 0, 0, stream), InvalidValue);
    FAILS(cudaMemPrefetchBatchAsync(parts, nullptr, 3, places, firsts, 2, 0, stream), InvalidValue);
    FAILS(cudaMemPrefetchBatchAsync(parts, bytes, 3, places, firsts, 2, 1ULL << 32, stream), InvalidValue);
    FAILS(cudaMemPrefetchBatchAsync(parts, bytes, 3, places, firsts, 2, 0, 0), InvalidValue);
    cudaGraph_t graph;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    FAILS(cudaMemPrefetchBatchAsync(parts, bytes, 3, places[0], 0, stream), StreamCaptureUnsupported);
    FAILS(cudaStreamEndCapture(stream, &graph), StreamCaptureInvalidated);
    EQUAL(last_place(0), cudaInvalidDeviceId);

    OK(cudaMemPrefetchBatchAsync((void **)parts, bytes, 3, places, firsts, 2, 0, stream));
    HOLDS(last_place(0) == 0 && last_place(1) == 0 && last_place(2) == cudaCpuDeviceId);
    OK(cudaMemPrefetchBatchAsync(parts, bytes, 2, places[1], 0, stream));
    HOLDS(last_place(0) == cudaCpuDeviceId && last_place(1) == cudaCpuDeviceId);
}

int main()
{
    char *managed, *pooled;
    cudaStream_t stream;
    OK(cudaStreamCreate(&stream));
    for (int i = 0; i < 2; i++) {
        OK(cudaMallocManaged(&managed, SIZE));
        check_advice(managed);
        check_batch(managed, stream);
        check_prefetch_batch(managed, stream);
        OK(cudaFree(managed));
    }
    cudaMemPool_t pool;
    cudaMemPoolProps properties = {
        cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, 0}};
    properties.maxSize = 64 << 20;
    OK(cudaMemPoolCreate(&pool, &properties));
    OK(cudaMallocFromPoolAsync(&pooled, 32 << 20, pool, stream));
    FAILS(cudaMallocFromPoolAsync(&pooled, 128 << 20, pool, stream), MemoryAllocation);
    cudaMemPool_t current = nullptr;
    OK(cudaMemSetMemPool(&properties.location, properties.allocType, pool));
    OK(cudaMemGetMemPool(&current, &properties.location, properties.allocType));
    HOLDS(current == pool);
    size_t offset = 0, bytes = 0;
    OK(cudaFuncGetParamInfo((const void *)mixed, 1, &offset, &bytes));
    HOLDS(offset == 8 && bytes == 8);
    FAILS(cudaFuncGetParamInfo((const void *)mixed, 2, &offset, &bytes), InvalidValue);
    return finish();
}
