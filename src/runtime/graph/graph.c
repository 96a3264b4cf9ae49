#include "runtime/graph/graph.h"

#include "runtime/graph/objects.h"
#include "runtime/graph_memory.h"

#include <assert.h>

static struct handles live_graphs = HANDLES_INITIALIZER, live_nodes = HANDLES_INITIALIZER;
static _Atomic uint64_t last_id;

static size_t position_of(const struct nodes *nodes, const struct node *node)
{
    size_t i = 0;
    while (i < nodes->count && nodes->items[i] != node)
        i++;
    return i;
}

static bool nodes_contain(const struct nodes *nodes, const struct node *node)
{
    return position_of(nodes, node) < nodes->count;
}

enum status nodes_append(struct nodes *nodes, struct node *node)
{
    if (nodes->count == nodes->capacity) {
        struct node **items = reallocarray(nodes->items, 2 * nodes->capacity + 2, sizeof *items);
        REQUIRE(items, MemoryAllocation);
        *nodes = (struct nodes){items, nodes->count, 2 * nodes->capacity + 2};
    }
    nodes->items[nodes->count++] = node;
    return STATUS_OK;
}

enum status nodes_extend(struct nodes *nodes, struct node *const *others, size_t count)
{
    for (size_t i = 0; i < count; i++)
        TRY(nodes_append(nodes, others[i]));
    return STATUS_OK;
}

uint64_t graph_begin_walk(void)
{
    return ++last_id;
}

void nodes_drop_repeats(struct nodes *nodes)
{
    uint64_t walk = graph_begin_walk();
    size_t kept = 0;
    for (size_t i = 0; i < nodes->count; i++)
        if (nodes->items[i]->walk != walk) {
            nodes->items[i]->walk = walk;
            nodes->items[kept++] = nodes->items[i];
        }
    nodes->count = kept;
}

static void nodes_remove(struct nodes *nodes, const struct node *node)
{
    size_t i = position_of(nodes, node);
    assert(i < nodes->count); /* an edge is listed at both its ends */
    memmove(nodes->items + i, nodes->items + i + 1, (--nodes->count - i) * sizeof *nodes->items);
}

void nodes_clear(struct nodes *nodes)
{
    free(nodes->items);
    *nodes = (struct nodes){0};
}

bool graph_is_live(const void *handle)
{
    return handles_contain(&live_graphs, handle);
}

bool node_is_live(const void *handle)
{
    return handles_contain(&live_nodes, handle);
}

bool graph_has_nodes(const struct graph *graph, struct node *const *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!nodes || !node_is_live(nodes[i]) || nodes[i]->graph != graph)
            return false;
    return true;
}

enum status graph_create(struct graph **graph)
{
    struct graph *made = calloc(1, sizeof *made);
    if (!made || !handles_add(&live_graphs, &made->handle)) {
        free(made);
        return STATUS_MemoryAllocation;
    }
    made->id = ++last_id;
    *graph = made;
    return STATUS_OK;
}

static void discard(struct node *node, struct marker *last_use)
{
    handles_remove(&live_nodes, node);
    work_clear(&node->work, last_use);
    nodes_clear(&node->dependencies);
    nodes_clear(&node->dependents);
    free(node);
}

void graph_destroy(struct graph *graph, struct marker *last_use)
{
    handles_remove(&live_graphs, graph);
    for (size_t i = 0; i < graph->nodes.count; i++)
        discard(graph->nodes.items[i], last_use);
    nodes_clear(&graph->nodes);
    holdings_clear(&graph->holdings, last_use);
    conditions_clear(graph->conditions);
    free(graph);
}

static int by_age(const void *first, const void *second)
{
    uint64_t a = (*(struct node *const *)first)->id, b = (*(struct node *const *)second)->id;
    return (a > b) - (a < b);
}

/* Destroying a node moves the last into its place, and the order is restored only when it is wanted. */
const struct nodes *graph_nodes(const struct graph *graph)
{
    const struct nodes *all = &graph->nodes;
    if (graph->is_shuffled) {
        qsort(all->items, all->count, sizeof *all->items, by_age);
        for (size_t i = 0; i < all->count; i++)
            all->items[i]->index = i;
        ((struct graph *)graph)->is_shuffled = false;
    }
    return all;
}

