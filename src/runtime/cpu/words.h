/* Words of memory that a queue writes, or waits for. */
#ifndef HEDDLE_WORDS_H
#define HEDDLE_WORDS_H

#include "runtime/backend.h"

enum status words_submit(struct queue *queue, const struct word_operation *operation);

#endif
