/* Zeroed memory from the system, between guards that fault. */
#ifndef HEDDLE_PAGES_H
#define HEDDLE_PAGES_H

#include <stdbool.h>
#include <stddef.h>

struct pages {
    char *start; /* aligned to a huge page */
    size_t bytes;
};

enum { PAGES_GUARD_BYTES = 256 << 10 };
enum page_size { SMALL_PAGES, HUGE_PAGES };

/* Makes `pages`, which may be empty, at least this large; if they must grow, their contents are lost. Huge
 * pages cover only what they can fill, so they cost no memory. */
bool pages_reserve(struct pages *pages, size_t bytes, enum page_size size);
void pages_release(struct pages *pages);

#endif