static void adopt_graphs(struct node *node)
{
    for (unsigned i = 0; i < node->work.graph_count; i++)
        node->work.graphs[i]->owner = node;
}

static enum status add_edge(struct node *from, struct node *to)
{
    TRY(nodes_append(&to->dependencies, from));
    enum status status = nodes_append(&from->dependents, to);
    to->dependencies.count -= status != STATUS_OK;
    return status;
}

static enum status make_node(struct node **node, struct graph *graph, const struct work *work)
{
    struct node *made = malloc(sizeof *made);
    REQUIRE(made, MemoryAllocation);
    *made = (struct node){.graph = graph,
                          .id = ++last_id,
                          .index = graph->nodes.count,
                          .work.kind = WORK_EMPTY,
                          .tuning = DEFAULT_TUNING};
    if (work_copy(&made->work, work) || !handles_add(&live_nodes, &made->handle) ||
        nodes_append(&graph->nodes, made)) {
        discard(made, NULL);
        return STATUS_MemoryAllocation;
    }
    adopt_graphs(made);
    *node = made;
    return STATUS_OK;
}

enum status graph_add(struct node **node, struct graph *graph, struct node *const *dependencies, size_t count,
                      const struct work *work)
{
    struct node *made;
    TRY(make_node(&made, graph, work));
    for (size_t i = 0; i < count; i++) {
        const struct nodes *its = &dependencies[i]->dependents;
        bool is_repeated = its->count > 0 && its->items[its->count - 1] == made;
        enum status status = is_repeated ? STATUS_InvalidValue : add_edge(dependencies[i], made);
        if (status) {
            node_destroy(made);
            return status;
        }
    }
    *node = made;
    return STATUS_OK;
}

static enum status fill_clone(struct graph *clone, const struct graph *graph)
{
    clone->original = graph->id;
    clone->has_memory_nodes = graph->has_memory_nodes;
    for (size_t i = 0; i < graph_nodes(graph)->count; i++) {
        struct node *node = graph->nodes.items[i], *copy;
        TRY(make_node(&copy, clone, &node->work));
        copy->original = node->id;
        copy->tuning = node->tuning;
    }
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct nodes *dependencies = &graph->nodes.items[i]->dependencies;
        for (size_t j = 0; j < dependencies->count; j++)
            TRY(add_edge(clone->nodes.items[dependencies->items[j]->index], clone->nodes.items[i]));
    }
    return holdings_copy(&clone->holdings, graph->holdings);
}

enum status graph_clone(struct graph **clone, const struct graph *graph)
{
    struct graph *made;
    TRY(graph_create(&made));
    enum status status = fill_clone(made, graph);
    if (status)
        graph_destroy(made, NULL);
    else
        *clone = made;
    return status;
}

enum status node_set(struct node *node, const struct work *work)
{
    struct work old = node->work;
    TRY(work_copy(&node->work, work));
    work_clear(&old, NULL);
    adopt_graphs(node);
    return STATUS_OK;
}

void node_destroy(struct node *node)
{
    for (size_t i = 0; i < node->dependencies.count; i++)
        nodes_remove(&node->dependencies.items[i]->dependents, node);
    for (size_t i = 0; i < node->dependents.count; i++)
        nodes_remove(&node->dependents.items[i]->dependencies, node);
    struct nodes *all = &node->graph->nodes;
    assert(all->items[node->index] == node);
    struct node *last = all->items[--all->count];
    all->items[last->index = node->index] = last;
    node->graph->is_shuffled |= last != node;
    discard(node, NULL);
}

enum status node_link(struct node *from, struct node *to)
{
    bool exists = from->dependents.count < to->dependencies.count ? nodes_contain(&from->dependents, to)
                                                                  : nodes_contain(&to->dependencies, from);
    REQUIRE(from != to && !exists, InvalidValue);
    return add_edge(from, to);
}

enum status node_unlink(struct node *from, struct node *to)
{
    REQUIRE(nodes_contain(&to->dependencies, from), InvalidValue);
    nodes_remove(&to->dependencies, from);
    nodes_remove(&from->dependents, to);
    return STATUS_OK;
}

