#include "runtime/advice.h"

#include "runtime/support.h"

#define PAGE (4 * KIB)

struct notes {
    UT_hash_handle hh;
    const char *start;
    unsigned pages[][TOPICS];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct notes *table;

static struct notes *find(const struct allocation *allocation)
{
    struct notes *notes = NULL;
    HASH_FIND_PTR(table, &allocation->start, notes);
    return notes;
}

static struct notes *add(const struct allocation *allocation)
{
    struct notes *notes = calloc(1, sizeof *notes + howmany(allocation->bytes, PAGE) * sizeof *notes->pages);
    if (!notes)
        return NULL;
    notes->start = allocation->start;
    HASH_ADD_PTR(table, start, notes);
    if (notes->hh.tbl)
        return notes;
    free(notes);
    return NULL;
}

enum status advice_change(const struct allocation *allocation, const void *start, size_t bytes,
                          enum topic topic, unsigned removed, unsigned added)
{
    HOLD(&lock);
    struct notes *notes = find(allocation);
    notes = notes ? notes : add(allocation);
    REQUIRE(notes, MemoryAllocation);
    size_t offset = (const char *)start - allocation->start;
    for (size_t page = offset / PAGE; page * PAGE < offset + bytes; page++)
        notes->pages[page][topic] = (notes->pages[page][topic] & ~removed) | added;
    return STATUS_OK;
}

unsigned advice_common(const struct allocation *allocation, const void *start, size_t bytes, enum topic topic)
{
    HOLD(&lock);
    const struct notes *notes = find(allocation);
    if (!notes)
        return 0;
    unsigned common = ~0U;
    size_t offset = (const char *)start - allocation->start;
    for (size_t page = offset / PAGE; page * PAGE < offset + bytes; page++)
        common &= notes->pages[page][topic];
    return common;
}

void advice_forget(const struct allocation *allocation)
{
    HOLD(&lock);
    struct notes *notes = find(allocation);
    if (notes)
        HASH_DEL(table, notes);
    free(notes);
}
