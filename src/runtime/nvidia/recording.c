#include "runtime/nvidia/recording.h"

#include "runtime/nvidia/queues.h"

#include <sched.h>
#include <stdatomic.h>

enum { RELAXED_CAPTURE = 2 };

static atomic_uint begun, ended;
static _Thread_local unsigned open_here;

static void close_queue(struct queue *queue)
{
    queue_destroy(queue);
    ended++;
    open_here--;
}

enum status graphs_begin(struct queue **queue)
{
    struct queue *made = queue_create(QUEUE_INDEPENDENT);
    REQUIRE(made, MemoryAllocation);
    struct card_stream *stream;
    enum status status = queue_enter(&stream, made);
    begun++;
    open_here++;
    status = status ? status : driver.StreamBeginCapture(stream, RELAXED_CAPTURE);
    if (status)
        close_queue(made);
    else
        *queue = made;
    return status;
}

/* Updating is far cheaper than instantiating, and works whenever only parameters have changed. */
static enum status instantiate(struct recording **recording, struct card_graph *graph)
{
    if (*recording && !driver.GraphExecUpdate(*recording, graph, &(void *){0}, &(int){0}))
        return STATUS_OK;
    struct recording *made;
    TRY(driver.GraphInstantiateWithFlags(&made, graph, 0));
    if (*recording)
        graphs_discard(*recording);
    *recording = made;
    return STATUS_OK;
}

enum status graphs_end(struct queue *queue, struct recording **recording)
{
    struct card_stream *stream;
    struct card_graph *graph = NULL;
    enum status status = queue_enter(&stream, queue);
    status = status ? status : driver.StreamEndCapture(stream, &graph);
    close_queue(queue);
    TRY(status);
    status = instantiate(recording, graph);
    driver.GraphDestroy(graph);
    return status;
}

enum status graphs_replay(struct queue *queue, struct recording *recording)
{
    struct card_stream *stream;
    TRY(queue_enter(&stream, queue));
    return driver.GraphLaunch(recording, stream);
}

void graphs_discard(struct recording *recording)
{
    driver.GraphExecDestroy(recording);
}

/* Recordings are brief. One that begins just before the wait is spoilt by it, and says so when it ends. */
enum status graphs_wait_for_context(void)
{
    for (;; sched_yield()) {
        unsigned before = ended;
        if (begun != before && !open_here)
            continue;
        enum status status = driver.CtxSynchronize();
        if (status != STATUS_StreamCaptureUnsupported || begun == before || open_here)
            return status;
    }
}
