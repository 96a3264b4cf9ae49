/* What one node of a graph does. */
#ifndef HEDDLE_GRAPH_WORK_H
#define HEDDLE_GRAPH_WORK_H

#include "runtime/module.h"
#include "runtime/stream.h"

/* The vendors' numbers, and then kinds of our own that programs see as kernels. */
enum work_kind {
    WORK_KERNEL = 0,
    WORK_COPY = 1,
    WORK_FILL = 2,
    WORK_HOST = 3,
    WORK_CHILD = 4,
    WORK_EMPTY = 5,
    WORK_WAIT = 6,
    WORK_RECORD = 7,
    WORK_ALLOCATE = 10,
    WORK_FREE = 11,
    WORK_CONDITIONAL = 13,
    WORK_ROUTINE = 14,
    WORK_FOREIGN = 15, /* whatever a vendor's library gave the driver */
};

struct foreign {
    struct recording *recording;
    atomic_uint references;
};

/* A description borrows what it points to. A copy owns it. */
struct work {
    enum work_kind kind;
    int context;
    union {
        struct {
            const struct function *function;
            struct launch_config config;
            void **arguments;
        } kernel;
        struct {
            struct transfer transfer;
            unsigned transfer_flags;
        };
        struct {
            void (*function)(void *data);
            void *data;
        } host;
        struct {
            struct graph_buffer *buffer; /* for a conditional, the word that decides it */
            size_t bytes;
            enum conditional_kind conditional;
        };
        struct event *event;
        struct heddle_routine routine;
        struct foreign *foreign;
    };
    struct graph **graphs; /* a child, or a conditional's bodies; a null one is copied as an empty graph */
    unsigned graph_count;
};

/* Checks a copy or a fill, and describes it for the current device. */
enum status work_describe_transfer(struct work *work, struct transfer transfer, unsigned flags);

enum status work_copy(struct work *copy, const struct work *work);
/* `last_use` is where the work last runs, or null. */
void work_clear(struct work *work, struct marker *last_use);

/* Whether it is a kernel, a routine or a transfer, which a back end can record. */
bool work_is_plain(const struct work *work);
enum status work_submit_plain(const struct work *work, struct queue *queue);
/* For host functions, events and foreign work. */
enum status work_submit_special(const struct work *work, struct stream *stream);

#endif
