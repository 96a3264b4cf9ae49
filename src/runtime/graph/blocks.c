#include "runtime/graph/blocks.h"

#include "runtime/device.h"
#include "runtime/memory.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct block *blocks;
static atomic_size_t total[MAX_DEVICES], peak[MAX_DEVICES];

static struct block *find(const void *start)
{
    struct block *block = NULL;
    HASH_FIND_PTR(blocks, &start, block);
    return block;
}

static struct block *find_locked(const void *start)
{
    HOLD(&lock);
    return find(start);
}

static bool enter(struct block *block)
{
    HOLD(&lock);
    HASH_ADD_PTR(blocks, start, block);
    if (block->hh.tbl && !block->is_condition) {
        total[block->device] += block->bytes;
        peak[block->device] = MAX(peak[block->device], total[block->device]);
    }
    return block->hh.tbl;
}

/* Returns the memory, which is then no longer the block's. */
static void *detach(struct block *block)
{
    void *memory = block->start;
    if (memory) {
        HASH_DEL(blocks, block); // NOLINT(clang-analyzer-core.NullDereference): it is in the table
        total[block->device] -= block->is_condition ? 0 : block->bytes;
    }
    block->start = NULL;
    if (block->references == 0)
        free(block);
    return memory;
}

/* The caller has the one reference. */
static enum status create(struct block **block, const struct graph *graph, size_t bytes, bool is_condition)
{
    struct block *made = malloc(sizeof *made);
    REQUIRE(made, MemoryAllocation);
    *made = (struct block){.bytes = bytes,
                           .device = device_current(),
                           .references = 1,
                           .graph = graph->id,
                           .is_condition = is_condition};
    if (memory_allocate(&made->start, MEMORY_DEVICE, bytes, ALLOCATION_OF_GRAPH) || !enter(made)) {
        memory_free(made->start, MEMORY_KIND(DEVICE));
        free(made);
        return STATUS_MemoryAllocation;
    }
    *block = made;
    return STATUS_OK;
}

void block_retain(struct block *block)
{
    HOLD(&lock);
    block->references++;
}

static void *drop(struct block *block)
{
    HOLD(&lock);
    return --block->references == 0 && !block->is_in_use ? detach(block) : NULL;
}

void block_release(struct block *block)
{
    memory_free(drop(block), MEMORY_KIND(DEVICE));
}

static struct block *find_reusable(const struct nodes *ancestors, size_t bytes)
{
    for (size_t i = 0; i < ancestors->count; i++) {
        const struct node *node = ancestors->items[i];
        struct block *block = node->work.kind == WORK_FREE ? node->work.block : NULL;
        if (block && block->freer == node->id && block->device == device_current() && block->bytes >= bytes &&
            block->bytes / 2 <= bytes)
            return block;
    }
    return NULL;
}

enum status graph_add_allocation(struct node **node, struct graph *graph, struct node *const *dependencies,
                                 size_t count, size_t bytes)
{
    __attribute__((cleanup(nodes_clear))) struct nodes ancestors = {0};
    TRY(nodes_with_ancestors(&ancestors, &(uint64_t){0}, dependencies, count));
    struct block *block = find_reusable(&ancestors, bytes);
    if (block)
        block_retain(block);
    else
        TRY(create(&block, graph, bytes, false));
    struct work work = {.kind = WORK_ALLOCATE, .device = block->device, .block = block, .bytes = bytes};
    enum status status = graph_add(node, graph, dependencies, count, &work);
    if (!status)
        block->freer = 0;
    block_release(block);
    return status;
}

enum status graph_add_free(struct node **node, struct graph *graph, struct node *const *dependencies,
                           size_t count, void *memory)
{
    struct block *block = find_locked(memory);
    REQUIRE(block && !block->is_condition && !block->freer, InvalidValue);
    TRY(graph_add(node, graph, dependencies, count,
                  &(struct work){.kind = WORK_FREE, .device = block->device, .block = block}));
    if (block->graph == graph->id)
        block->freer = (*node)->id;
    return STATUS_OK;
}

enum status block_set_in_use(struct block *block, bool is_in_use)
{
    HOLD(&lock);
    REQUIRE(block->start && block->is_in_use != is_in_use, InvalidValue);
    block->is_in_use = is_in_use;
    return STATUS_OK;
}

bool block_take_back(void *memory, enum status *outcome)
{
    HOLD(&lock);
    struct block *block = find(memory);
    if (!block)
        return false;
    if (block->references == 0)
        return !detach(block);
    *outcome = block->is_in_use ? STATUS_OK : STATUS_InvalidValue;
    block->is_in_use = false;
    return true;
}

bool block_is_idle(const void *memory)
{
    HOLD(&lock);
    const struct block *block = find(memory);
    return block && !block->is_in_use;
}

enum status condition_create(void **word, struct graph *graph, uint32_t initial)
{
    struct block *block;
    TRY(create(&block, graph, sizeof initial, true));
    block->initial = initial;
    LL_PREPEND2(graph->conditions, block, next_condition);
    *word = block->start;
    return STATUS_OK;
}

struct block *condition_find(const void *word)
{
    struct block *block = find_locked(word);
    return block && block->is_condition ? block : NULL;
}

void conditions_clear(struct graph *graph)
{
    struct block *block, *next;
    LL_FOREACH_SAFE2(graph->conditions, block, next, next_condition)
    block_release(block);
}

size_t blocks_bytes(void)
{
    return total[device_current()];
}

size_t blocks_peak_bytes(void)
{
    return peak[device_current()];
}

void blocks_forget_peak(void)
{
    peak[device_current()] = 0;
}

/* The reset itself releases the memory. */
void blocks_reset(void)
{
    HOLD(&lock);
    struct block *block, *next;
    HASH_ITER (hh, blocks, block, next)
        if (block->device == device_current()) {
            block->is_in_use = false;
            detach(block);
        }
    blocks_forget_peak();
}
