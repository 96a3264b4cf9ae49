#include "runtime/cpu/heap.h"

#include <stddef.h>

/* Only the root's `child` means anything afterwards. */
static struct heap_node *meld(struct heap_node *a, struct heap_node *b)
{
    if (!a || !b)
        return a ? a : b;
    struct heap_node *root = b->key < a->key ? b : a, *other = root == a ? b : a;
    other->prev = root;
    other->next = root->child;
    if (root->child)
        root->child->prev = other;
    root->child = other;
    return root;
}

/* In pairs from the left, and then those from the right, which is what keeps the cost logarithmic. */
static struct heap_node *meld_siblings(struct heap_node *first)
{
    struct heap_node *pairs = NULL, *root = NULL;
    while (first) {
        struct heap_node *second = first->next, *rest = second ? second->next : NULL;
        struct heap_node *pair = meld(first, second);
        pair->next = pairs;
        pairs = pair;
        first = rest;
    }
    for (struct heap_node *rest; pairs; pairs = rest) {
        rest = pairs->next;
        root = meld(root, pairs);
    }
    return root;
}

void heap_add(struct heap_node **heap, struct heap_node *node, uint64_t key)
{
    node->key = key;
    node->child = NULL;
    *heap = meld(*heap, node);
}

void heap_remove(struct heap_node **heap, struct heap_node *node)
{
    if (node == *heap) {
        *heap = meld_siblings(node->child);
        return;
    }
    *(node->prev->child == node ? &node->prev->child : &node->prev->next) = node->next;
    if (node->next)
        node->next->prev = node->prev;
    *heap = meld(*heap, meld_siblings(node->child));
}
