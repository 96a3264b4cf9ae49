#include "runtime/shared_events.h"

#include "common/log.h"
#include "runtime/device.h"
#include "runtime/ipc_files.h"
#include "runtime/support.h"

#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { RING = 16, MAX_EVENTS = 1 << 16 };

/* Records in different streams are passed in any order, so the latest few each have a place. */
struct counters {
    _Atomic uint32_t records;
    _Atomic uint32_t passed[RING];
    atomic_int recorders[RING]; /* processes */
};

#define FILE_BYTES (MAX_EVENTS * sizeof(struct counters))

/* One file holds all the events that a process has made, so they take one descriptor. */
struct location {
    struct ipc_file file;
    uint32_t index;
};

struct shared_event {
    struct location location;
    struct counters *all;
    atomic_uint references;
    struct shared_event *next; /* among the unused */
};

struct record {
    struct shared_event *event;
    uint32_t number;
    int recorder;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct location next_location;
static struct counters *own;
static struct shared_event *unused;

static struct counters *map_file(int descriptor)
{
    void *all = mmap(NULL, FILE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    return all == MAP_FAILED ? NULL : all;
}

static enum status add_unused(void)
{
    if (!next_location.file.token)
        TRY(ipc_file_create(&next_location.file, FILE_BYTES));
    own = own ? own : map_file(next_location.file.descriptor);
    REQUIRE(own && next_location.index < MAX_EVENTS, MemoryAllocation);
    unused = malloc(sizeof *unused);
    REQUIRE(unused, MemoryAllocation);
    *unused = (struct shared_event){.location = next_location, .all = own};
    next_location.index++;
    return STATUS_OK;
}

enum status shared_event_create(struct shared_event **event)
{
    HOLD(&lock);
    if (!unused)
        TRY(add_unused());
    *event = unused;
    unused = unused->next;
    (*event)->references = 1;
    return STATUS_OK;
}

enum status shared_event_open(struct shared_event **event, const struct ipc_handle *handle)
{
    struct location location;
    memcpy(&location, handle, sizeof location);
    REQUIRE(location.index < MAX_EVENTS, InvalidValue);
    REQUIRE(location.file.process != getpid(), DeviceUninitialized);
    int descriptor;
    TRY(ipc_file_open(&descriptor, location.file, 0, FILE_BYTES));
    struct shared_event *made = malloc(sizeof *made);
    struct counters *all = made ? map_file(descriptor) : NULL;
    close(descriptor);
    if (!all) {
        free(made);
        return STATUS_MemoryAllocation;
    }
    *made = (struct shared_event){.location = location, .all = all, .references = 1};
    *event = made;
    return STATUS_OK;
}

void shared_event_export(struct ipc_handle *handle, const struct shared_event *event)
{
    *handle = (struct ipc_handle){0};
    memcpy(handle, &event->location, offsetof(struct location, index) + sizeof event->location.index);
}

void shared_event_release(struct shared_event *event)
{
    if (--event->references > 0)
        return;
    HOLD(&lock);
    if (event->all == own) {
        LL_PREPEND(unused, event);
    } else {
        munmap(event->all, FILE_BYTES);
        free(event);
    }
}

static struct counters *counters_of(const struct shared_event *event)
{
    return &event->all[event->location.index];
}

static _Atomic uint32_t *place_of(struct record record)
{
    return &counters_of(record.event)->passed[record.number % RING];
}

/* One that has ended has no executable, even before its parent has waited for it. */
static bool is_alive(int process)
{
    char path[32], first;
    snprintf(path, sizeof path, "/proc/%d/exe", process);
    return readlink(path, &first, 1) > 0;
}

static bool is_passed(struct record record)
{
    return (int32_t)(*place_of(record) - record.number) >= 0;
}

static void pass(struct record record)
{
    *place_of(record) = record.number;
    syscall(SYS_futex, place_of(record), FUTEX_WAKE, INT_MAX);
}

static bool is_over(struct record record)
{
    if (!is_passed(record) && !is_alive(record.recorder) && !is_passed(record)) {
        log_always("process %d ended before the work that it had recorded in a shared event",
                   record.recorder);
        pass(record);
    }
    return is_passed(record);
}

static void await(struct record record)
{
    static const struct timespec nap = {.tv_nsec = 100L * 1000 * 1000};
    for (uint32_t seen = *place_of(record); !is_over(record); seen = *place_of(record))
        syscall(SYS_futex, place_of(record), FUTEX_WAIT, seen, &nap);
}

static void hold_queue(void *data, enum status fault)
{
    AUTO_FREE struct record *record = data;
    if (!fault)
        await(*record);
    shared_event_release(record->event);
}

/* It is given the record whose place it takes. */
static void succeed(void *data, enum status fault)
{
    (void)fault;
    AUTO_FREE struct record *earlier = data;
    await(*earlier);
    pass((struct record){earlier->event, earlier->number + RING, 0});
    shared_event_release(earlier->event);
}

static enum status submit(struct queue *queue, void (*function)(void *data, enum status fault),
                          struct record record)
{
    struct record *kept = malloc(sizeof *kept);
    REQUIRE(kept, MemoryAllocation);
    *kept = record;
    record.event->references++;
    enum status status = backend->call(queue, function, kept);
    if (status) {
        record.event->references--;
        free(kept);
    }
    return status;
}

enum status shared_event_record(struct shared_event *event, struct queue *queue)
{
    struct counters *counters = counters_of(event);
    uint32_t number = counters->records;
    int earlier;
    do /* so that nobody sees the new number with the old recorder */
        earlier = atomic_exchange(&counters->recorders[(number + 1) % RING], getpid());
    while (!atomic_compare_exchange_strong(&counters->records, &number, number + 1));
    number++;
    enum status status = submit(queue, succeed, (struct record){event, number - RING, earlier});
    if (status)
        pass((struct record){event, number, 0});
    return status;
}

static struct record latest(struct shared_event *event)
{
    uint32_t number = counters_of(event)->records;
    return (struct record){event, number, counters_of(event)->recorders[number % RING]};
}

enum status shared_event_follow(struct shared_event *event, struct queue *queue)
{
    struct record record = latest(event);
    return is_passed(record) ? STATUS_OK : submit(queue, hold_queue, record);
}

enum status shared_event_wait(struct shared_event *event, enum wait_mode mode)
{
    struct record record = latest(event);
    REQUIRE(mode == BLOCK || is_over(record), NotReady);
    await(record);
    return STATUS_OK;
}
