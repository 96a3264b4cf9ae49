/* Nodes that allocate and free. An allocation takes over a buffer that one of its ancestors has freed. */
#ifndef HEDDLE_GRAPH_MEMORY_NODES_H
#define HEDDLE_GRAPH_MEMORY_NODES_H

#include "runtime/graph/graph.h"

/* These add a node, as graph_add does. */
enum status graph_add_allocation(struct node **node, struct graph *graph, struct node *const *dependencies,
                                 size_t count, size_t bytes);
enum status graph_add_free(struct node **node, struct graph *graph, struct node *const *dependencies,
                           size_t count, void *memory);

#endif
