/* The memory that graphs own: what their nodes allocate, and the words that decide their conditionals. It is
 * a part of the core, as the program frees it like any other memory, and waits and resets reclaim it.
 *
 * A node's address must be known as soon as it is added, so its buffer is allocated then, and stays for as
 * long as any node refers to it. Launches and frees only change whether the program has it.
 *
 * Its pages need not stay. Where the back end allows, a large buffer gets them when it is launched, and loses
 * them when other graphs have been launched since. So graphs that take turns share their memory. */
#ifndef HEDDLE_GRAPH_MEMORY_H
#define HEDDLE_GRAPH_MEMORY_H

#include "runtime/fence.h"

struct graph_buffer {
    UT_hash_handle hh;
    void *start;
    size_t bytes;
    int device;
    unsigned references;
    bool is_in_use;  /* by the program */
    uint64_t graph;  /* the id of the one that made it */
    uint64_t freer;  /* the id of the node there that frees it, until another takes it over */
    bool is_claimed; /* by an executable */
    bool is_condition, has_conditional;
    uint32_t initial; /* a condition's value when a launch starts */
    struct graph_buffer *next_condition;

    struct fence *fence;     /* behind its last use */
    bool is_resident;        /* it has pages, or will have at its first touch */
    uint64_t generation;     /* changes when a purge that is waiting in a stream must not happen any more */
    uint64_t purging_stream; /* the id of the one where later uses are sure to come after that purge */
    struct buffer_list *list;
    struct graph_buffer *prev, *next;
};

/* The caller has the one reference. When the last goes, the buffer is freed as soon as its work is done. */
enum status graph_buffer_create(struct graph_buffer **buffer, uint64_t graph, size_t bytes);
struct graph_buffer *graph_buffer_find(const void *start);
void graph_buffer_retain(struct graph_buffer *buffer);
void graph_buffer_release(struct graph_buffer *buffer);

/* Before a launch submits anything, it admits each of its buffers and then makes room. */
enum status graph_buffer_admit(struct graph_buffer *buffer, struct fence *fence, struct stream *stream);
void graph_memory_make_room(const struct fence *fence, struct stream *stream);

/* Notes that a launch allocates or frees it. It fails if that has been done already. */
enum status graph_buffer_set_in_use(struct graph_buffer *buffer, bool is_in_use);
/* The program's own frees, after a wait and in a stream. They return false if the memory must be freed in the
 * ordinary way. */
bool graph_buffer_take_back(void *memory, enum status *outcome);
bool graph_buffer_take_back_in(struct stream *stream, void *memory, enum status *outcome);
bool graph_buffer_is_idle(const void *memory);

/* A condition's handle is the address of its word, so a kernel sets it with a store. */
enum status condition_create(void **word, struct graph_buffer **list, uint64_t graph, uint32_t initial);
struct graph_buffer *condition_find(const void *word);
void conditions_clear(struct graph_buffer *list);

/* Frees those that only waited for their work. */
void graph_memory_settle(void);

/* These concern the current device, and count what is resident. */
void graph_memory_trim(void);
size_t graph_memory_bytes(void);
size_t graph_memory_peak_bytes(void);
void graph_memory_forget_peak(void);
void graph_memory_reset(bool whole_device);

#endif
