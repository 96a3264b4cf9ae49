/* There are as many permits as threads were asked for, and a thread needs one to run a task. The last permit
 * is kept for the host, which usually waits right after it launches: it then runs the task itself, and nobody
 * has to be woken when that ends. Only when the host stays away, or sleeps, does a worker take its permit.
 *
 * An idle worker spins briefly and then sleeps. While it spins it leaves a small task alone for a moment, so
 * a launch and its wait stay on one core. */
#include "runtime/cpu/scheduler.h"

#include "common/processor.h"
#include "runtime/clock.h"
#include "runtime/cpu/marker.h"
#include "runtime/cpu/shares.h"
#include "runtime/cpu/sm.h"
#include "runtime/device.h"
#include "runtime/observer.h"
#include "runtime/support.h"

#include <assert.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdalign.h>
#include <unistd.h>

enum {
    POLL_NANOSECONDS = 1000,
    YIELD_NANOSECONDS = 20000, /* after this, a spinning worker lets other threads have its core */
    SPIN_NANOSECONDS = 200000,
    ABSENCE_NANOSECONDS = 200000, /* after this, the host is away */
    STALL_MICROSECONDS = 20000,
    MAX_QUEUE_LENGTH = 4096,
    MAX_EXTRA_PERMITS = 256,
};

static_assert(TASK_LARGE == 1, "an offer keeps this flag in its lowest bit");
static_assert(offsetof(struct cpu_queue, waiter.node) == 0, "a node of the ready heap is cast to its queue");

pthread_mutex_t scheduler_lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;

/* A host thread that has nothing to do but wait. */
struct sleeper {
    struct waiter waiter;
    struct scope awaited;
    bool is_done;
    pthread_cond_t done;
};

struct permit {
    struct permit *prev, *next;
    const struct task *task;
};

static struct {
    unsigned threads, permits, running;
    unsigned started, awake, asleep; /* workers */
    unsigned tasks_that_may_wait;
    bool has_watchdog;
    sem_t wakeup;
    struct permit *taken;
    struct heap_node *ready; /* queues whose first task may run, the oldest first */
} pool;

/* Written under the lock, and read without it. */
static struct {
    /* The ticket of a task that wants a thread, doubled, plus TASK_LARGE if it has that flag. */
    alignas(64) _Atomic uint64_t offer;
    alignas(64) _Atomic uint64_t retirements;
    atomic_uint active_hosts; /* that wait and are not asleep */
    atomic_bool host_is_away;
} published;

static _Thread_local unsigned thread_number; /* 0 for the host */
static _Thread_local uint64_t working_since;

#define PUBLISH(field, value) atomic_store_explicit(&published.field, value, memory_order_relaxed)

static void *work(void *unused);

/* Our threads leave the program's signals to its own, except those that a fault raises. */
static bool start_thread(void *(*function)(void *))
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGPROF};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, function, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started)
        pthread_detach(thread);
    return started;
}

static uint64_t unclaimed(const struct task *task)
{
    return task->subtasks - task->claimed;
}

static void withdraw(struct cpu_queue *queue)
{
    if (queue->is_ready)
        heap_remove(&pool.ready, &queue->waiter.node);
    queue->is_ready = false;
}

/* Subtasks are claimed without the lock, so a task that has none left is noticed only here. */
static struct task *oldest_ready(void)
{
    while (pool.ready && !unclaimed(((struct cpu_queue *)pool.ready)->first))
        withdraw((struct cpu_queue *)pool.ready);
    return pool.ready ? ((struct cpu_queue *)pool.ready)->first : NULL;
}

static bool suits_host(const struct task *task, const struct scope *awaited, unsigned unwanted)
{
    return task && task->queue->is_ready && unclaimed(task) && !(task->flags & unwanted) &&
           scope_covers(*awaited, task);
}

/* What lies deeper than the front of a line is left to the workers. */
static struct task *find_awaited_task(const struct scope *awaited)
{
    struct task *task = awaited->queue ? awaited->queue->first : NULL;
    for (int kind = 0; !suits_host(task, awaited, TASK_HOST_CODE | TASK_LOOPS); kind++) {
        if (kind > QUEUE_INDEPENDENT)
            return NULL;
        task = order_oldest(awaited->context, kind);
    }
    return task;
}

/* A host thread takes only what it waits for: anything else might in turn be waiting for that thread. */
static struct task *find_task(const struct scope *awaited)
{
    struct task *oldest = pool.running < pool.permits ? oldest_ready() : NULL;
    if (!oldest || !awaited || suits_host(oldest, awaited, TASK_HOST_CODE))
        return oldest;
    return find_awaited_task(awaited);
}

static unsigned workers_allowed(void)
{
    unsigned hosts = MAX(published.active_hosts, published.host_is_away ? 0 : 1);
    return pool.permits > hosts ? pool.permits - hosts : 1;
}

