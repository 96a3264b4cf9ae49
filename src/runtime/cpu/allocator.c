/* Small blocks are slots cut from slabs, with a free list for each size. A large block has its own huge
 * pages, which are kept when it is freed: faulting them in again would cost more than most kernels.
 *
 * Arrays of equal size are often walked together. So that they do not fight over cache sets, slots are an odd
 * number of 256-byte lines long, and large blocks start at varying offsets. */
#include "runtime/cpu/allocator.h"

#include "runtime/cpu/exports.h"
#include "runtime/cpu/host.h"
#include "runtime/cpu/protection.h"
#include "runtime/cpu/runner.h"
#include "runtime/support.h"

#include <sys/mman.h>

#define LINE ((size_t)256)
#define LARGE (2 * MIB) /* a huge page */
#define SLAB (32 * MIB)
#define MARGIN (32 * KIB)   /* that can be touched before and after a slab's slots or a large block */
#define STAGGER (37 * LINE) /* visits all 16 lines of a page, and moves on through the second-level sets */
#define IDLE_SLOT_BYTES (4 * MIB) /* beyond this, free slots give their pages back */
enum { STAGGERS = 16, SPARES = 16 };

struct slot {
    struct slot *next;
    char *memory;
    size_t resident_bytes;
};

/* Memory that the host may touch shares no page with memory that it may not. */
static struct arena {
    struct slot *free_slots[LARGE / LINE + 2];
    char *slab_next, *slab_end;
} device_arena, host_arena;

static struct spare {
    struct pages pages;
    const struct arena *arena;
} spares[SPARES];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t used_bytes, idle_slot_bytes;
static unsigned large_count;

static struct arena *arena_for(enum memory_kind kind)
{
    return kind == MEMORY_DEVICE ? &device_arena : &host_arena;
}

static bool reserve(struct pages *pages, const struct arena *arena, size_t bytes)
{
    runner_intercept_signals();
    if (pages_reserve(pages, bytes, HUGE_PAGES) && !protection_add(*pages, arena == &device_arena))
        pages_release(pages);
    return pages->start;
}

static void release(struct pages *pages)
{
    protection_remove(*pages);
    pages_release(pages);
}

/* Rounds up by at most a sixteenth, and adds at least one line of padding. */
static size_t slot_lines(size_t bytes)
{
    size_t lines = howmany(bytes, LINE), step = 1;
    while (step * 32 <= lines)
        step *= 2;
    return (roundup(lines, step) + 1) | (lines >= 4);
}

static void *take_slot(struct arena *arena, size_t lines)
{
    struct slot *slot = arena->free_slots[lines];
    if (slot) {
        void *memory = slot->memory;
        arena->free_slots[lines] = slot->next;
        idle_slot_bytes -= slot->resident_bytes;
        free(slot);
        return memory;
    }
    if ((size_t)(arena->slab_end - arena->slab_next) < lines * LINE) {
        struct pages slab = {0};
        if (!reserve(&slab, arena, SLAB))
            return NULL;
        arena->slab_next = slab.start + MARGIN;
        arena->slab_end = slab.start + SLAB - MARGIN;
    }
    arena->slab_next += lines * LINE;
    return arena->slab_next - lines * LINE;
}

/* Returns whether the range holds any. */
static bool drop_whole_pages(const char *memory, size_t bytes)
{
    uintptr_t first = roundup((uintptr_t)memory, host.page_bytes);
    uintptr_t end = ((uintptr_t)memory + bytes) & -host.page_bytes;
    if (first < end)
        madvise((void *)first, end - first, MADV_DONTNEED);
    return first < end;
}

static void give_slot(struct arena *arena, char *memory, size_t lines)
{
    struct slot *slot = malloc(sizeof *slot);
    if (!slot)
        return;
    *slot = (struct slot){arena->free_slots[lines], memory, lines * LINE};
    arena->free_slots[lines] = slot;
    if (idle_slot_bytes > IDLE_SLOT_BYTES && drop_whole_pages(memory, lines * LINE))
        slot->resident_bytes = 0;
    idle_slot_bytes += slot->resident_bytes;
}

/* The pages of a large block follow from its address and size, so it needs no record. */
static size_t large_bytes(size_t bytes)
{
    return roundup(MARGIN + STAGGERS * STAGGER + bytes + MARGIN, 64 * KIB);
}

static void *take_large(const struct arena *arena, size_t bytes)
{
    struct pages pages = {0};
    for (int i = 0; i < SPARES && !pages.start; i++)
        if (spares[i].pages.bytes == large_bytes(bytes) && spares[i].arena == arena) {
            pages = spares[i].pages;
            spares[i] = (struct spare){0};
        }
    /* Spares never add to the peak: at least as much of them goes as is about to be added. */
    size_t released = 0;
    for (int i = 0; i < SPARES && !pages.start && released < bytes; i++) {
        released += spares[i].pages.bytes;
        release(&spares[i].pages);
    }
    if (!pages.start && !reserve(&pages, arena, large_bytes(bytes)))
        return NULL;
    return pages.start + MARGIN + large_count++ % STAGGERS * STAGGER;
}

static void give_large(const struct arena *arena, char *memory, size_t bytes, bool was_shared)
{
    struct pages pages = {memory - (uintptr_t)memory % LARGE, large_bytes(bytes)};
    struct spare *vacancy = NULL;
    size_t kept = pages.bytes;
    for (int i = 0; i < SPARES; i++) {
        kept += spares[i].pages.bytes;
        vacancy = spares[i].pages.start ? vacancy : &spares[i];
    }
    if (vacancy && !was_shared && kept <= host.free_bytes / 8)
        *vacancy = (struct spare){pages, arena};
    else
        release(&pages);
}

void *allocator_take(enum memory_kind kind, size_t bytes)
{
    struct arena *arena = arena_for(kind);
    HOLD(&lock);
    if (used_bytes > host.free_bytes || bytes > host.free_bytes - used_bytes)
        return NULL;
    void *memory = bytes < LARGE ? take_slot(arena, slot_lines(bytes)) : take_large(arena, bytes);
    used_bytes += memory ? bytes : 0;
    return memory;
}

void allocator_give(enum memory_kind kind, void *memory, size_t bytes)
{
    struct arena *arena = arena_for(kind);
    bool was_shared = bytes >= LARGE && exports_withdraw((char *)memory - (uintptr_t)memory % LARGE);
    HOLD(&lock);
    used_bytes -= bytes;
    if (bytes < LARGE)
        give_slot(arena, memory, slot_lines(bytes));
    else
        give_large(arena, memory, bytes, was_shared);
}

size_t allocator_available(void)
{
    HOLD(&lock);
    return host.free_bytes - MIN(used_bytes, host.free_bytes);
}

void allocator_purge(void *memory, size_t bytes)
{
    if (bytes >= LARGE) /* all of its huge pages, so that they come back whole */
        madvise((char *)memory - (uintptr_t)memory % LARGE, large_bytes(bytes), MADV_DONTNEED);
    else
        drop_whole_pages(memory, bytes);
}

void allocator_charge(ptrdiff_t bytes)
{
    HOLD(&lock);
    used_bytes += bytes;
}
