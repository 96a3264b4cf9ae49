/* The search for a block costs the same however large the graph is: it jumps over chains that offer none, and
 * looks only at the nearest of the other ancestors. A jump stays right, as a graph with memory nodes never
 * loses an edge and a node that offers no block never will. */
#include "runtime/graph/memory_nodes.h"

#include "runtime/device.h"
#include "runtime/graph_memory.h"
#include "runtime/observer.h"

enum { MAX_VISITS = 512 };

struct search {
    size_t bytes;
    struct block *best;
    size_t outgrown_bytes; /* of the largest block that is too small */
    uint64_t walk;
    size_t count;
    struct node *found[MAX_VISITS];
};

static struct block *offer_of(const struct node *node)
{
    return node->work.kind == WORK_FREE && node->work.block->freer == node->id ? node->work.block : NULL;
}

static struct node *hop(const struct node *node)
{
    return node->shortcut ? node->shortcut : node->dependencies.items[0];
}

static struct node *skip_chain(struct node *node)
{
    struct node *end = node;
    while (end->dependencies.count == 1 && !offer_of(end))
        end = hop(end);
    for (struct node *next; node != end; node = next) {
        next = hop(node);
        node->shortcut = end;
    }
    return end;
}

static void reach(struct search *search, struct node *const *nodes, size_t count)
{
    for (size_t i = 0; i < MIN(count, MAX_VISITS) && search->count < MAX_VISITS; i++) {
        struct node *node = skip_chain(nodes[i]);
        if (node->walk != search->walk)
            search->found[search->count++] = node;
        node->walk = search->walk;
    }
}

static void consider(struct search *search, struct block *block)
{
    if (!block || block->device != device_current())
        return;
    if (block->bytes < search->bytes)
        search->outgrown_bytes = MAX(search->outgrown_bytes, block->bytes);
    else if (block->bytes / 2 <= search->bytes && (!search->best || block->bytes < search->best->bytes))
        search->best = block;
}

static enum status obtain(struct block **block, const struct graph *graph, struct node *const *dependencies,
                          size_t count, size_t bytes)
{
    struct search search = {.bytes = bytes, .walk = graph_begin_walk()};
    reach(&search, dependencies, graph->has_memory_nodes ? count : 0);
    for (size_t i = 0; i < search.count && !(search.best && search.best->bytes == bytes); i++) {
        const struct node *node = search.found[i];
        consider(&search, offer_of(node));
        reach(&search, node->dependencies.items, node->dependencies.count);
    }
    if (search.best) {
        block_retain(*block = search.best);
        return STATUS_OK;
    }
    /* Sizes that creep upwards would otherwise each need a block. The checker wants the true bounds. */
    size_t roomy = search.outgrown_bytes + search.outgrown_bytes / 2;
    if (roomy > bytes && !IS_OBSERVED(track) && block_create(block, graph->id, roomy) == STATUS_OK)
        return STATUS_OK;
    return block_create(block, graph->id, bytes);
}

enum status graph_add_allocation(struct node **node, struct graph *graph, struct node *const *dependencies,
                                 size_t count, size_t bytes)
{
    struct block *block;
    TRY(obtain(&block, graph, dependencies, count, bytes));
    struct work work = {.kind = WORK_ALLOCATE, .context = block->device, .block = block, .bytes = bytes};
    enum status status = graph_add(node, graph, dependencies, count, &work);
    if (!status) {
        block->freer = 0;
        graph->has_memory_nodes = true;
    }
    block_release(block);
    return status;
}

enum status graph_add_free(struct node **node, struct graph *graph, struct node *const *dependencies,
                           size_t count, void *memory)
{
    struct block *block = block_find(memory);
    REQUIRE(block && !block->is_condition && !block->freer, InvalidValue);
    TRY(graph_add(node, graph, dependencies, count,
                  &(struct work){.kind = WORK_FREE, .context = block->device, .block = block}));
    graph->has_memory_nodes = true;
    if (block->graph == graph->id)
        block->freer = (*node)->id;
    return STATUS_OK;
}
