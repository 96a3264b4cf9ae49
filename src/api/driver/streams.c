/* The calls on streams that the runtime API lacks. */
#include "api/driver/driver.h"

#include "common/log.h"
#include "runtime/graph/capture.h"
#include "runtime/memory.h"

enum status streams_context(CUstream stream, CUcontext *context, CUgreenCtx *green)
{
    struct stream *found;
    TRY(api_find_stream(&found, stream));
    REQUIRE(context || green, InvalidValue);
    if (context)
        *context = contexts_handle(found->handle.context);
    if (green)
        *green = NULL;
    return STATUS_OK;
}

static enum status submit(CUstream stream, struct word_operation operation)
{
    struct stream *found;
    TRY(api_find_stream(&found, stream));
    struct allocation known;
    REQUIRE((uintptr_t)operation.word % operation.bytes == 0 && memory_find(operation.word, &known) &&
                allocation_admits(&known, operation.word, operation.bytes, operation.action == WORD_WRITE),
            InvalidValue);
    if (capture_concerns(found)) {
        log_always(
            "%s cannot be captured: a graph's nodes that wait for values or write them are not supported",
            caller.spelling);
        return capture_refuse(found);
    }
    IN_CONTEXT(found->handle.context);
    return backend->use_word(found->queue, &operation);
}

enum status streams_wait_value(CUstream stream, CUdeviceptr address, uint64_t value, unsigned bytes,
                               unsigned flags)
{
    REQUIRE(!(flags & CU_STREAM_WAIT_VALUE_FLUSH), NotSupported);
    REQUIRE(flags <= CU_STREAM_WAIT_VALUE_NOR, InvalidValue);
    return submit(stream, (struct word_operation){(void *)address, bytes, (enum word_action)flags, value});
}

enum status streams_write_value(CUstream stream, CUdeviceptr address, uint64_t value, unsigned bytes,
                                unsigned flags)
{
    REQUIRE(flags <= CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER, InvalidValue);
    return submit(stream, (struct word_operation){(void *)address, bytes, WORD_WRITE, value});
}

/* Waits and writes have the same members. Each write is a barrier already. */
static enum status submit_one(CUstream stream, const CUstreamBatchMemOpParams *one)
{
    const __typeof__(one->waitValue) *about = &one->waitValue;
    switch (one->operation) {
    case CU_STREAM_MEM_OP_WAIT_VALUE_32:
        return streams_wait_value(stream, about->address, about->value, 4, about->flags);
    case CU_STREAM_MEM_OP_WAIT_VALUE_64:
        return streams_wait_value(stream, about->address, about->value64, 8, about->flags);
    case CU_STREAM_MEM_OP_WRITE_VALUE_32:
        return streams_write_value(stream, about->address, about->value, 4, about->flags);
    case CU_STREAM_MEM_OP_WRITE_VALUE_64:
        return streams_write_value(stream, about->address, about->value64, 8, about->flags);
    case CU_STREAM_MEM_OP_BARRIER: return STATUS_OK;
    case CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES: return STATUS_NotSupported;
    }
    return STATUS_InvalidValue;
}

enum status streams_batch(CUstream stream, unsigned count, const CUstreamBatchMemOpParams *batch,
                          unsigned flags)
{
    enum { MOST = 256 };
    REQUIRE(batch && count > 0 && count <= MOST && flags == 0, InvalidValue);
    for (unsigned i = 0; i < count; i++)
        TRY(submit_one(stream, &batch[i]));
    return STATUS_OK;
}
