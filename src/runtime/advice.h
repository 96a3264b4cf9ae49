/* What a program has said about the pages of managed memory, kept so that it can ask. */
#ifndef HEDDLE_ADVICE_H
#define HEDDLE_ADVICE_H

#include "runtime/memory.h"

enum topic { TOPIC_READ_MOSTLY, TOPIC_PREFERRED, TOPIC_ACCESSED_BY, TOPIC_PREFETCHED, TOPICS };

/* Each page has a set of places for each topic. */
static inline unsigned advice_place(int device_or_host)
{
    return 1U << (device_or_host == THE_HOST ? MAX_DEVICES : device_or_host);
}

/* The range lies within the allocation. */
enum status advice_change(const struct allocation *allocation, const void *start, size_t bytes,
                          enum topic topic, unsigned removed, unsigned added);
/* The places that all its pages have. */
unsigned advice_common(const struct allocation *allocation, const void *start, size_t bytes,
                       enum topic topic);
void advice_forget(const struct allocation *allocation);

#endif
