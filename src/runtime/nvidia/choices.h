/* Choices as the driver's conditional nodes. */
#ifndef HEDDLE_NVIDIA_CHOICES_H
#define HEDDLE_NVIDIA_CHOICES_H

#include "runtime/backend.h"

enum status choices_record(struct queue *queue, const struct choice *choice); /* the back end's hook */

#endif
