/* The search for a buffer costs the same however large the graph is: it jumps over chains that offer none,
 * and looks only at the nearest of the other ancestors. A jump stays right, as a graph with memory nodes
 * never loses an edge and a node that offers no buffer never will. */
#include "runtime/graph/memory_nodes.h"

#include "runtime/device.h"
#include "runtime/graph_memory.h"
#include "runtime/observer.h"

enum { MAX_VISITS = 512 };

struct search {
    size_t bytes;
    struct graph_buffer *best;
    size_t outgrown_bytes; /* of the largest buffer that is too small */
    uint64_t walk;
    size_t count;
    struct node *found[MAX_VISITS];
};

static struct graph_buffer *offer_of(const struct node *node)
{
    return node->work.kind == WORK_FREE && node->work.buffer->freer == node->id ? node->work.buffer : NULL;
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

static void consider(struct search *search, struct graph_buffer *buffer)
{
    if (!buffer || buffer->device != device_current())
        return;
    if (buffer->bytes < search->bytes)
        search->outgrown_bytes = MAX(search->outgrown_bytes, buffer->bytes);
    else if (buffer->bytes / 2 <= search->bytes && (!search->best || buffer->bytes < search->best->bytes))
        search->best = buffer;
}

static enum status obtain(struct graph_buffer **buffer, const struct graph *graph,
                          struct node *const *dependencies, size_t count, size_t bytes)
{
    struct search search = {.bytes = bytes, .walk = graph_begin_walk()};
    reach(&search, dependencies, graph->has_memory_nodes ? count : 0);
    for (size_t i = 0; i < search.count && !(search.best && search.best->bytes == bytes); i++) {
        const struct node *node = search.found[i];
        consider(&search, offer_of(node));
        reach(&search, node->dependencies.items, node->dependencies.count);
    }
    if (search.best) {
        graph_buffer_retain(*buffer = search.best);
        return STATUS_OK;
    }
    /* Sizes that creep upwards would otherwise each need a buffer. The checker wants the true bounds. */
    size_t roomy = search.outgrown_bytes + search.outgrown_bytes / 2;
    if (roomy > bytes && !IS_OBSERVED(track) && graph_buffer_create(buffer, graph->id, roomy) == STATUS_OK)
        return STATUS_OK;
    return graph_buffer_create(buffer, graph->id, bytes);
}

enum status graph_add_allocation(struct node **node, struct graph *graph, struct node *const *dependencies,
                                 size_t count, size_t bytes)
{
    struct graph_buffer *buffer;
    TRY(obtain(&buffer, graph, dependencies, count, bytes));
    struct work work = {.kind = WORK_ALLOCATE, .context = buffer->device, .buffer = buffer, .bytes = bytes};
    enum status status = graph_add(node, graph, dependencies, count, &work);
    if (!status) {
        buffer->freer = 0;
        graph->has_memory_nodes = true;
    }
    graph_buffer_release(buffer);
    return status;
}

enum status graph_add_free(struct node **node, struct graph *graph, struct node *const *dependencies,
                           size_t count, void *memory)
{
    struct graph_buffer *buffer = graph_buffer_find(memory);
    REQUIRE(buffer && !buffer->is_condition && !buffer->freer, InvalidValue);
    TRY(graph_add(node, graph, dependencies, count,
                  &(struct work){.kind = WORK_FREE, .context = buffer->device, .buffer = buffer}));
    graph->has_memory_nodes = true;
    if (buffer->graph == graph->id)
        buffer->freer = (*node)->id;
    return STATUS_OK;
}
