/* The part of libgomp's ABI that we use. gcc installs no header for it. */
#ifndef HEDDLE_OPENMP_GOMP_H
#define HEDDLE_OPENMP_GOMP_H

#include <stdbool.h>

int omp_get_thread_num(void);
int omp_get_num_threads(void);
int omp_get_level(void);

void GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags);
void GOMP_parallel_start(void (*body)(void *), void *data, unsigned threads);
void GOMP_parallel_end(void);

/* Each gives the caller a chunk, from `start` up to but not including `end`, or returns false. */
bool GOMP_loop_dynamic_start(long from, long to, long step, long chunk, long *start, long *end);
bool GOMP_loop_guided_start(long from, long to, long step, long chunk, long *start, long *end);
bool GOMP_loop_runtime_start(long from, long to, long step, long *start, long *end);
bool GOMP_loop_ordered_static_start(long from, long to, long step, long chunk, long *start, long *end);
bool GOMP_loop_ordered_dynamic_start(long from, long to, long step, long chunk, long *start, long *end);
bool GOMP_loop_ordered_runtime_start(long from, long to, long step, long *start, long *end);
bool GOMP_loop_runtime_next(long *start, long *end); /* follows the schedule that the loop was started with */
bool GOMP_loop_ordered_runtime_next(long *start, long *end);
void GOMP_loop_end_nowait(void);
void GOMP_ordered_start(void);
void GOMP_ordered_end(void);

void GOMP_barrier(void);
void GOMP_critical_name_start(void **lock);
void GOMP_critical_name_end(void **lock);
bool GOMP_single_start(void);
void *GOMP_single_copy_start(void);
void GOMP_single_copy_end(void *data);

void GOMP_task(void (*body)(void *), void *data, void (*copy)(void *, void *), long size, long alignment,
               bool may_wait, unsigned flags, void **dependences, int priority, void *event);
void GOMP_taskwait(void);
void GOMP_taskgroup_start(void);
void GOMP_taskgroup_end(void);

#endif
