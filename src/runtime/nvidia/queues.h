/* Queues and markers, as the driver's streams and events. */
#ifndef HEDDLE_NVIDIA_QUEUES_H
#define HEDDLE_NVIDIA_QUEUES_H

#include "runtime/nvidia/driver.h"

/* Enters the queue's context, and gives its stream. */
enum status queue_enter(struct card_stream **stream, struct queue *queue);

/* The back end's hooks. */
enum status queue_native_stream(void **stream, struct queue *queue);
struct queue *queue_create(enum queue_kind kind);
struct queue *queue_create_urgent(enum queue_kind kind, int priority);
enum status queue_prioritise(struct queue *queue, int priority);
void queue_destroy(struct queue *queue);
enum status queue_call(struct queue *queue, void (*function)(void *data, enum status fault), void *data);
enum status queue_use_word(struct queue *queue, const struct word_operation *operation);
bool queue_is_calling(void);
enum status queue_wait(struct queue *queue, enum wait_mode mode);
struct marker *queue_create_marker(void);
void queue_destroy_marker(struct marker *marker);
enum status queue_place_marker(struct queue *queue, struct marker *marker);
enum status queue_follow_marker(struct queue *queue, struct marker *marker);
enum status queue_wait_for_marker(struct marker *marker, enum wait_mode mode);
double queue_seconds_between(struct marker *start, struct marker *end);

#endif
