/* A launch as a task, whose subtasks are its blocks. */
#ifndef HEDDLE_GRID_H
#define HEDDLE_GRID_H

#include "runtime/cpu/order.h"
#include "runtime/cpu/sm.h"

/* The launches that the kernels of one task have made. */
struct children {
    uint64_t position; /* of its first subtask in the order of output */
    _Atomic uint64_t done;
    struct request *requests; /* guarded by the scheduler's lock */
};

struct grid {
    struct task task;
    struct abi_launch launch;
    struct program *program;
    const struct image_kernel *kernel;
    struct abi_facts facts; /* for which the code was chosen */
    const struct abi_kernel *code;
    void *binding; /* the observer's */
    bool is_child;
    struct sm_group sms; /* has no SMs unless its blocks may wait; they are then the task's subtasks */
    struct stalls stalls;
    struct children children;
    char argument_space[];
};

enum status grid_launch(struct queue *queue, struct program *program, const struct image_kernel *kernel,
                        const struct launch_config *config, void *const *arguments);

/* For children.h. A child's arguments are packed already. Output is ordered by `ticket`, then `position`. */
enum status grid_create_child(struct grid **grid, struct program *program, const struct image_kernel *kernel,
                              const struct launch_config *config, const void *arguments,
                              void *parent_binding);
void grid_run(struct grid *grid, uint64_t first, uint64_t count, uint64_t ticket, uint64_t position);
void grid_run_nested(struct grid *grid); /* all of it, from kernel code */

#endif
