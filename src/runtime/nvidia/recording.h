/* Recordings as the driver's own graphs, made by its capture. These are the back end's hooks. */
#ifndef HEDDLE_NVIDIA_RECORDING_H
#define HEDDLE_NVIDIA_RECORDING_H

#include "runtime/backend.h"

enum status graphs_begin(struct queue **queue);
enum status graphs_end(struct queue *queue, struct recording **recording);
enum status graphs_replay(struct queue *queue, struct recording *recording);
void graphs_discard(struct recording *recording);

/* Waits for the current context, which the driver refuses to do while another thread is recording. */
enum status graphs_wait_for_context(void);

#endif
