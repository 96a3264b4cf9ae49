#include "runtime/transfer.h"

#include "common/log.h"
#include "runtime/device.h"
#include "runtime/memory.h"
#include "runtime/observer.h"

enum { SYNC_MEMOPS = 0x80 }; /* a flag of the device */

enum place { PAGEABLE, PINNED, MANAGED, DEVICE_ONLY, DEVICE_SYNCHRONOUS };

static bool measure(const struct transfer *transfer, const struct box *box, size_t *bytes)
{
    size_t rows, slices;
    return !__builtin_mul_overflow(transfer->height - 1, box->row_pitch, &rows) &&
           !__builtin_mul_overflow(transfer->depth - 1, box->slice_pitch, &slices) &&
           !__builtin_add_overflow(rows, slices, bytes) &&
           !__builtin_add_overflow(*bytes, transfer->width, bytes) && *bytes <= PTRDIFF_MAX;
}

static enum place place_of(const struct allocation *allocation)
{
    if (allocation_is_managed(allocation))
        return MANAGED;
    if (allocation->kind == MEMORY_PINNED || allocation->kind == MEMORY_REGISTERED)
        return PINNED;
    return allocation->makes_copies_wait ? DEVICE_SYNCHRONOUS : DEVICE_ONLY;
}

static enum status locate(const struct transfer *transfer, const struct box *box, bool on_device,
                          enum place *place, int *owner)
{
    size_t bytes;
    REQUIRE(box->start && measure(transfer, box, &bytes), InvalidValue);
    struct allocation allocation;
    if (!memory_find(box->start, &allocation)) {
        *place = PAGEABLE;
        return on_device ? STATUS_InvalidValue : STATUS_OK;
    }
    REQUIRE(allocation_admits(&allocation, box->start, bytes, box == &transfer->to), InvalidValue);
    *place = place_of(&allocation);
    if (*place >= DEVICE_ONLY)
        *owner = allocation_context(&allocation);
    return STATUS_OK;
}

/* Programs rely on these rules: they reuse a pageable buffer as soon as even an asynchronous call returns,
 * and expect a copy within the host's memory to be done by then. So is one whose direction calls managed
 * memory the host's. */
static enum transfer_return choose_return(enum place to, enum place from, unsigned flags)
{
    bool is_called_host =
        (to == MANAGED && flags & TRANSFER_TO_HOST) || (from == MANAGED && flags & TRANSFER_FROM_HOST);
    if (to == PAGEABLE || (to == PINNED && from <= PINNED) || is_called_host)
        return RETURN_WHEN_DONE;
    if (flags & TRANSFER_ASYNCHRONOUS)
        return from == PAGEABLE ? RETURN_WHEN_READ : RETURN_AT_ONCE;
    bool is_within_device = to == DEVICE_ONLY && from == DEVICE_ONLY;
    return is_within_device && !(device_setting(SETTING_FLAGS) & SYNC_MEMOPS) ? RETURN_AT_ONCE
                                                                              : RETURN_WHEN_DONE;
}

/* A call that names no stream is ordered with the legacy stream of each context whose memory it uses. */
static enum status order_with(const int owners[2], struct stream *stream, bool is_before)
{
    for (int i = 0; i < 2; i++) {
        if (owners[i] == stream->handle.context)
            continue;
        IN_CONTEXT(owners[i]);
        TRY(is_before ? stream_follow(stream, stream_legacy()) : stream_follow(stream_legacy(), stream));
    }
    return STATUS_OK;
}

static enum status check(struct transfer *transfer, unsigned flags, int owners[2])
{
    OBSERVE(transfer, transfer, flags);
    enum place to, from = DEVICE_ONLY;
    TRY(locate(transfer, &transfer->to, flags & TRANSFER_TO_DEVICE, &to, &owners[0]));
    if (!(flags & TRANSFER_FILL))
        TRY(locate(transfer, &transfer->from, flags & TRANSFER_FROM_DEVICE, &from, &owners[1]));
    transfer->returns = choose_return(to, from, flags);
    return STATUS_OK;
}

enum status transfer_check(struct transfer transfer, unsigned flags)
{
    REQUIRE(!transfer_is_empty(&transfer), InvalidValue);
    return check(&transfer, flags, (int[2]){0});
}

enum status transfer_submit(struct transfer transfer, unsigned flags, struct stream *stream)
{
    int owners[2] = {stream->handle.context, stream->handle.context};
    TRY(check(&transfer, flags, owners));
    log_print(LOG_MEMORY, "%s %zu bytes at %p", flags & TRANSFER_FILL ? "fill" : "copy to",
              transfer.width * transfer.height * transfer.depth, (void *)transfer.to.start);
    IN_CONTEXT(stream->handle.context);
    if (flags & TRANSFER_ASYNCHRONOUS)
        owners[0] = owners[1] = stream->handle.context;
    TRY(order_with(owners, stream, true));
    enum status status = backend->transfer(stream->queue, &transfer);
    if (!status)
        return order_with(owners, stream, false);
    return status == STATUS_MemoryAllocation || status == STATUS_InvalidValue ? status
                                                                              : device_notice(status);
}
