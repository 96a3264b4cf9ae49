/* Runs tasks on a pool of workers, and on the host threads that wait for them. */
#ifndef HEDDLE_SCHEDULER_H
#define HEDDLE_SCHEDULER_H

#include "runtime/cpu/order.h"

#include <pthread.h>

extern pthread_mutex_t scheduler_lock;

void scheduler_open(unsigned threads);

/* These two need the lock, and may drop it for a while. The first takes over the task. */
void scheduler_submit(struct cpu_queue *queue, struct task *task);
void scheduler_wait(struct scope scope);

/* Makes a task a part of one that has not retired, to run after it. It needs the lock. */
void scheduler_insert(struct task *earlier, struct task *task);

/* For a subtask that runs long, now and then: if the host has stayed away, a worker takes its permit. */
void scheduler_check_on_host(void);

/* Whether the caller is a host function that the scheduler is running, which must not wait. */
bool scheduler_is_caller(void);

#endif
