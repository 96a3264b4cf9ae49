/* Tasks that are made once and run many times. These are the back end's hooks. */
#ifndef HEDDLE_CPU_RECORDING_H
#define HEDDLE_CPU_RECORDING_H

#include "runtime/backend.h"

enum status recording_begin(struct queue **queue);
enum status recording_end(struct queue *queue, struct recording **recording);
enum status recording_replay(struct queue *queue, struct recording *recording);
void recording_discard(struct recording *recording);
enum status recording_add_conditional(struct queue *queue, const struct conditional *conditional);

#endif
