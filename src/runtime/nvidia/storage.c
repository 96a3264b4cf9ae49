#include "runtime/nvidia/storage.h"

#include "runtime/array.h"
#include "runtime/device.h"
#include "runtime/nvidia/cards.h"
#include "runtime/nvidia/queues.h"
#include "runtime/support.h"

enum { ATTACH_GLOBALLY = 1, PORTABLE_AND_MAPPED = 3, AN_ARRAY = 3, ANY_MEMORY_TYPE = 4 };

void *storage_allocate(enum memory_kind kind, size_t bytes)
{
    void *memory = NULL;
    if (card_enter(context_current()))
        return NULL;
    enum status status = kind == MEMORY_PINNED    ? driver.MemHostAlloc(&memory, bytes, PORTABLE_AND_MAPPED)
                         : kind == MEMORY_MANAGED ? driver.MemAllocManaged(&memory, bytes, ATTACH_GLOBALLY)
                                                  : driver.MemAlloc(&memory, bytes);
    return status ? NULL : memory;
}

void storage_release(enum memory_kind kind, void *memory, size_t bytes)
{
    (void)bytes;
    if (!card_enter(context_current()))
        (kind == MEMORY_PINNED ? driver.MemFreeHost : driver.MemFree)(memory);
}

size_t storage_available(void)
{
    size_t available = 0, total = 0;
    return card_enter(context_current()) || driver.MemGetInfo(&available, &total) ? 0 : available;
}

enum status storage_pin(void *memory, size_t bytes, unsigned flags)
{
    TRY(card_enter(context_current()));
    return driver.MemHostRegister(memory, bytes, flags | PORTABLE_AND_MAPPED);
}

void storage_unpin(void *memory)
{
    if (!card_enter(context_current()))
        driver.MemHostUnregister(memory);
}

static int place_of(int device)
{
    return device == THE_HOST ? THE_HOST : card_handle(device);
}

enum status storage_prefetch(struct queue *queue, const void *memory, size_t bytes, int device)
{
    struct card_stream *stream;
    TRY(queue_enter(&stream, queue));
    return driver.MemPrefetchAsync(memory, bytes, place_of(device), stream);
}

enum status storage_advise(const void *memory, size_t bytes, int advice, int device)
{
    TRY(card_enter(context_current()));
    return driver.MemAdvise(memory, bytes, advice, place_of(device));
}

static bool is_range(const struct transfer *transfer)
{
    return transfer->height == 1 && transfer->depth == 1;
}

static enum status fill(const struct transfer *transfer, struct card_stream *stream)
{
    const struct box *to = &transfer->to;
    size_t pitch = MAX(to->row_pitch, transfer->width);
    if (transfer->pattern_bytes == 2)
        return driver.MemsetD2D16Async(to->start, pitch, transfer->pattern, transfer->width / 2,
                                       transfer->height, stream);
    if (transfer->pattern_bytes == 4)
        return driver.MemsetD2D32Async(to->start, pitch, transfer->pattern, transfer->width / 4,
                                       transfer->height, stream);
    if (is_range(transfer))
        return driver.MemsetD8Async(to->start, transfer->value, transfer->width, stream);
    for (size_t slice = 0; slice < transfer->depth; slice++)
        TRY(driver.MemsetD2D8Async(to->start + slice * to->slice_pitch, to->row_pitch, transfer->value,
                                   transfer->width, transfer->height, stream));
    return STATUS_OK;
}

static struct volume volume_of(const struct transfer *transfer, const struct box *box)
{
    const struct array *array = array_find(box->start);
    if (array) {
        size_t offset = box->start - array->box.start;
        return (struct volume){.x = offset % array->box.row_pitch,
                               .y = offset % array->box.slice_pitch / array->box.row_pitch,
                               .z = offset / array->box.slice_pitch,
                               .memory_type = AN_ARRAY,
                               .array = array->native};
    }
    return (struct volume){.memory_type = ANY_MEMORY_TYPE,
                           .address = box->start,
                           .pitch = MAX(box->row_pitch, transfer->width),
                           .height =
                               transfer->depth > 1 ? box->slice_pitch / box->row_pitch : transfer->height};
}

static enum status copy(const struct transfer *transfer, struct card_stream *stream)
{
    if (is_range(transfer) && !array_find(transfer->to.start) && !array_find(transfer->from.start))
        return driver.MemcpyAsync(transfer->to.start, transfer->from.start, transfer->width, stream);
    struct volume_copy volumes = {volume_of(transfer, &transfer->from), volume_of(transfer, &transfer->to),
                                  transfer->width, transfer->height, transfer->depth};
    return driver.Memcpy3DAsync(&volumes, stream);
}

/* The driver has read a pageable source by the time it returns, so RETURN_WHEN_READ takes nothing more. */
enum status storage_transfer(struct queue *queue, const struct transfer *transfer)
{
    struct card_stream *stream;
    TRY(queue_enter(&stream, queue));
    TRY(transfer->from.start ? copy(transfer, stream) : fill(transfer, stream));
    return transfer->returns == RETURN_WHEN_DONE ? driver.StreamSynchronize(stream) : STATUS_OK;
}
