/* What has run, and what CUDA's rules say came before what.
 *
 * Time is one counter, the epoch. It ticks whenever an operation or a block starts and whenever threads meet,
 * so an epoch tells who made an access. Between streams, order is kept in vector clocks (Fidge; Mattern,
 * 1988). */
#ifndef HEDDLE_CHECK_HISTORY_H
#define HEDDLE_CHECK_HISTORY_H

#include "check/findings.h"
#include "common/abi.h"
#include "runtime/backend.h"

/* For each stream, the number of the last operation that is known to be done. */
struct clock {
    uint32_t *done, size;
};

/* A stream. */
struct timeline {
    uint32_t index;
    enum queue_kind kind;
    int device;
    struct clock clock;
};

enum operation_kind { OPERATION_KERNEL, OPERATION_COPY, OPERATION_FILL };

/* It is never freed. */
struct operation {
    uint32_t number, stream;
    uint32_t root; /* the number of its ancestor that the host submitted, or its own */
    enum operation_kind kind;
    uint32_t submitted; /* an epoch */
    uint32_t settled;   /* whatever has an earlier epoch comes before it */
    struct clock clock; /* freed once it has run */
    const struct origin *origin;

    const char *name;
    const struct abi_kernel *code;
    uint32_t grid[3], block[3], dynamic_shared_bytes;
    uint32_t rounds, synced;           /* how often the grid's barrier has opened, and at which epoch last */
    struct publication **publications; /* for each block; null until one of them publishes */
};

/* A stretch of epochs in which one block, or one transfer, ran. */
struct span {
    uint32_t first, operation;
    uint64_t block;
};

__attribute__((visibility("hidden"))) extern uint32_t epoch;
uint32_t history_tick(void);
uint32_t history_begin_span(const struct operation *operation, uint64_t block);
const struct span *history_span(uint32_t when);
struct operation *history_operation(uint32_t number);

void timeline_open(struct timeline *timeline, enum queue_kind kind);
struct operation *timeline_submit(struct timeline *timeline, enum operation_kind kind,
                                  const struct origin *origin);
/* A kernel that another launched. It follows all that its family has done, and ends with its root. */
struct operation *history_add_child(const struct operation *parent);
/* Brings its clock up to what work submitted now would wait for. */
void timeline_catch_up(struct timeline *timeline);

void clock_join(struct clock *into, const struct clock *other);
void clock_clear(struct clock *clock);
bool clock_covers(const struct clock *clock, const struct operation *operation);
/* Each device's operations so far with all that they follow, and those that the host has waited for. Its
 * threads count as one. */
extern struct clock device_clocks[MAX_DEVICES], host_clock;
void host_learn(const struct operation *operation);

#endif
