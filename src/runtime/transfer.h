/* Copies and fills: their bounds, and when each may return. */
#ifndef HEDDLE_TRANSFER_H
#define HEDDLE_TRANSFER_H

#include "runtime/stream.h"

enum transfer_flag {
    TRANSFER_TO_DEVICE = 1 << 0, /* the program says so, and that end must be memory that the device knows */
    TRANSFER_FROM_DEVICE = 1 << 1,
    TRANSFER_FILL = 1 << 2,
    TRANSFER_ASYNCHRONOUS = 1 << 3,
    TRANSFER_TO_HOST = 1 << 4, /* the program says so, and only an observer holds it to that */
    TRANSFER_FROM_HOST = 1 << 5,
};

/* For one that is not empty. It chooses transfer.returns itself. */
enum status transfer_submit(struct transfer transfer, unsigned flags, struct stream *stream);

/* Only checks it, for the current device. */
enum status transfer_check(struct transfer transfer, unsigned flags);

static inline bool transfer_is_empty(const struct transfer *transfer)
{
    return transfer->width == 0 || transfer->height == 0 || transfer->depth == 0;
}

/* Makes it a fill with elements of 1, 2 or 4 bytes. */
static inline void transfer_set_pattern(struct transfer *transfer, uint32_t value, unsigned bytes)
{
    transfer->value = value;
    transfer->pattern = bytes == 2 ? (uint16_t)value : value;
    transfer->pattern_bytes = bytes > 1 ? bytes : 0;
}

static inline struct transfer transfer_of_bytes(void *to, const void *from, size_t bytes)
{
    return (struct transfer){
        .to.start = to, .from.start = (char *)from, .width = bytes, .height = 1, .depth = 1};
}

#endif
