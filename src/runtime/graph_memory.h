/* The memory that graphs own: what their nodes allocate, and the words that decide their choices. It is
 * a part of the core, as the program frees it like any other memory, and waits and resets reclaim it.
 *
 * A node's address must be known as soon as it is added, so its block is allocated then, and stays for as
 * long as any node refers to it. Launches and frees only change whether the program has it.
 *
 * Its pages need not stay. Where the back end allows, a large block gets them when it is launched, and loses
 * them when other graphs have been launched since. So graphs that take turns share their memory. */
#ifndef HEDDLE_GRAPH_MEMORY_H
#define HEDDLE_GRAPH_MEMORY_H

#include "runtime/fence.h"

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

    struct fence *fence;     /* behind its last use */
    bool is_resident;        /* it has pages, or will have at its first touch */
    uint64_t tenancy;        /* changes when a purge that is waiting in a stream must not happen any more */
    uint64_t purging_stream; /* the id of the one where later uses are sure to come after that purge */
    struct block_list *list;
    struct block *prev, *next;
};

/* The caller has the one reference. When the last goes, the block is freed as soon as its work is done. */
enum status block_create(struct block **block, uint64_t graph, size_t bytes);
struct block *block_find(const void *start);
void block_retain(struct block *block);
void block_release(struct block *block);

/* Before a launch submits anything, it admits each of its blocks and then makes room. */
enum status block_admit(struct block *block, struct fence *fence, struct stream *stream);
void blocks_make_room(const struct fence *fence, struct stream *stream);

/* Notes that a launch allocates or frees it. It fails if that has been done already. */
enum status block_set_in_use(struct block *block, bool is_in_use);
/* The program's own frees, after a wait and in a stream. They return false if the memory must be freed in the
 * ordinary way. */
bool block_take_back(void *memory, enum status *outcome);
bool block_take_back_in(struct stream *stream, void *memory, enum status *outcome);
bool block_is_idle(const void *memory);

/* A condition's handle is the address of its word, so a kernel sets it with a store. */
enum status condition_create(void **word, struct block **list, uint64_t graph, uint32_t initial);
struct block *condition_find(const void *word);
void conditions_clear(struct block *list);

/* Frees those that only waited for their work. */
void blocks_settle(void);

/* These concern the current device, and count what is resident. */
void blocks_trim(void);
size_t blocks_bytes(void);
size_t blocks_peak_bytes(void);
void blocks_forget_peak(void);
void blocks_reset(bool whole_device);

#endif