/* Copies are in the order of their originals, and come before the nodes that were added later. */
static int by_original(const void *key, const void *item)
{
    uint64_t wanted = *(const uint64_t *)key, original = (*(struct node *const *)item)->original;
    return original == 0 ? -1 : (wanted > original) - (wanted < original);
}

static const struct graph *find_copy_of_graph(const struct graph *clone, const struct graph *graph)
{
    if (clone->original == graph->id)
        return clone;
    const struct node *owner = graph->owner, *copy = owner ? graph_find_clone(clone, owner) : NULL;
    for (unsigned i = 0; copy && i < MIN(copy->work.graph_count, owner->work.graph_count); i++)
        if (owner->work.graphs[i] == graph)
            return copy->work.graphs[i];
    return NULL;
}

static struct node *find_copy(const struct graph *clone, const struct node *node)
{
    const struct nodes *all = graph_nodes(clone);
    struct node **found =
        all->count ? bsearch(&node->id, all->items, all->count, sizeof *all->items, by_original) : NULL;
    return found ? *found : NULL;
}

struct node *graph_find_clone(const struct graph *clone, const struct node *node)
{
    const struct graph *copy = find_copy_of_graph(clone, node->graph);
    return copy ? find_copy(copy, node) : NULL;
}

bool graph_has_buffers(const struct graph *graph)
{
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct work *work = &graph->nodes.items[i]->work;
        if (work->kind == WORK_CHILD ? graph_has_buffers(work->graphs[0])
                                     : work->kind >= WORK_ALLOCATE && work->kind <= WORK_CONDITIONAL)
            return true;
    }
    return false;
}

static enum status reach(struct nodes *found, uint64_t walk, struct node *const *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (nodes[i]->walk != walk) {
            nodes[i]->walk = walk;
            TRY(nodes_append(found, nodes[i]));
        }
    return STATUS_OK;
}

enum status nodes_with_ancestors(struct nodes *found, uint64_t *walk, struct node *const *nodes, size_t count)
{
    *walk = graph_begin_walk();
    TRY(reach(found, *walk, nodes, count));
    for (size_t i = 0; i < found->count; i++)
        TRY(reach(found, *walk, found->items[i]->dependencies.items, found->items[i]->dependencies.count));
    return STATUS_OK;
}

/* Kahn's algorithm with a stack, so that it follows each branch to its end. */
enum status graph_sort(struct nodes *sorted, const struct graph *graph)
{
    __attribute__((cleanup(nodes_clear))) struct nodes ready = {0};
    for (size_t i = graph_nodes(graph)->count; i-- > 0;) {
        struct node *node = graph->nodes.items[i];
        node->scratch = node->dependencies.count;
        if (node->scratch == 0)
            TRY(nodes_append(&ready, node));
    }
    while (ready.count > 0) {
        struct node *node = ready.items[--ready.count];
        TRY(nodes_append(sorted, node));
        for (size_t i = node->dependents.count; i-- > 0;)
            if (--node->dependents.items[i]->scratch == 0)
                TRY(nodes_append(&ready, node->dependents.items[i]));
    }
    return sorted->count == graph->nodes.count ? STATUS_OK : STATUS_InvalidValue;
}

/* A node follows from all earlier ones if each of those has an edge that does not pass it. */
static bool is_bypassed(const struct nodes *sorted, bool (*is_such)(const struct node *node), bool backwards)
{
    size_t last = sorted->count - 1, furthest = 0;
    for (size_t i = 0; i < sorted->count; i++) {
        const struct node *node = sorted->items[backwards ? last - i : i];
        if (furthest > i && is_such(node))
            return true;
        const struct nodes *next = backwards ? &node->dependencies : &node->dependents;
        size_t nearest = SIZE_MAX;
        for (size_t j = 0; j < next->count; j++)
            nearest = MIN(nearest, backwards ? last - next->items[j]->scratch : next->items[j]->scratch);
        furthest = MAX(furthest, nearest);
    }
    return false;
}

bool nodes_have_on_branch(const struct nodes *sorted, bool (*is_such)(const struct node *node))
{
    for (size_t i = 0; i < sorted->count; i++)
        sorted->items[i]->scratch = i;
    return is_bypassed(sorted, is_such, false) || is_bypassed(sorted, is_such, true);
}
