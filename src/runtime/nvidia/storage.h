/* Memory on the card, and the host's memory that the card can reach. These are the back end's hooks. */
#ifndef HEDDLE_NVIDIA_STORAGE_H
#define HEDDLE_NVIDIA_STORAGE_H

#include "runtime/backend.h"

void *storage_allocate(enum memory_kind kind, size_t bytes);
void storage_release(enum memory_kind kind, void *memory, size_t bytes);
size_t storage_available(void);
enum status storage_pin(void *memory, size_t bytes, unsigned flags);
void storage_unpin(void *memory);
enum status storage_prefetch(struct queue *queue, const void *memory, size_t bytes, int device);
enum status storage_advise(const void *memory, size_t bytes, int advice, int device);
enum status storage_transfer(struct queue *queue, const struct transfer *transfer);

#endif
