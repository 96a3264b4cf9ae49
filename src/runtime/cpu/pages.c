#include "runtime/cpu/pages.h"

#include "runtime/cpu/host.h"
#include "runtime/support.h"

#include <sys/mman.h>

#define HUGE_PAGE (2 * MIB)
#define GUARD ((size_t)PAGES_GUARD_BYTES)

bool pages_reserve(struct pages *pages, size_t bytes, enum page_size size)
{
    if (bytes <= pages->bytes)
        return true;
    pages_release(pages);
    bytes = roundup(bytes, host.page_bytes);
    size_t mapped_bytes = GUARD + HUGE_PAGE + bytes + GUARD;
    char *mapped = mmap(NULL, mapped_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped == MAP_FAILED)
        return false;
    char *start = (char *)roundup((uintptr_t)mapped + GUARD, HUGE_PAGE), *end = start + bytes + GUARD;
    munmap(mapped, start - GUARD - mapped);
    munmap(end, mapped + mapped_bytes - end);
    *pages = (struct pages){start, bytes};
    if (mprotect(start, bytes, PROT_READ | PROT_WRITE) != 0) {
        pages_release(pages);
        return false;
    }
    madvise(start, bytes, size == HUGE_PAGES ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    return true;
}

void pages_release(struct pages *pages)
{
    if (pages->start)
        munmap(pages->start - GUARD, GUARD + pages->bytes + GUARD);
    *pages = (struct pages){0};
}
