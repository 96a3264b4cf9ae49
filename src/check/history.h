/* What has run, and what CUDA's rules say came before what.
 *
 * Time is one counter, the epoch. It ticks whenever an operation or a block starts and whenever threads
 * synchronise, so an epoch tells who made an access. Between streams, order is kept in vector clocks (Fidge;
 * Mattern, 1988). They are sparse, so that work costs the same however many streams there are: what the host
 * has waited for is marked in the operations themselves, and is in no clock. */
#ifndef HEDDLE_CHECK_HISTORY_H
#define HEDDLE_CHECK_HISTORY_H

#include "check/findings.h"
#include "common/abi.h"
#include "runtime/backend.h"

/* The operations that are known to be done: all up to a number, and beyond that the last of some streams. */
struct clock {
    uint32_t floor, count;
    struct operation **lasts; /* in the order of their streams */
};

/* A stream. */
struct timeline {
    uint32_t index;
    enum queue_kind kind;
    int context;
    struct clock clock;
    struct operation *last;
};

enum operation_kind { OPERATION_KERNEL, OPERATION_COPY, OPERATION_FILL };

/* It is never freed. */
struct operation {
    uint32_t number, stream;
    uint32_t root; /* the number of its ancestor that the host submitted, or its own */
    enum operation_kind kind;
    uint32_t submitted;         /* an epoch */
    uint32_t settled;           /* whatever has an earlier epoch comes before it */
    uint32_t awaited;           /* the epoch at which the host learned that a root is done, or 0 */
    struct clock clock;         /* freed once it has run, unless the host may poll what it wrote */
    struct operation *previous; /* in its stream */
    struct claim *claims;       /* on pages of the host's, until it is awaited */
    const struct origin *origin;

    const char *name;
    const struct abi_kernel *code;
    uint32_t grid[3], block[3], dynamic_shared_bytes;
    uint32_t rounds, synced;           /* how often the grid's barrier has opened, and at which epoch last */
    struct publication **publications; /* for each block; null until one of them publishes */
    void *workspace;                   /* of a cooperative launch, once its PTX has asked for it */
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
bool operation_follows(const struct operation *operation, const struct operation *earlier);
/* Each context's operations so far, with all that they follow. */
extern struct clock context_clocks[MAX_CONTEXTS];

/* The host's threads count as one. */
bool host_has_awaited(const struct operation *operation);
void host_learn_clock(const struct clock *clock);
/* Gives each operation once after the host has learned of it, or else null. */
struct operation *host_next_news(void);

#endif
