/* Launches whose blocks may wait for each other. They are dealt out to crews. A crew has a thread to itself,
 * on which each of its blocks is a fiber with its own scratch memory, as a multiprocessor holds several. */
#ifndef HEDDLE_CREWS_H
#define HEDDLE_CREWS_H

#include "runtime/cpu/runner.h"

#include <stdalign.h>
#include <stdatomic.h>

enum { MAX_RESIDENT_BLOCKS = 32 }; /* on one multiprocessor of any card that we report */

/* What the crews of one launch share. A round ends when every block has come to the grid's barrier. */
struct muster {
    uint64_t blocks;
    unsigned crews;
    bool is_cooperative;         /* its blocks are all alive from the start */
    _Atomic uint64_t next_block; /* of any other launch */
    _Atomic uint64_t rounds;     /* that have ended */
    _Atomic uint64_t last_round; /* that can end, since a block has returned */
    atomic_uint crews_arrived, sleepers;
    pthread_mutex_t lock;
    pthread_cond_t moved;
};

void muster_open(struct muster *muster, uint64_t blocks, unsigned crews, bool is_cooperative);

/* What one crew is to do. Both functions get the memory that a block has to itself. */
struct crew_work {
    struct muster *muster;
    unsigned number;
    uint64_t ticket; /* that orders what it prints, or 0 to leave that to the caller */
    size_t stack_bytes;
    enum status (*equip)(struct runner *memory, void *data);
    void (*run_block)(struct runner *memory, uint64_t block, void *data);
    void *data;
};

/* A body for runner_call(), which takes a struct crew_work. */
void crew_run(void *work);

/* The crew that this thread is running, or null. Whatever else runs kernels must clear it first. */
extern _Thread_local struct crew *running_crew;

/* The running block waits for something of its own, and the crew's others get a turn. */
void crew_pause(bool has_worked);

/* The services of common/abi.h. */
int crew_is_cooperative(void);
uint32_t crew_arrive(void);
void crew_wait(uint32_t token);

#endif
