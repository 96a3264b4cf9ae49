/* Runs BANG C's kernels. neuware/bang/cores.h says how jobs and cores map onto blocks and threads. */
#ifndef HEDDLE_CPU_CORES_H
#define HEDDLE_CPU_CORES_H

#include "common/abi.h"
#include "runtime/cpu/fibers.h"

/* Whether the launch's blocks are shaped as jobs; if not, says so. */
bool cores_accept(const struct abi_launch *launch);

/* How many subtasks a job is. It is one if its cores have anything to do with each other. */
unsigned cores_subtasks_per_job(const struct abi_kernel *code, const struct abi_launch *launch);

/* Runs one subtask of the launch. */
void cores_run(const struct abi_kernel *code, const struct abi_launch *launch, void *scratch,
               struct fibers *fibers, uint64_t subtask);

/* The services of the same meaning. */
void cores_sync(uint32_t whom);
int cores_claim_copy(void *to, const void *from, uint64_t bytes);
_Noreturn void cores_fail(const char *reason);

#endif
