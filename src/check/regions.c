#include "check/regions.h"

#include "common/log.h"
#include "runtime/device.h"
#include "runtime/support.h"

#include <errno.h>
#include <sys/mman.h>

#define ARENA_BYTES ((size_t)1 << 43)
#define GAP (64 * KIB)

static char *arena, *arena_next;
static struct region **regions; /* by address */
static size_t region_count, region_capacity;

bool regions_open(void)
{
    arena_next = arena =
        mmap(NULL, ARENA_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (arena == MAP_FAILED) {
        journal_note_gap(
            "the checker cannot reserve its address space; lift the limit with ulimit -v unlimited");
        log_always("%s", journal->gap);
    }
    return arena != MAP_FAILED;
}

char *arena_reserve(size_t bytes)
{
    size_t room = roundup(bytes, GAP) + GAP;
    or_give_up(3 * room <= ARENA_BYTES - (arena_next - arena) ? arena : NULL);
    arena_next += 3 * room;
    return arena_next - 2 * room;
}

bool arena_holds(const void *address)
{
    return (uintptr_t)address - (uintptr_t)arena < (size_t)(arena_next - arena);
}

static size_t count_up_to(const void *address)
{
    size_t low = 0, high = region_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)regions[middle]->start <= (uintptr_t)address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct region *region_add(enum region_kind kind, char *start, size_t bytes, char *storage)
{
    struct region *region = or_give_up(malloc(sizeof *region));
    *region = (struct region){
        .start = start, .bytes = bytes, .shift = storage - start, .kind = kind, .context = context_current()};
    if (region_count == region_capacity) {
        region_capacity = 2 * region_capacity + 1;
        regions = or_give_up(reallocarray(regions, region_capacity, sizeof *regions));
    }
    size_t index = count_up_to(start);
    memmove(regions + index + 1, regions + index, (region_count++ - index) * sizeof *regions);
    return regions[index] = region;
}

/* The record stays, as a running kernel may have it in a cache. */
void region_remove(struct region *region)
{
    size_t index = count_up_to(region->start) - 1;
    memmove(regions + index, regions + index + 1, (--region_count - index) * sizeof *regions);
    region->is_freed = true;
    region_drop_cells(region);
}

struct region *region_at(size_t index)
{
    return index < region_count ? regions[index] : NULL;
}

struct region *region_find(const void *address)
{
    struct region *region = region_at(count_up_to(address) - 1);
    return region && region_holds(region, address, 0) ? region : NULL;
}

struct region *region_nearest(const void *address)
{
    if (!arena_holds(address))
        return NULL;
    struct region *below = region_at(count_up_to(address) - 1), *above = region_at(count_up_to(address));
    if (!below || !above)
        return below ? below : above;
    return (char *)address - (below->start + below->bytes) < above->start - (char *)address ? below : above;
}

/* Large shadows take memory only where they are used. */
static void *allocate_zeroed(size_t bytes, bool is_dense)
{
    if (bytes < MIB)
        return or_give_up(calloc(1, bytes));
    void *memory = or_give_up(
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    madvise(memory, bytes, is_dense ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    return memory;
}

static void release_zeroed(void *memory, size_t bytes)
{
    if (bytes < MIB)
        free(memory);
    else if (memory)
        munmap(memory, bytes);
}

static size_t word_count(const struct region *region)
{
    return region->bytes / WORD + 1;
}

void region_drop_cells(struct region *region)
{
    release_zeroed(region->cells, word_count(region) * sizeof(struct cell));
    release_zeroed(region->byte_cells, word_count(region) * WORD * sizeof(struct cell));
    release_zeroed(region->states, word_count(region));
    region->cells = region->byte_cells = NULL;
    free(region->taints);
    region->taints = NULL;
    region->states = NULL;
}

void region_reset_cells(struct region *region, bool is_defined)
{
    region_drop_cells(region);
    region->cells = allocate_zeroed(word_count(region) * sizeof(struct cell), true);
    region->states = allocate_zeroed(word_count(region), true);
    if (is_defined)
        memset(region->states, WORD_DEFINED, word_count(region));
}

void region_split_word(struct region *region, size_t word)
{
    if (!region->byte_cells)
        region->byte_cells = allocate_zeroed(word_count(region) * WORD * sizeof(struct cell), false);
    region->cells[word].safe_epoch = 0;
    for (size_t byte = 0; byte < WORD; byte++)
        region->byte_cells[word * WORD + byte] = region->cells[word];
    region->states[word] |= WORD_SPLIT;
}

/* The bits for those bytes from `offset` to `end` that share the first one's word. */
static unsigned bits_in_word(size_t offset, size_t end)
{
    return ((1U << MIN(end - offset, WORD)) - 1) << offset % WORD & WORD_DEFINED;
}

void region_define(struct region *region, size_t offset, size_t bytes, bool is_defined)
{
    if (region->taints && bytes > 0)
        memset(region->taints + offset / WORD, 0,
               ((offset + bytes - 1) / WORD - offset / WORD + 1) * sizeof *region->taints);
    uint8_t *states = region->states;
    for (size_t end = offset + bytes; states && offset < end; offset = (offset | (WORD - 1)) + 1) {
        unsigned bits = bits_in_word(offset, end);
        states[offset / WORD] = (states[offset / WORD] & ~bits) | (is_defined ? bits : 0);
    }
}

bool region_any_defined(const struct region *region, size_t offset, size_t bytes)
{
    for (size_t end = offset + bytes; offset < end; offset = (offset | (WORD - 1)) + 1)
        if (!region->states || region->states[offset / WORD] & bits_in_word(offset, end))
            return true;
    return false;
}

static bool all_defined(const struct region *region, size_t offset, size_t bytes)
{
    for (size_t end = offset + bytes; region->states && offset < end; offset = (offset | (WORD - 1)) + 1)
        if (bits_in_word(offset, end) & ~region->states[offset / WORD])
            return false;
    return true;
}

/* Whether it counts as defined whatever is copied there. The host's own writes cannot be seen, and BANG C
 * computes on padding by design. */
static bool stays_defined(const struct region *region)
{
    return region->space ||
           (region->kind != REGION_DEVICE && region->kind != REGION_HEAP && region->kind != REGION_SHARED);
}

void region_copy_definedness(struct region *to, size_t to_offset, const struct region *from,
                             size_t from_offset, size_t bytes)
{
    if (!to)
        return;
    if (!from || stays_defined(to) || all_defined(from, from_offset, bytes)) {
        region_define(to, to_offset, bytes, true);
        return;
    }
    for (size_t i = 0; i < bytes; i++) {
        size_t byte = to_offset > from_offset ? bytes - 1 - i : i; /* the ends may overlap */
        region_define(to, to_offset + byte, 1, region_any_defined(from, from_offset + byte, 1));
    }
}

struct phrase region_describe(const struct region *region)
{
    static const char *const nouns[] = {
        [REGION_DEVICE] = "a device buffer",     [REGION_MANAGED] = "a managed buffer",
        [REGION_PINNED] = "a pinned buffer",     [REGION_REGISTERED] = "a registered buffer",
        [REGION_VARIABLE] = "the variable",      [REGION_HEAP] = "a block from the device's malloc",
        [REGION_SHARED] = "the shared variable", [REGION_ON_CHIP] = "the variable",
        [REGION_PRIVATE] = "the array",
    };
    struct phrase size = phrase_bytes(region->bytes);
    if (region->lane_bytes)
        return phrase("the WRAM variable '%s' (%s in each lane)", region->name,
                      phrase_bytes(region->lane_bytes).text);
    if (region->space)
        return phrase("the %s variable '%s' (%s)", region->space, region->name, size.text);
    if (region->name && *region->name)
        return phrase("%s '%s' (%s)", nouns[region->kind], region->name, size.text);
    return phrase("%s of %s",
                  region->kind == REGION_SHARED    ? "dynamic shared memory"
                  : region->kind == REGION_PRIVATE ? "an array"
                                                   : nouns[region->kind],
                  size.text);
}

struct phrase region_describe_overrun(const struct region *region, const char *address, size_t bytes)
{
    struct phrase object = region_describe(region);
    size_t offset = (uintptr_t)address - (uintptr_t)region->start;
    if (region->lane_bytes)
        return phrase("falls outside %s", object.text);
    if (offset > PTRDIFF_MAX)
        return phrase("starts %s before %s", phrase_bytes(-offset).text, object.text);
    if (offset == region->bytes)
        return phrase("lies just past the end of %s", object.text);
    if (offset > region->bytes)
        return phrase("starts %s past the end of %s", phrase_bytes(offset - region->bytes).text, object.text);
    return phrase("runs %s past the end of %s", phrase_bytes(bytes - (region->bytes - offset)).text,
                  object.text);
}

void region_explain(const struct region *region, struct journal_finding *finding)
{
    finding->subject = region->name ? (uintptr_t)region->name : (uintptr_t)region->start;
    if (region->is_freed)
        finding_point(finding, region->freed, "freed here");
    finding_point(finding, region->allocated, "allocated here");
}
