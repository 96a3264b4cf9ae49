/* How barriers, warp operations, fences and flags order a block's threads. */
#include "check/races.h"

#include "runtime/support.h"

static size_t publication_bytes(const struct block_order *order)
{
    return sizeof(struct publication) + order->threads * sizeof(uint32_t);
}

static struct publication *create_publication(const struct block_order *order)
{
    return or_give_up(calloc(1, publication_bytes(order)));
}

struct block_order *block_order_create(struct operation *operation)
{
    const uint32_t *size = operation->block;
    uint32_t threads = MAX(1, size[0] * size[1] * size[2]);
    struct block_order *order =
        or_give_up(calloc(1, sizeof *order + roundup(threads, ABI_WARP_SIZE) * sizeof(struct member)));
    order->operation = operation;
    order->threads = threads;
    if (operation->code && operation->code->flags & ABI_TASKS)
        order->cores_synced = or_give_up(calloc(threads, sizeof *order->cores_synced));
    for (int scope = 0; scope < FENCE_SCOPES; scope++)
        order->fenced[scope] = create_publication(order);
    order->published_in_block = create_publication(order);
    return order;
}

void block_order_destroy(struct block_order *order)
{
    for (int scope = 0; scope < FENCE_SCOPES; scope++)
        free(order->fenced[scope]);
    free(order->published_in_block);
    free(order->cores_synced);
    free(order);
}

/* Epochs only rise, so what the last block left behind orders nothing in this one. Horizons are the
 * exception. */
void block_order_begin(struct block_order *order, uint64_t block)
{
    for (uint32_t thread = 0; order->has_acquired && thread < order->threads; thread++)
        order->members[thread].horizon = 0;
    order->block = block;
    order->began = order->resumed = order->barrier = history_begin_span(order->operation, block);
    order->horizon = 0;
    order->has_acquired = order->has_fenced = false;
}

void block_order_pass_barrier(struct block_order *order)
{
    order->barrier = history_tick();
    for (uint32_t thread = 0; order->has_acquired && thread < order->threads; thread++)
        order->horizon = MAX(order->horizon, order->members[thread].horizon);
}

/* `lanes` have synchronised, and come after all of `sources`, which also holds lanes that have exited. */
void block_order_sync_warp(struct block_order *order, uint32_t warp, uint32_t lanes, uint32_t sources)
{
    struct member *members = order->members + warp * ABI_WARP_SIZE, joined = {0};
    uint32_t now = history_tick();
    if (sources == UINT32_MAX && lanes == UINT32_MAX) {
        order->warp_synced[warp] = now;
        if (!order->has_acquired)
            return;
    }
    for (unsigned lane = 0; lane < ABI_WARP_SIZE; lane++) {
        if (!(sources >> lane & 1))
            continue;
        joined.horizon = MAX(joined.horizon, members[lane].horizon);
        for (unsigned other = 0; other < ABI_WARP_SIZE; other++)
            joined.synced[other] = MAX(joined.synced[other], members[lane].synced[other]);
        joined.synced[lane] = now;
    }
    for (unsigned lane = 0; lane < ABI_WARP_SIZE; lane++)
        if (lanes >> lane & 1)
            members[lane] = joined;
}

/* A fence covers its thread's accesses, and all that are ordered before them. */
void block_order_fence(struct block_order *order, uint32_t thread, enum scope_of_fence widest)
{
    uint32_t now = history_tick(), warp = thread / ABI_WARP_SIZE, first = warp * ABI_WARP_SIZE;
    for (unsigned scope = 0; scope <= widest; scope++) {
        struct publication *fenced = order->fenced[scope];
        fenced->all = order->barrier;
        for (uint32_t other = first; other < MIN(first + ABI_WARP_SIZE, order->threads); other++)
            fenced->each[other] = MAX(fenced->each[other], MAX(order->warp_synced[warp],
                                                               order->members[thread].synced[other - first]));
        fenced->each[thread] = now;
    }
    order->has_fenced = true;
}

static uint64_t block_count(const struct operation *operation)
{
    return (uint64_t)operation->grid[0] * operation->grid[1] * operation->grid[2];
}

/* A read before a barrier needs no fence in practice, and CUB's algorithms that work in place count on that.
 * Only where blocks wait for each other is an atomic operation likely to be meant as such a flag. */
void block_order_publish(struct block_order *order, bool kernel_waits)
{
    if (kernel_waits && order->fenced[WITHIN_DEVICE]->reads != order->barrier) {
        order->fenced[WITHIN_DEVICE]->reads = order->barrier;
        order->has_fenced = true;
    }
    if (!order->has_fenced)
        return;
    order->has_fenced = false;
    struct operation *operation = order->operation;
    if (!operation->publications)
        operation->publications = or_give_up(calloc(block_count(operation), sizeof *operation->publications));
    if (!operation->publications[order->block])
        operation->publications[order->block] = create_publication(order);
    memcpy(operation->publications[order->block], order->fenced[WITHIN_DEVICE], publication_bytes(order));
    memcpy(order->published_in_block, order->fenced[WITHIN_BLOCK], publication_bytes(order));
}

void block_order_acquire(struct block_order *order, uint32_t thread, const struct region *region,
                         size_t offset)
{
    const struct cell *cell = region->states[offset / WORD] & WORD_SPLIT ? &region->byte_cells[offset]
                                                                         : &region->cells[offset / WORD];
    const struct access earlier[] = {cell->write, cell->others[0], cell->others[1]};
    for (size_t i = 0; i < COUNT_OF(earlier); i++)
        if (earlier[i].kind == (ACCESS_STRONG | ACCESS_WRITES) &&
            earlier[i].epoch >= *races_floor(order, region)) {
            order->members[thread].horizon = history_tick();
            order->has_acquired = true;
            return;
        }
}

void operation_forget_publications(struct operation *operation)
{
    for (uint64_t block = 0; operation->publications && block < block_count(operation); block++)
        free(operation->publications[block]);
    free(operation->publications);
    operation->publications = NULL;
}
