/* Cooperative launches, whose blocks are all alive at once. They are dealt out to crews. A crew has a thread
 * to itself, on which each of its blocks is a fiber with its own scratch memory. */
#ifndef HEDDLE_CREWS_H
#define HEDDLE_CREWS_H

#include "runtime/cpu/runner.h"

#include <stdalign.h>
#include <stdatomic.h>

/* What the crews of one launch share. A round ends when every block has come to the grid's barrier. */
struct muster {
    unsigned blocks, crews;
    _Atomic uint64_t rounds;     /* that have ended */
    _Atomic uint64_t last_round; /* that can end, since a block has returned */
    atomic_uint crews_arrived, sleepers;
    pthread_mutex_t lock;
    pthread_cond_t moved;
};

void muster_open(struct muster *muster, unsigned blocks, unsigned crews);

/* What one crew is to do. Both functions get the memory that a block has to itself. */
struct crew_work {
    struct muster *muster;
    unsigned number;
    uint64_t ticket;
    size_t stack_bytes;
    enum status (*equip)(struct runner *memory, void *data);
    void (*run_block)(struct runner *memory, uint64_t block, void *data);
    void *data;
};

/* A body for runner_call(), which takes a struct crew_work. */
void crew_run(void *work);

/* The crew that this thread is running, or null. Whatever else runs kernels must clear it first. */
extern _Thread_local struct crew *running_crew;

/* The services of common/abi.h. */
int crew_is_cooperative(void);
uint32_t crew_arrive(void);
void crew_wait(uint32_t token);
void crew_pause(void);

#endif
