/* What is special to BANG C: its memories, its copies, and the barriers between its cores. */
#ifndef HEDDLE_CHECK_CORES_H
#define HEDDLE_CHECK_CORES_H

#include "check/run.h"

/* These act on the running job. */
struct core *cores_create(void);
void cores_begin_job(void);
void cores_report_deadlock(void);

/* Reports an access that does not wait for an asynchronous copy of the same core. */
void cores_check_access(uint32_t site, uint32_t thread, const char *address, size_t bytes, bool writes);
void cores_finish_copy(uint32_t thread);

void add_core_probes(struct probes *probes);

#endif
