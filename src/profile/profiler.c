/* The profiler as an observer of the runtime. It is at work only in a process that `heddle profile` started.
 * It changes the order of nothing: it writes down each call of the back end, and counts each launch. */
#include "common/shared_file.h"
#include "profile/counting.h"
#include "runtime/clock.h"
#include "runtime/device.h"
#include "runtime/observer.h"
#include "runtime/support.h"
#include "runtime/transfer.h"

#include <stdio.h>
#include <unistd.h>

/* What goes with a task, from the call that submits it until it is done. */
struct work {
    struct ledger_event *event;
    struct counting *counting;
};

struct ledger *ledger;
static const struct backend *inner;
static _Thread_local struct work submitting;
static _Thread_local unsigned transfer_flags;

/* Returns null once the ledger is full. */
static struct ledger_event *add_event(enum event_kind kind, const void *queue, const void *subject)
{
    uint64_t index = ledger->event_count++, now = clock_nanoseconds();
    if (index >= MAX_EVENTS)
        return NULL;
    ledger->events[index] = (struct ledger_event){.kind = kind,
                                                  .thread = gettid(),
                                                  .device = device_current(),
                                                  .queue = (uintptr_t)queue,
                                                  .subject = (uintptr_t)subject,
                                                  .called = now,
                                                  .returned = now};
    return &ledger->events[index];
}

static void set_label(struct ledger_event *event, const char *text)
{
    if (event)
        snprintf(event->label, sizeof event->label, "%s", text);
}

static struct ledger_event *begin_call(enum event_kind kind, const struct queue *queue)
{
    submitting = (struct work){.event = add_event(kind, queue, NULL)};
    return submitting.event;
}

static enum status end_call(struct ledger_event *event, enum status status)
{
    if (event) {
        event->returned = clock_nanoseconds();
        if (submitting.event == event) { /* no task took it over */
            event->started = event->called;
            event->finished = event->returned;
            event->kind = status ? EVENT_VOID : event->kind;
        }
    }
    submitting = (struct work){0};
    return status;
}

/* A launch from a kernel is counted, but has no place of its own on the timeline. */
static void *bind_child(void *parent, const char *name, struct abi_launch *launch,
                        const struct abi_kernel *code)
{
    (void)parent, (void)name;
    struct counting *counting = counting_open(launch, code);
    ledger->lost_launches += !counting;
    return counting;
}

static void *bind_launch(struct abi_launch *launch, const struct abi_kernel *code)
{
    return submitting.counting = bind_child(NULL, NULL, launch, code);
}

static void unbind_child(void *counting)
{
    if (counting)
        counting_close(counting, NULL);
}

static void *note_task(void)
{
    struct work *work = submitting.event || submitting.counting ? malloc(sizeof *work) : NULL;
    if (work)
        *work = submitting;
    submitting = (struct work){0};
    return work;
}

static void begin_task(void *note)
{
    struct ledger_event *event = note ? ((struct work *)note)->event : NULL;
    if (event && !event->started)
        event->started = clock_nanoseconds();
}

static void end_task(void *note)
{
    begin_task(note);
    AUTO_FREE struct work *work = note;
    if (work && work->event)
        work->event->finished = clock_nanoseconds();
    if (work && work->counting)
        counting_close(work->counting, work->event);
}

static enum status launch_kernel(struct queue *queue, struct program *program,
                                 const struct image_kernel *kernel, const struct launch_config *config,
                                 void *const *arguments)
{
    struct ledger_event *event = begin_call(EVENT_VOID, queue); /* until it has been counted */
    enum status status = inner->launch(queue, program, kernel, config, arguments);
    ledger->lost_launches += status == STATUS_NoKernelImageForDevice;
    return end_call(event, status);
}

static void note_transfer(const struct transfer *transfer, unsigned flags)
{
    (void)transfer;
    transfer_flags = flags;
}

static bool is_on_device(const void *address, unsigned *detail)
{
    struct allocation allocation;
    if (memory_find(address, &allocation))
        return allocation.kind != MEMORY_PINNED && allocation.kind != MEMORY_REGISTERED;
    *detail |= COPY_IS_PAGEABLE;
    return false;
}

static enum event_kind kind_of_transfer(const struct transfer *transfer, unsigned *detail)
{
    if (!transfer->from.start)
        return EVENT_FILL;
    bool to_device = is_on_device(transfer->to.start, detail);
    if (is_on_device(transfer->from.start, detail) == to_device)
        return EVENT_COPY_WITHIN;
    return to_device ? EVENT_COPY_IN : EVENT_COPY_OUT;
}

static enum status submit_transfer(struct queue *queue, const struct transfer *transfer)
{
    unsigned detail = (transfer->returns == RETURN_AT_ONCE ? 0 : COPY_HOLDS_HOST) |
                      (transfer_flags & TRANSFER_ASYNCHRONOUS ? COPY_IS_ASYNCHRONOUS : 0);
    struct ledger_event *event = begin_call(kind_of_transfer(transfer, &detail), queue);
    if (event) {
        event->detail = detail;
        event->demand.memory_bytes = transfer->width * transfer->height * transfer->depth;
    }
    return end_call(event, inner->transfer(queue, transfer));
}

