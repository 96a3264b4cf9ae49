/* Each thread starts on its own share of a large task, the same one at every launch, so the data that one
 * kernel leaves in a core's cache is there for the next. It then helps with the other shares. Runs are long,
 * and shrink towards the end of a share, so that all threads finish together. */
#include "runtime/cpu/shares.h"

#include "runtime/support.h"

#include <assert.h>
#include <stdalign.h>

enum { RUNS_PER_SHARE = 4 };

struct share {
    alignas(64) _Atomic uint64_t next;
    uint64_t end;
};

void shares_divide(struct task *task, unsigned threads)
{
    assert(threads > 0 && task->claimed == 0);
    uint64_t each = howmany(task->subtasks, threads);
    task->threads = threads;
    task->grain = task->flags & TASK_MAY_WAIT ? 1 : MAX(1, MIN(task->grain, each));
    if (threads == 1 || (task->flags & (TASK_LARGE | TASK_MAY_WAIT)) != TASK_LARGE)
        return;
    task->shares = aligned_alloc(alignof(struct share), threads * sizeof *task->shares);
    each = roundup(each, task->grain);
    for (unsigned i = 0; task->shares && i < threads; i++) {
        atomic_init(&task->shares[i].next, MIN(i * each, task->subtasks));
        task->shares[i].end = MIN((i + 1) * each, task->subtasks);
    }
}

static uint64_t cut_run(_Atomic uint64_t *next, uint64_t end, uint64_t parts, uint64_t grain, uint64_t most,
                        uint64_t *first)
{
    *first = *next;
    uint64_t count;
    do {
        uint64_t left = end - *first, wanted = MIN(left / parts, most);
        count = MIN(MAX(wanted - wanted % grain, grain), left);
    } while (count && !atomic_compare_exchange_weak(next, first, *first + count));
    return count;
}

uint64_t shares_claim(struct task *task, unsigned *share, uint64_t most, uint64_t *first)
{
    /* Subtasks that may wait for earlier ones start one by one, in rising order. */
    if (!task->shares)
        return cut_run(&task->claimed, task->subtasks, RUNS_PER_SHARE * task->threads, task->grain,
                       task->flags & TASK_MAY_WAIT ? 1 : most, first);
    for (unsigned tried = 0; tried < task->threads; tried++, ++*share) {
        struct share *from = &task->shares[*share % task->threads];
        uint64_t count = cut_run(&from->next, from->end, RUNS_PER_SHARE, task->grain, most, first);
        if (count) {
            task->claimed += count;
            return count;
        }
    }
    return 0;
}
