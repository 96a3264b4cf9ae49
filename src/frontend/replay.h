/* sccache does not run nvcc. It asks what `nvcc --dryrun --keep` would do, and runs those steps itself. The
 * front end's own cannot be run one by one: the passes talk through a pipe, and are repeated after a cure. So
 * that question gets one step, which is the whole job. It goes by the name of nvlink, as sccache runs only
 * the tools that it knows. */
#ifndef HEDDLE_FRONTEND_REPLAY_H
#define HEDDLE_FRONTEND_REPLAY_H

#include "frontend/job.h"

bool replay_is_wanted(const struct job *job, char **argv);
void replay_describe(const struct job *job, char **argv);

/* The job of such a step, with its folder now the current one; or NULL if the command line is no such step.
 */
struct job *replay_parse(char **argv);

#endif