static enum status run_routine(struct queue *queue, const struct heddle_routine *routine)
{
    struct ledger_event *event = begin_call(EVENT_ROUTINE, queue);
    set_label(event, routine->name);
    return end_call(event, inner->run(queue, routine));
}

struct timed_run {
    struct ledger_event *event;
    void (*run)(void *data);
    void *data;
};

static void run_timed(void *data)
{
    const struct timed_run *timed = data;
    timed->event->started = clock_nanoseconds();
    timed->run(timed->data);
    timed->event->finished = clock_nanoseconds();
}

/* On a card this would be a launch, which holds the host for no time. */
static enum status run_here(struct queue *queue, const char *name, void (*run)(void *data), void *data)
{
    struct timed_run timed = {add_event(EVENT_ROUTINE, queue, NULL), run, data};
    if (!timed.event)
        return inner->run_here(queue, name, run, data);
    set_label(timed.event, name);
    enum status status = inner->run_here(queue, name, run_timed, &timed);
    if (status)
        timed.event->kind = EVENT_VOID;
    return status;
}

static enum status call_host(struct queue *queue, void (*function)(void *data, enum status fault), void *data)
{
    struct ledger_event *event = begin_call(EVENT_HOST_FUNCTION, queue);
    return end_call(event, inner->call(queue, function, data));
}

_Static_assert(LEDGER_DEVICES >= MAX_DEVICES, "the report tells every device apart");

static const enum ledger_ordering orderings[] = {[QUEUE_LEGACY] = LEDGER_LEGACY,
                                                 [QUEUE_BLOCKING] = LEDGER_BLOCKING,
                                                 [QUEUE_INDEPENDENT] = LEDGER_INDEPENDENT};

static struct queue *create_queue(enum queue_kind kind)
{
    struct queue *queue = inner->create_queue(kind);
    struct ledger_event *event = queue ? add_event(EVENT_QUEUE, queue, NULL) : NULL;
    if (event)
        event->detail = orderings[kind];
    return queue;
}

/* A program may poll a million times, and only the last tells it anything. */
static enum status note_wait(enum status status, uint64_t called, struct queue *queue, struct marker *marker)
{
    bool waited = status != STATUS_NotReady && status != STATUS_NotPermitted;
    struct ledger_event *event = waited ? add_event(EVENT_WAIT, queue, marker) : NULL;
    if (event)
        event->called = called;
    return status;
}

static enum status wait_for_queue(struct queue *queue, enum wait_mode mode)
{
    uint64_t called = clock_nanoseconds();
    return note_wait(inner->wait(queue, mode), called, queue, NULL);
}

static enum status wait_for_marker(struct marker *marker, enum wait_mode mode)
{
    uint64_t called = clock_nanoseconds();
    return note_wait(inner->wait_for_marker(marker, mode), called, NULL, marker);
}

static enum status place_marker(struct queue *queue, struct marker *marker)
{
    add_event(EVENT_PLACE, queue, marker);
    return inner->place_marker(queue, marker);
}

static enum status follow_marker(struct queue *queue, struct marker *marker)
{
    add_event(EVENT_FOLLOW, queue, marker);
    return inner->follow_marker(queue, marker);
}

static void annotate(enum annotation kind, const struct queue *queue, uint64_t subject, const char *text)
{
    static const enum event_kind kinds[] = {[ANNOTATE_NAME] = EVENT_NAME,
                                            [ANNOTATE_MARK] = EVENT_MARK,
                                            [ANNOTATE_BEGIN] = EVENT_BEGIN,
                                            [ANNOTATE_END] = EVENT_END};
    struct ledger_event *event = add_event(kinds[kind], queue, NULL);
    if (event)
        event->subject = subject;
    set_label(event, text);
}

static const struct backend *wrap(const struct backend *cpu, const struct observer_controls *controls)
{
    (void)controls;
    static struct backend profiled;
    profiled = *(inner = cpu);
    profiled.create_queue = create_queue;
    profiled.launch = launch_kernel;
    profiled.transfer = submit_transfer;
    profiled.run = run_routine;
    profiled.run_here = run_here;
    profiled.call = call_host;
    profiled.wait = wait_for_queue;
    profiled.place_marker = place_marker;
    profiled.follow_marker = follow_marker;
    profiled.wait_for_marker = wait_for_marker;
    return &profiled;
}

static const struct observer profiler = {
    .instrumentation = "--counters",
    .wrap = wrap,
    .enter = calls_enter,
    .leave = calls_leave,
    .transfer = note_transfer,
    .annotate = annotate,
    .note_task = note_task,
    .begin_task = begin_task,
    .end_task = end_task,
    .bind = bind_launch,
    .bind_child = bind_child,
    .unbind_child = unbind_child,
    .begin_run = worker_begin_run,
    .end_run = worker_end_run,
};

__attribute__((constructor)) static void start_profiling(void)
{
    const char *folder = getenv(LEDGER_VARIABLE);
    ledger = folder && !observer ? shared_file_create(folder, sizeof *ledger) : NULL;
    if (!ledger)
        return;
    ledger->process = getpid();
    observer = &profiler;
}
