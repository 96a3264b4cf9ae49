/* Graphs as programs build them: nodes of work, and the edges that order them. As in CUDA, one thread at a
 * time may use a graph. */
#ifndef HEDDLE_GRAPH_H
#define HEDDLE_GRAPH_H

#include "runtime/graph/work.h"

/* In the order in which they were added. */
struct nodes {
    struct node **items;
    size_t count, capacity;
};

struct node {
    struct handle handle;
    struct graph *graph;
    uint64_t id, original; /* the second is the id of the node that it was cloned from */
    size_t index;          /* in its graph's list */
    struct work work;
    struct tuning tuning;
    struct nodes dependencies, dependents;
    bool is_disabled;      /* only in an executable's copy */
    uint64_t walk;         /* the last that reached it */
    size_t scratch;        /* for whoever is walking */
    struct node *shortcut; /* an ancestor, for memory_nodes.c */
};

struct graph {
    struct handle handle;
    uint64_t id, original;
    struct nodes nodes; /* whoever cares about their order uses graph_nodes() */
    bool is_shuffled;
    bool has_memory_nodes;    /* and so can lose no node or edge */
    struct holding *holdings; /* of user objects */
    struct graph_buffer *conditions;
    bool is_embedded;   /* in a node, which destroys it */
    struct node *owner; /* that node */
};

enum status nodes_append(struct nodes *nodes, struct node *node);
enum status nodes_extend(struct nodes *nodes, struct node *const *others, size_t count);
void nodes_drop_repeats(struct nodes *nodes);
void nodes_clear(struct nodes *nodes);

bool graph_is_live(const void *handle);
bool node_is_live(const void *handle);
bool graph_has_nodes(const struct graph *graph, struct node *const *nodes, size_t count);

enum status graph_create(struct graph **graph);
enum status graph_clone(struct graph **clone, const struct graph *graph);
void graph_destroy(struct graph *graph, struct marker *last_use);
const struct nodes *graph_nodes(const struct graph *graph);

/* Copies the work. */
enum status graph_add(struct node **node, struct graph *graph, struct node *const *dependencies, size_t count,
                      const struct work *work);
enum status node_set(struct node *node, const struct work *work);
void node_destroy(struct node *node);
enum status node_link(struct node *from, struct node *to);
enum status node_unlink(struct node *from, struct node *to);

/* The node that was cloned from `node`, at any depth, or NULL. */
struct node *graph_find_clone(const struct graph *clone, const struct node *node);
/* Whether it has memory nodes or conditionals at any depth, whose addresses tie it to one executable at a
 * time. */
bool graph_has_buffers(const struct graph *graph);
/* A number that no node's `walk` has yet. */
uint64_t graph_begin_walk(void);
/* Lists these nodes and all that they depend on. Each one's `walk` is then `*walk`. */
enum status nodes_with_ancestors(struct nodes *found, uint64_t *walk, struct node *const *nodes,
                                 size_t count);
/* Puts each node after its dependencies, and keeps chains together. It fails if there is a cycle. */
enum status graph_sort(struct nodes *sorted, const struct graph *graph);
/* Whether such a node has another beside it, which comes neither before it nor after. */
bool nodes_have_on_branch(const struct nodes *sorted, bool (*is_such)(const struct node *node));

#endif
