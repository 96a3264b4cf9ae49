/* The memory that graphs own: what their nodes allocate, and the words that decide their choices.
 *
 * A node's address must be known as soon as it is added, so its block is allocated then, and stays for as
 * long as any node refers to it. Launches and frees only change whether the program has it. */
#ifndef HEDDLE_GRAPH_BLOCKS_H
#define HEDDLE_GRAPH_BLOCKS_H

#include "runtime/graph/graph.h"

struct block {
    UT_hash_handle hh;
    void *start;
    size_t bytes;
    int device;
    unsigned references;
    bool is_in_use;  /* by the program */
    uint64_t graph;  /* the id of the one that made it */
    uint64_t freer;  /* the id of the node there that frees it, until another takes it over */
    bool is_claimed; /* by an executable */
    bool is_condition, has_choice;
    uint32_t initial; /* a condition's value when a launch starts */
    struct block *next_condition;
};

void block_retain(struct block *block);
void block_release(struct block *block);

/* These add a node, as graph_add does. An allocation reuses a block that its dependencies have freed. */
enum status graph_add_allocation(struct node **node, struct graph *graph, struct node *const *dependencies,
                                 size_t count, size_t bytes);
enum status graph_add_free(struct node **node, struct graph *graph, struct node *const *dependencies,
                           size_t count, void *memory);

/* Notes that a launch allocates or frees it. It fails if that has been done already. */
enum status block_set_in_use(struct block *block, bool is_in_use);
/* The program's own free. Returns false if the memory must be freed in the ordinary way. */
bool block_take_back(void *memory, enum status *outcome);
bool block_is_idle(const void *memory);

/* A condition's handle is the address of its word, so a kernel sets it with a store. */
enum status condition_create(void **word, struct graph *graph, uint32_t initial);
struct block *condition_find(const void *word);
void conditions_clear(struct graph *graph);

size_t blocks_bytes(void);
size_t blocks_peak_bytes(void);
void blocks_forget_peak(void);
void blocks_reset(void);

#endif
