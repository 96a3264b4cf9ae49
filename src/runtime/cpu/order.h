/* The order of work: which tasks may run, and which a wait covers. The scheduler's lock guards all of it.
 *
 * Every task takes a ticket from one counter. So the rules of the legacy stream need no edges between tasks:
 * a task may run when no queue that is ordered with its own still holds an earlier ticket.
 *
 * Nothing here searches the queues, of which there may be many thousands. A context keeps its tasks in a line
 * for each kind of queue, oldest first, and whoever has to wait is woken when a line or a queue has got past
 * the ticket in question. */
#ifndef HEDDLE_ORDER_H
#define HEDDLE_ORDER_H

#include "runtime/backend.h"
#include "runtime/cpu/heap.h"

#include <stdatomic.h>

/* The work up to `ticket` in a queue and in those ordered with it, or in all of a context's queues if it is
 * null. A scope may outlive its queue: queues are used again but never freed, and whatever one holds then has
 * a later ticket. */
struct scope {
    struct cpu_queue *queue;
    enum queue_kind kind;
    int context;
    uint64_t ticket;
};

enum task_flag {
    TASK_LARGE = 1 << 0,    /* worth a worker's attention at once */
    TASK_MAY_WAIT = 1 << 1, /* on another subtask, another task or the host */
    TASK_HOST_CODE = 1 << 2,
    TASK_TOGETHER = 1 << 3, /* each subtask needs a thread at once; only with TASK_MAY_WAIT */
    TASK_ONCE = 1 << 4,     /* running changes it, so each replay needs a copy */
    TASK_LOOPS = 1 << 5,    /* it may come back for ever, so all else that is ready goes first */
};

/* A piece of a queue's work, in subtasks that different threads may run: a grid's blocks, say. It is the
 * first member of an allocation from malloc, which is freed once the task is done. */
struct task {
    /* Runs some of the task's subtasks, on any thread, with no lock. A task with no subtasks needs none. */
    void (*run)(struct task *task, uint64_t first, uint64_t count);
    uint64_t subtasks, grain; /* runs are multiples of the grain */
    unsigned flags;
    struct scope after;    /* what it waits for beyond its queue */
    struct marker *marker; /* that it passes, or null */

    void *note; /* the observer's */
    struct task *next;
    struct task *older, *younger; /* in its line */
    struct cpu_queue *queue;
    uint64_t ticket;
    unsigned runners;
    unsigned threads;     /* that it has been divided for */
    struct share *shares; /* from malloc, or null if it is not worth dividing */
    _Atomic uint64_t claimed;
};

struct waiter {
    struct heap_node node; /* its key is the ticket that it waits for */
    void (*wake)(struct waiter *waiter);
};

struct cpu_queue {
    struct waiter waiter;   /* the scheduler's, for the first task */
    struct cpu_queue *next; /* among the unused */
    struct task *first, *last;
    struct heap_node *waiters;
    size_t length;
    enum queue_kind kind;
    int context;
    bool destroyed;
    bool is_ready;     /* its waiter's node is in the scheduler's heap */
    bool is_recording; /* it only collects its tasks */
};

static inline struct cpu_queue *cpu_queue_of(struct queue *handle)
{
    return (struct cpu_queue *)handle;
}

/* How many queues have tasks. Only the first task of each can be running. */
extern size_t busy_queues;

struct cpu_queue *order_create_queue(enum queue_kind kind);
void order_destroy_queue(struct cpu_queue *queue);

void order_append(struct cpu_queue *queue, struct task *task);
void order_insert(struct task *earlier, struct task *task); /* right behind it, and with its ticket */
void order_remove_first(struct cpu_queue *queue);
uint64_t order_take_ticket(void);
/* The oldest task in the context's queues of this kind, or null. */
struct task *order_oldest(int context, enum queue_kind kind);

/* Each returns false if there is nothing to wait for. Otherwise the waiter is woken when a part of that is
 * done, and must then ask again. The second is for the first task of a queue. */
bool order_await(struct waiter *waiter, struct scope scope);
bool order_await_turn(struct waiter *waiter, const struct task *task);
/* Wakes those that removals have released. They may remove more. */
void order_wake(void);

/* What a task submitted now would wait for, and what waiting for the queue means. */
struct scope scope_ahead(const struct cpu_queue *queue);
struct scope scope_submitted(const struct cpu_queue *queue);
struct scope scope_through(const struct task *task);
bool scope_covers(struct scope scope, const struct task *task);
bool scope_is_done(struct scope scope);

#endif