/* Wakes at most two workers, and each of those more, so that no thread pays for waking a large pool. */
static void advertise(void)
{
    const struct task *task = find_task(NULL);
    PUBLISH(offer, task ? task->ticket * 2 + (task->flags & TASK_LARGE) : 0);
    if (!task)
        return;
    uint64_t wanted = MIN(workers_allowed(), pool.running + MIN(unclaimed(task), pool.permits));
    for (int i = 0; i < 2 && pool.awake < wanted; i++) {
        if (pool.asleep > 0) {
            pool.asleep--;
            sem_post(&pool.wakeup);
        } else if (!start_thread(work)) {
            return;
        }
        pool.awake++;
    }
}

static void retire_first(struct cpu_queue *queue)
{
    struct task *task = queue->first;
    if (task->marker)
        marker_pass(task->marker, task->ticket);
    if (task->flags & TASK_MAY_WAIT && --pool.tasks_that_may_wait == 0)
        pool.permits = pool.threads;
    withdraw(queue);
    order_remove_first(queue);
    PUBLISH(retirements, published.retirements + 1);
    if (!busy_queues) {
        PUBLISH(host_is_away, false);
        marker_note_idle();
    }
}

/* Retires the queue's tasks until one must wait, or has something to run. */
static void advance(struct waiter *waiter)
{
    struct cpu_queue *queue = (struct cpu_queue *)waiter;
    waiter->wake = advance;
    for (const struct task *task; (task = queue->first) && !order_await_turn(waiter, task);
         retire_first(queue))
        if (task->subtasks > 0) {
            heap_add(&pool.ready, &waiter->node,
                     task->flags & TASK_LOOPS ? order_take_ticket() : task->ticket);
            queue->is_ready = true;
            return;
        }
}

/* For a queue that has a new first task. */
static void settle(struct cpu_queue *queue)
{
    advance(&queue->waiter);
    order_wake();
}

static bool permit_is_reserved(void)
{
    return scheduler_is_caller() && !published.host_is_away && published.active_hosts == 0;
}

void scheduler_check_on_host(void)
{
    if (!permit_is_reserved() || clock_nanoseconds() - working_since <= ABSENCE_NANOSECONDS)
        return;
    HOLD(&scheduler_lock);
    PUBLISH(host_is_away, true);
    advertise();
}

/* While the host's permit is unused a worker's runs start short, so that it notices how long that lasts. */
static void run_subtasks(struct task *task)
{
    unsigned share = thread_number;
    uint64_t done = 0, first, count;
    while ((count = shares_claim(task, &share, permit_is_reserved() ? done : UINT64_MAX, &first))) {
        done += count;
        task->run(task, first, count);
        scheduler_check_on_host();
    }
}

static void permit_all_at_once(const struct task *task)
{
    assert(task->flags & TASK_MAY_WAIT); /* or the extra permits would never be taken back */
    pool.permits = MAX(pool.permits, pool.running + task->subtasks);
    if (scheduler_is_caller())
        PUBLISH(host_is_away, true);
}

static void take_part(struct task *task)
{
    IN_CONTEXT(task->queue->context);
    OBSERVE(begin_task, task->note);
    if (task->flags & TASK_TOGETHER && task->threads == 0)
        permit_all_at_once(task);
    struct permit permit = {.task = task};
    DL_APPEND(pool.taken, &permit);
    pool.running++;
    task->runners++;
    bool is_single = task->subtasks == 1;
    if (is_single)
        atomic_store_explicit(&task->claimed, 1, memory_order_relaxed);
    else if (task->threads == 0)
        shares_divide(task, pool.threads);
    advertise();
    pthread_mutex_unlock(&scheduler_lock);
    if (is_single)
        task->run(task, 0, 1);
    else
        run_subtasks(task);
    pthread_mutex_lock(&scheduler_lock);
    DL_DELETE(pool.taken, &permit);
    pool.running--;
    if (--task->runners > 0 || unclaimed(task))
        return;
    struct cpu_queue *queue = task->queue;
    retire_first(queue);
    settle(queue);
}

/* Returns whether there is an offer to take up, or false once none has been made for a while. */
static bool watch_offers(void)
{
    uint64_t previous = 0, now = clock_nanoseconds(), last_seen = now;
    while (now - last_seen < SPIN_NANOSECONDS) {
        uint64_t offer = published.offer;
        if (offer && (offer & TASK_LARGE || offer == previous))
            return true;
        previous = offer;
        if (offer)
            last_seen = now;
        else if (now - last_seen > YIELD_NANOSECONDS)
            sched_yield();
        for (uint64_t next = now + POLL_NANOSECONDS; (now = clock_nanoseconds()) < next;)
            processor_relax();
    }
    return false;
}

static void idle(void)
{
    advertise();
    if (pool.awake <= workers_allowed()) {
        pthread_mutex_unlock(&scheduler_lock);
        bool offered = watch_offers();
        pthread_mutex_lock(&scheduler_lock);
        if (offered || find_task(NULL))
            return;
    }
    assert(pool.awake > 0);
    pool.awake--;
    pool.asleep++;
    pthread_mutex_unlock(&scheduler_lock);
    while (sem_wait(&pool.wakeup) != 0)
        continue;
    pthread_mutex_lock(&scheduler_lock);
}

