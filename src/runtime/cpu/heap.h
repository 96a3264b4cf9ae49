/* A pairing heap (Fredman, Sedgewick, Sleator and Tarjan, 1986). Its nodes lie in the objects that it orders,
 * so nothing can fail. A heap is a pointer to the node with the least key, or null. */
#ifndef HEDDLE_HEAP_H
#define HEDDLE_HEAP_H

#include <stdint.h>

struct heap_node {
    uint64_t key;
    struct heap_node *child, *next;
    struct heap_node *prev; /* a sibling, or the parent of a first child */
};

void heap_add(struct heap_node **heap, struct heap_node *node, uint64_t key);
void heap_remove(struct heap_node **heap, struct heap_node *node);

#endif
