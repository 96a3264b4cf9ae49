#include "runtime/nvidia/queues.h"

#include "runtime/device.h"
#include "runtime/nvidia/cards.h"
#include "runtime/nvidia/recording.h"
#include "runtime/support.h"

struct card_queue {
    enum queue_kind kind;
    int context, priority;
    unsigned resets;            /* of the context, when the stream was made */
    struct card_stream *stream; /* null for the legacy queue */
};

struct host_call {
    void (*function)(void *data, enum status fault);
    void *data;
};

static _Thread_local bool is_calling;

static struct card_queue *card_queue_of(struct queue *handle)
{
    return (struct card_queue *)handle;
}

static enum status make_stream(struct card_queue *queue)
{
    TRY(card_enter(queue->context));
    TRY(driver.StreamCreateWithPriority(&queue->stream, queue->kind == QUEUE_INDEPENDENT, queue->priority));
    queue->resets = card_resets(queue->context);
    return STATUS_OK;
}

/* A thread's default queue outlives its context, and its stream does not. */
static bool is_stale(const struct card_queue *queue)
{
    return queue->stream && queue->resets != card_resets(queue->context);
}

enum status queue_enter(struct card_stream **stream, struct queue *handle)
{
    struct card_queue *queue = card_queue_of(handle);
    TRY(is_stale(queue) ? make_stream(queue) : card_enter(queue->context));
    *stream = queue->stream;
    return STATUS_OK;
}

enum status queue_native_stream(void **stream, struct queue *queue)
{
    return queue_enter((struct card_stream **)stream, queue);
}

/* Declares `stream`. */
#define ENTER(queue)            \
    struct card_stream *stream; \
    TRY(queue_enter(&stream, queue))

struct queue *queue_create_urgent(enum queue_kind kind, int priority)
{
    struct card_queue *queue = malloc(sizeof *queue);
    if (!queue)
        return NULL;
    *queue = (struct card_queue){.kind = kind, .context = context_current(), .priority = priority};
    if (kind == QUEUE_LEGACY || !make_stream(queue))
        return (struct queue *)queue;
    free(queue);
    return NULL;
}

struct queue *queue_create(enum queue_kind kind)
{
    return queue_create_urgent(kind, 0);
}

enum status queue_prioritise(struct queue *queue, int priority)
{
    enum { PRIORITY = 8, WORDS_IN_VALUE = 16 };
    ENTER(queue);
    TRY(driver.StreamSetAttribute(stream, PRIORITY, (int[WORDS_IN_VALUE]){priority}));
    card_queue_of(queue)->priority = priority;
    return STATUS_OK;
}

void queue_destroy(struct queue *handle)
{
    struct card_queue *queue = card_queue_of(handle);
    if (queue->stream && !is_stale(queue))
        driver.StreamDestroy(queue->stream);
    free(queue);
}

static void run_call(struct card_stream *stream, enum status fault, void *data)
{
    (void)stream;
    AUTO_FREE struct host_call *call = data;
    is_calling = true;
    call->function(call->data, fault);
    is_calling = false;
}

bool queue_is_calling(void)
{
    return is_calling;
}

enum status queue_call(struct queue *queue, void (*function)(void *data, enum status fault), void *data)
{
    ENTER(queue);
    struct host_call *call = malloc(sizeof *call);
    REQUIRE(call, MemoryAllocation);
    *call = (struct host_call){function, data};
    enum status status = driver.StreamAddCallback(stream, run_call, call, 0);
    if (status)
        free(call);
    return status;
}

enum status queue_use_word(struct queue *queue, const struct word_operation *operation)
{
    ENTER(queue);
    bool writes = operation->action == WORD_WRITE;
    unsigned flags = writes ? 0 : operation->action;
    if (operation->bytes == sizeof(uint64_t))
        return (writes ? driver.StreamWriteValue64 : driver.StreamWaitValue64)(stream, operation->word,
                                                                               operation->value, flags);
    return (writes ? driver.StreamWriteValue32 : driver.StreamWaitValue32)(stream, operation->word,
                                                                           operation->value, flags);
}

enum status queue_wait(struct queue *queue, enum wait_mode mode)
{
    if (!queue) {
        TRY(card_enter(context_current()));
        return graphs_wait_for_context();
    }
    ENTER(queue);
    return mode == POLL ? driver.StreamQuery(stream) : driver.StreamSynchronize(stream);
}

struct marker *queue_create_marker(void)
{
    struct marker *marker = NULL;
    return card_enter(context_current()) || driver.EventCreate(&marker, 0) ? NULL : marker;
}

void queue_destroy_marker(struct marker *marker)
{
    driver.EventDestroy(marker);
}

enum status queue_place_marker(struct queue *queue, struct marker *marker)
{
    ENTER(queue);
    return driver.EventRecord(marker, stream);
}

enum status queue_follow_marker(struct queue *queue, struct marker *marker)
{
    ENTER(queue);
    return driver.StreamWaitEvent(stream, marker, 0);
}

enum status queue_wait_for_marker(struct marker *marker, enum wait_mode mode)
{
    return mode == POLL ? driver.EventQuery(marker) : driver.EventSynchronize(marker);
}

double queue_seconds_between(struct marker *start, struct marker *end)
{
    float milliseconds = 0;
    driver.EventElapsedTime(&milliseconds, start, end);
    return milliseconds / 1e3;
}