static void *work(void *unused)
{
    pthread_setname_np(pthread_self(), "heddle-worker");
    pthread_mutex_lock(&scheduler_lock);
    thread_number = ++pool.started;
    for (;;) {
        working_since = clock_nanoseconds();
        for (struct task *task; (task = find_task(NULL));)
            take_part(task);
        idle();
    }
    return unused;
}

static uint64_t progress(void)
{
    uint64_t sum = published.retirements;
    for (const struct permit *permit = pool.taken; permit; permit = permit->next)
        sum += permit->task->claimed;
    return sum;
}

/* A GPU runs many kernels at once, and programs count on it: one spins until another stream's has run. Under
 * the checker each block that waits needs a thread too. While such tasks exist and nothing moves, this
 * thread adds permits. */
static void *watchdog(void *unused)
{
    HOLD(&scheduler_lock);
    while (pool.tasks_that_may_wait > 0) {
        uint64_t before = progress();
        pthread_mutex_unlock(&scheduler_lock);
        usleep(STALL_MICROSECONDS);
        pthread_mutex_lock(&scheduler_lock);
        assert(pool.permits >= pool.threads && (pool.running > 0) == (pool.taken != NULL));
        if (pool.tasks_that_may_wait > 0 && progress() == before) {
            unsigned most = pool.threads * MAX_RESIDENT_BLOCKS + MAX_EXTRA_PERMITS;
            if (pool.running >= pool.permits && pool.permits < most)
                pool.permits = MIN(pool.permits + howmany(pool.permits, 2), most);
            PUBLISH(host_is_away, true);
            advertise();
        }
    }
    pool.has_watchdog = false;
    return unused;
}

void scheduler_open(unsigned threads)
{
    pool.threads = pool.permits = threads;
    sem_init(&pool.wakeup, false, 0);
}

static void admit(const struct task *task)
{
    if (task->flags & TASK_MAY_WAIT) {
        pool.tasks_that_may_wait++;
        pool.has_watchdog = pool.has_watchdog || start_thread(watchdog);
    }
}

void scheduler_insert(struct task *earlier, struct task *task)
{
    assert(earlier->queue->length > 0 && !earlier->queue->is_recording);
    admit(task);
    order_insert(earlier, task);
}

void scheduler_submit(struct cpu_queue *queue, struct task *task)
{
    if (queue->is_recording) {
        order_append(queue, task);
        return;
    }
    admit(task);
    task->note = IS_OBSERVED(note_task) ? observer->note_task() : NULL;
    order_append(queue, task);
    if (queue->length == 1) {
        settle(queue);
        advertise();
    } else if (queue->length > MAX_QUEUE_LENGTH && !scheduler_is_caller()) {
        const struct task *middle = queue->first;
        for (int i = 0; i < MAX_QUEUE_LENGTH / 2; i++)
            middle = middle->next;
        scheduler_wait(scope_through(middle));
    }
}

/* Returns whether a task has ended, which may have left another for the caller to take. */
static bool watch_retirements(void)
{
    uint64_t before = published.retirements;
    advertise();
    if (pool.running >= pool.permits)
        return false;
    pthread_mutex_unlock(&scheduler_lock);
    uint64_t end = clock_nanoseconds() + SPIN_NANOSECONDS;
    while (published.retirements == before && clock_nanoseconds() < end)
        processor_relax();
    pthread_mutex_lock(&scheduler_lock);
    return published.retirements != before;
}

static void wake_if_done(struct waiter *waiter)
{
    struct sleeper *sleeper = (struct sleeper *)waiter;
    sleeper->is_done = !order_await(waiter, sleeper->awaited);
    if (sleeper->is_done)
        pthread_cond_signal(&sleeper->done);
}

static void sleep_until_done(struct scope scope)
{
    assert(published.active_hosts > 0);
    struct sleeper sleeper = {{.wake = wake_if_done}, scope, false, PTHREAD_COND_INITIALIZER};
    PUBLISH(active_hosts, published.active_hosts - 1);
    PUBLISH(host_is_away, true);
    advertise();
    for (wake_if_done(&sleeper.waiter); !sleeper.is_done;)
        pthread_cond_wait(&sleeper.done, &scheduler_lock);
    PUBLISH(active_hosts, published.active_hosts + 1);
}

void scheduler_wait(struct scope scope)
{
    if (scope_is_done(scope))
        return;
    PUBLISH(active_hosts, published.active_hosts + 1);
    do {
        struct task *task = find_task(&scope);
        if (task)
            take_part(task);
        else if (!watch_retirements())
            sleep_until_done(scope);
    } while (!scope_is_done(scope));
    PUBLISH(active_hosts, published.active_hosts - 1);
    advertise();
}

bool scheduler_is_caller(void)
{
    return thread_number > 0;
}
