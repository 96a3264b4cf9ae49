/* Small blocks are slots cut from slabs, with a free list for each size. A large block has its own huge
 * pages, which are kept when it is freed: faulting them in again would cost more than most kernels.
 *
 * Arrays of equal size are often walked together. So that they do not fight over cache sets, slots are an odd
 * number of 256-byte lines long, and large blocks start at varying offsets. */
#include "runtime/cpu/allocator.h"

#include "runtime/cpu/host.h"
#include "runtime/cpu/pages.h"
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

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t used_bytes, idle_slot_bytes;
static struct slot *free_slots[LARGE / LINE + 2];
static char *slab_next, *slab_end;
static struct pages spares[SPARES];
static unsigned large_count;

/* Rounds up by at most a sixteenth, and adds at least one line of padding. */
static size_t slot_lines(size_t bytes)
{
    size_t lines = howmany(bytes, LINE), step = 1;
    while (step * 32 <= lines)
        step *= 2;
    return (roundup(lines, step) + 1) | (lines >= 4);
}

static void *take_slot(size_t lines)
{
    struct slot *slot = free_slots[lines];
    if (slot) {
        void *memory = slot->memory;
        free_slots[lines] = slot->next;
        idle_slot_bytes -= slot->resident_bytes;
        free(slot);
        return memory;
    }
    if ((size_t)(slab_end - slab_next) < lines * LINE) {
        struct pages slab = {0};
        if (!pages_reserve(&slab, SLAB, HUGE_PAGES))
            return NULL;
        slab_next = slab.start + MARGIN;
        slab_end = slab.start + SLAB - MARGIN;
    }
    slab_next += lines * LINE;
    return slab_next - lines * LINE;
}

static void give_slot(char *memory, size_t lines)
{
    struct slot *slot = malloc(sizeof *slot);
    if (!slot)
        return;
    *slot = (struct slot){free_slots[lines], memory, lines * LINE};
    free_slots[lines] = slot;
    uintptr_t first = roundup((uintptr_t)memory, host.page_bytes);
    uintptr_t end = ((uintptr_t)memory + lines * LINE) & -host.page_bytes;
    if (idle_slot_bytes > IDLE_SLOT_BYTES && first < end) {
        madvise((void *)first, end - first, MADV_DONTNEED);
        slot->resident_bytes = 0;
    }
    idle_slot_bytes += slot->resident_bytes;
}

/* The pages of a large block follow from its address and size, so it needs no record. */
static size_t large_bytes(size_t bytes)
{
    return roundup(MARGIN + STAGGERS * STAGGER + bytes + MARGIN, 64 * KIB);
}

static void *take_large(size_t bytes)
{
    struct pages pages = {0};
    for (int i = 0; i < SPARES && !pages.start; i++)
        if (spares[i].bytes == large_bytes(bytes)) {
            pages = spares[i];
            spares[i] = (struct pages){0};
        }
    /* Spares never add to the peak: at least as much of them goes as is about to be added. */
    size_t released = 0;
    for (int i = 0; i < SPARES && !pages.start && released < bytes; i++) {
        released += spares[i].bytes;
        pages_release(&spares[i]);
    }
    if (!pages_reserve(&pages, large_bytes(bytes), HUGE_PAGES))
        return NULL;
    return pages.start + MARGIN + large_count++ % STAGGERS * STAGGER;
}

static void give_large(char *memory, size_t bytes)
{
    struct pages pages = {memory - (uintptr_t)memory % LARGE, large_bytes(bytes)}, *vacancy = NULL;
    size_t kept = pages.bytes;
    for (int i = 0; i < SPARES; i++) {
        kept += spares[i].bytes;
        vacancy = spares[i].start ? vacancy : &spares[i];
    }
    if (vacancy && kept <= host.free_bytes / 8)
        *vacancy = pages;
    else
        pages_release(&pages);
}

void *allocator_take(enum memory_kind kind, size_t bytes)
{
    (void)kind;
    HOLD(&lock);
    if (used_bytes > host.free_bytes || bytes > host.free_bytes - used_bytes)
        return NULL;
    void *memory = bytes < LARGE ? take_slot(slot_lines(bytes)) : take_large(bytes);
    used_bytes += memory ? bytes : 0;
    return memory;
}

void allocator_give(enum memory_kind kind, void *memory, size_t bytes)
{
    (void)kind;
    HOLD(&lock);
    used_bytes -= bytes;
    if (bytes < LARGE)
        give_slot(memory, slot_lines(bytes));
    else
        give_large(memory, bytes);
}

size_t allocator_available(void)
{
    HOLD(&lock);
    return host.free_bytes - MIN(used_bytes, host.free_bytes);
}

void allocator_purge(void *memory, size_t bytes)
{
    uintptr_t first = roundup((uintptr_t)memory, host.page_bytes);
    uintptr_t end = ((uintptr_t)memory + bytes) & -host.page_bytes;
    if (bytes >= LARGE) /* all of its huge pages, so that they come back whole */
        madvise((char *)memory - (uintptr_t)memory % LARGE, large_bytes(bytes), MADV_DONTNEED);
    else if (first < end)
        madvise((void *)first, end - first, MADV_DONTNEED);
}

void allocator_charge(ptrdiff_t bytes)
{
    HOLD(&lock);
    used_bytes += bytes;
}
