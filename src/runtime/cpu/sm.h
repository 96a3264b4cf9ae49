/* Runs launches whose blocks may wait for each other, on emulated streaming multiprocessors (SMs). An SM has
 * a thread to itself, on which each of its resident blocks is a fiber with its own scratch memory. */
#ifndef HEDDLE_SM_H
#define HEDDLE_SM_H

#include "runtime/cpu/runner.h"

#include <stdalign.h>
#include <stdatomic.h>

enum { MAX_RESIDENT_BLOCKS = 32 }; /* on one multiprocessor of any card that we report */

/* What the SMs of one launch share. A round ends when every block has come to the grid's barrier. */
struct sm_group {
    uint64_t blocks;
    unsigned count;              /* of SMs */
    bool is_cooperative;         /* its blocks are all alive from the start */
    uint32_t workspace[2];       /* for PTX that has a barrier of its own */
    _Atomic uint64_t next_block; /* of any other launch */
    _Atomic uint64_t rounds;     /* that have ended */
    _Atomic uint64_t last_round; /* that can end, since a block has returned */
    atomic_uint arrived, sleepers;
    pthread_mutex_t lock;
    pthread_cond_t moved;
};

void sm_group_open(struct sm_group *group, uint64_t blocks, unsigned count, bool is_cooperative);

/* What one SM is to do. Both functions get the memory that a block has to itself. */
struct sm_work {
    struct sm_group *group;
    unsigned number;
    uint64_t ticket; /* that orders what it prints, or 0 to leave that to the caller */
    size_t stack_bytes;
    enum status (*equip)(struct runner *memory, void *data);
    void (*run_block)(struct runner *memory, uint64_t block, void *data);
    void *data;
};

/* A body for runner_call(), which takes a struct sm_work. */
void sm_run(void *work);

/* The SM that this thread is running, or null. Whatever else runs kernels must clear it first. */
extern _Thread_local struct sm *running_sm;

/* The running block waits for something of its own, and the SM's others get a turn. */
void sm_pause(bool has_worked);

/* The services of common/abi.h. */
int sm_is_cooperative(void);
void *sm_workspace(void);
uint32_t sm_arrive(void);
void sm_wait(uint32_t token);

#endif
