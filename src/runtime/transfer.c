#include "runtime/transfer.h"

#include "common/log.h"
#include "runtime/device.h"
#include "runtime/memory.h"
#include "runtime/observer.h"

enum place { PAGEABLE, HOST_VISIBLE, DEVICE_ONLY };

static bool measure(const struct transfer *transfer, const struct box *box, size_t *bytes)
{
    size_t rows, slices;
    return !__builtin_mul_overflow(transfer->height - 1, box->row_pitch, &rows) &&
           !__builtin_mul_overflow(transfer->depth - 1, box->slice_pitch, &slices) &&
           !__builtin_add_overflow(rows, slices, bytes) &&
           !__builtin_add_overflow(*bytes, transfer->width, bytes) && *bytes <= PTRDIFF_MAX;
}

static enum status locate(const struct transfer *transfer, const struct box *box, bool on_device,
                          enum place *place)
{
    size_t bytes;
    REQUIRE(box->start && measure(transfer, box, &bytes), InvalidValue);
    struct allocation allocation;
    if (!memory_find(box->start, &allocation)) {
        *place = PAGEABLE;
        return on_device ? STATUS_InvalidValue : STATUS_OK;
    }
    REQUIRE(allocation_holds(&allocation, box->start, bytes), InvalidValue);
    *place = allocation.kind == MEMORY_DEVICE ? DEVICE_ONLY : HOST_VISIBLE;
    return STATUS_OK;
}

/* Programs rely on these rules: they reuse a pageable buffer as soon as even an asynchronous call returns. */
static enum transfer_return choose_return(enum place to, enum place from, bool asynchronous)
{
    if (to == PAGEABLE)
        return RETURN_WHEN_DONE;
    if (asynchronous)
        return from == PAGEABLE ? RETURN_WHEN_READ : RETURN_AT_ONCE;
    return to == DEVICE_ONLY && from == DEVICE_ONLY ? RETURN_AT_ONCE : RETURN_WHEN_DONE;
}

enum status transfer_submit(struct transfer transfer, unsigned flags, struct stream *stream)
{
    if (transfer.width == 0 || transfer.height == 0 || transfer.depth == 0)
        return STATUS_OK;
    OBSERVE(transfer, &transfer, flags);
    enum place to, from = DEVICE_ONLY;
    TRY(locate(&transfer, &transfer.to, flags & TRANSFER_TO_DEVICE, &to));
    if (!(flags & TRANSFER_FILL))
        TRY(locate(&transfer, &transfer.from, flags & TRANSFER_FROM_DEVICE, &from));
    transfer.returns = choose_return(to, from, flags & TRANSFER_ASYNCHRONOUS);
    log_print(LOG_MEMORY, "%s %zu bytes at %p", flags & TRANSFER_FILL ? "fill" : "copy to",
              transfer.width * transfer.height * transfer.depth, (void *)transfer.to.start);
    ON_DEVICE(stream->handle.device);
    enum status status = backend->transfer(stream->queue, &transfer);
    return status == STATUS_MemoryAllocation || status == STATUS_InvalidValue ? status
                                                                              : device_notice(status);
}
