/* The timeline, on two clocks. One is this CPU's, as measured. The other is a model of the card, made by
 * replaying the program's calls: kernels take their bounds and share the SMs, copies queue for one engine in
 * each direction, and streams and events order them as CUDA says. The host's own work takes no time in it. */
#include "profile/report/vendors.h"
#include "report/output.h"

#include <string.h>

#define CALL_SECONDS 2e-6 /* of the host, for each call */

enum { MAX_PROCESSORS = 256 };

struct device {
    double engines[2], processors[MAX_PROCESSORS]; /* when each is next free */
    double legacy, blocking, all;                  /* when the work in such streams is done */
    double memory;
};

/* A stream, or a thread of the host. */
struct track {
    json_t *description;
    int number; /* in the report, or -1 until it has an event */
    enum ledger_ordering kind;
    struct device *device;
    double done;
    GPtrArray *open_ranges;
};

struct replay {
    const struct profile *profile;
    const struct card *card; /* or null */
    json_t *tracks, *events;
    uint64_t origin; /* of the CPU's clock */
    double now;      /* the host's, in the model */
    bool has_routines;

    /* Of the process at hand. */
    const struct ledger *ledger;
    const char *prefix;
    GHashTable *streams, *threads, *markers, *ranges;
    struct device devices[LEDGER_DEVICES];
    unsigned stream_count;
};

static struct track *add_track(struct replay *r, GHashTable *table, uint64_t key, const char *name)
{
    struct track *track = g_new(struct track, 1);
    *track = (struct track){.description = json_pack("{s:s, s:s}", "name", say("%s%s", r->prefix, name),
                                                     "kind", table == r->streams ? "stream" : "host"),
                            .number = -1,
                            .open_ranges = g_ptr_array_new()};
    g_hash_table_insert(table, GSIZE_TO_POINTER(key), track);
    return track;
}

static struct track *thread_of(struct replay *r, uint64_t thread)
{
    struct track *track = g_hash_table_lookup(r->threads, GSIZE_TO_POINTER(thread));
    unsigned others = g_hash_table_size(r->threads);
    return track ? track
                 : add_track(r, r->threads, thread, others ? say("host thread %u", others + 1) : "host");
}

static struct track *add_stream(struct replay *r, const struct ledger_event *e, enum ledger_ordering kind)
{
    const char *name = kind == LEDGER_LEGACY ? "default stream" : say("stream %u", ++r->stream_count);
    struct track *track =
        add_track(r, r->streams, e->queue, e->device ? say("device %d, %s", e->device, name) : name);
    json_object_update_new(track->description,
                           json_pack("{s:i, s:i, s:i}", "process", r->ledger->process, "device", e->device,
                                     "stream", kind == LEDGER_LEGACY ? 0 : r->stream_count));
    track->kind = kind;
    track->device = &r->devices[(unsigned)e->device % LEDGER_DEVICES];
    return track;
}

static struct track *stream_of(struct replay *r, const struct ledger_event *e)
{
    struct track *track = g_hash_table_lookup(r->streams, GSIZE_TO_POINTER(e->queue));
    return track ? track : add_stream(r, e, LEDGER_INDEPENDENT);
}

/* When all that precedes the stream's next work is done. */
static double clear_at(const struct track *stream)
{
    return MAX(stream->done, stream->kind == LEDGER_LEGACY     ? stream->device->blocking
                             : stream->kind == LEDGER_BLOCKING ? stream->device->legacy
                                                               : 0);
}

static void occupy(struct track *stream, double end)
{
    struct device *device = stream->device;
    stream->done = end;
    device->all = MAX(device->all, end);
    if (stream->kind == LEDGER_LEGACY)
        device->legacy = end;
    else if (stream->kind == LEDGER_BLOCKING)
        device->blocking = MAX(device->blocking, end);
}

static json_t *on_cpu(const struct replay *r, uint64_t nanoseconds)
{
    return json_real((double)(MAX(nanoseconds, r->origin) - r->origin) * 1e-9);
}

static json_t *add_event(struct replay *r, struct track *track, const char *kind, const char *name,
                         const uint64_t measured[2], const double modelled[2])
{
    if (track->number < 0) {
        track->number = (int)json_array_size(r->tracks);
        json_array_append(r->tracks, track->description);
    }
    json_t *event = json_pack("{s:s, s:o, s:i, s:[o,o], s:o*}", "kind", kind, "name", json_of_text(name),
                              "track", track->number, "cpu_seconds", on_cpu(r, measured[0]),
                              on_cpu(r, MAX(measured[0], measured[1])), "model_seconds",
                              r->card ? json_pack("[f,f]", modelled[0], modelled[1]) : NULL);
    json_array_append_new(r->events, event);
    return event;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Moves `span` to when enough SMs are free. Kernels that run together share the memory's bandwidth. */
static void place_kernel(const struct replay *r, struct device *device, const struct demand *demand,
                         double span[2])
{
    size_t count = r->card->processors, wanted = CLAMP(demand->blocks, 1, count);
    struct bound bound = model_launch(r->card, demand, 1);
    qsort(device->processors, count, sizeof *device->processors, compare_times);
    span[0] = MAX(span[0], device->processors[wanted - 1]);
    device->memory = MAX(device->memory, span[0]) + bound.by_limit[LIMIT_MEMORY];
    span[1] = START_SECONDS + MAX(span[0] + bound.seconds, device->memory);
    for (size_t i = 0; i < wanted; i++)
        device->processors[i] = span[1];
}

static void place_work(const struct replay *r, struct device *device, const struct ledger_event *e,
                       double span[2])
{
    double bytes = (double)e->demand.memory_bytes;
    if (e->kind == EVENT_KERNEL) {
        place_kernel(r, device, &e->demand, span);
    } else if (e->kind == EVENT_COPY_IN || e->kind == EVENT_COPY_OUT) {
        double *engine = &device->engines[e->kind == EVENT_COPY_OUT];
        span[0] = MAX(span[0], *engine);
        *engine = span[1] = span[0] + START_SECONDS + (bytes / (r->card->link_gb_per_second * 1e9));
    } else {
        bytes *= e->kind == EVENT_COPY_WITHIN ? 2 : 1;
        span[1] = span[0] + START_SECONDS + (bytes / (r->card->memory_gb_per_second * 1e9));
    }
}

static const char *label_of(const struct ledger_event *e)
{
    return say("%.*s", LABEL_BYTES, e->label);
}

static void describe_work(json_t *event, const struct ledger_event *e)
{
    if (e->kind == EVENT_KERNEL)
        json_object_update_new(event, json_pack("{s:[I,I,I], s:[i,i,i]}", "grid", (json_int_t)e->grid[0],
                                                (json_int_t)e->grid[1], (json_int_t)e->grid[2], "block",
                                                e->block[0], e->block[1], e->block[2]));
    else if (e->kind <= EVENT_FILL)
        json_object_update_new(
            event, json_pack("{s:I, s:b, s:b}", "bytes", (json_int_t)e->demand.memory_bytes, "pageable",
                             e->detail & COPY_IS_PAGEABLE, "asynchronous", e->detail & COPY_IS_ASYNCHRONOUS));
}

static void describe_launch(const struct replay *r, json_t *event, const struct kernel *kernel,
                            const struct ledger_event *e)
{
    json_object_update_new(event, json_pack("{s:o, s:i, s:i}", "symbol", json_of_text(kernel->symbol),
                                            "static_shared_bytes", e->static_shared_bytes,
                                            "dynamic_shared_bytes", e->dynamic_shared_bytes));
    if (r->profile->with_launches && !kernel->is_bang && g_ptr_array_find(r->profile->kernels, kernel, NULL))
        json_object_update_new(event, launch_counts_as_json(r->card, e));
}

static void replay_work(struct replay *r, const struct ledger_event *e)
{
    static const struct {
        const char *kind, *name;
    } works[] = {[EVENT_KERNEL] = {"kernel", "kernel"},
                 [EVENT_COPY_IN] = {"copy-in", "copy to device"},
                 [EVENT_COPY_OUT] = {"copy-out", "copy to host"},
                 [EVENT_COPY_WITHIN] = {"copy", "copy"},
                 [EVENT_FILL] = {"fill", "memset"},
                 [EVENT_ROUTINE] = {"library", NULL},
                 [EVENT_HOST_FUNCTION] = {"host-function", "host function"}};
    const struct kernel *kernel =
        e->kind == EVENT_KERNEL
            ? g_hash_table_lookup(r->profile->by_record, ledger_kernel_at(r->ledger, e->subject))
            : NULL;
    const char *name = kernel ? kernel->name : works[e->kind].name ? works[e->kind].name : label_of(e);
    struct track *stream = stream_of(r, e);
    double span[2] = {MAX(r->now, clear_at(stream)), 0};
    if (r->card)
        place_work(r, stream->device, e, span);
    occupy(stream, span[1]);
    if (e->detail & COPY_HOLDS_HOST)
        r->now = span[1];
    r->has_routines |= e->kind == EVENT_ROUTINE;
    uint64_t measured[2] = {e->started ? e->started : e->returned, e->finished};
    json_t *event = add_event(r, stream, works[e->kind].kind, name, measured, span);
    describe_work(event, e);
    if (kernel)
        describe_launch(r, event, kernel, e);
}

static double passed_at(const struct replay *r, uint64_t marker)
{
    const double *time = g_hash_table_lookup(r->markers, GSIZE_TO_POINTER(marker));
    return time ? *time : 0;
}

static void replay_wait(struct replay *r, const struct ledger_event *e)
{
    double until = e->queue     ? clear_at(stream_of(r, e))
                   : e->subject ? passed_at(r, e->subject)
                                : r->devices[(unsigned)e->device % LEDGER_DEVICES].all;
    const char *name = e->queue ? "wait for stream" : e->subject ? "wait for event" : "wait for device";
    double span[2] = {r->now, MAX(r->now, until)};
    if (!r->card || until > r->now)
        add_event(r, thread_of(r, e->thread), "wait", name, (uint64_t[]){e->called, e->returned}, span);
    r->now = span[1];
}

static void replay_marker(struct replay *r, const struct ledger_event *e)
{
    struct track *stream = stream_of(r, e);
    double time = MAX(clear_at(stream), e->kind == EVENT_PLACE ? r->now : passed_at(r, e->subject));
    occupy(stream, time);
    if (e->kind == EVENT_PLACE)
        g_hash_table_insert(r->markers, GSIZE_TO_POINTER(e->subject), g_memdup2(&time, sizeof time));
}

static void end_range(const struct replay *r, json_t *range, uint64_t nanoseconds)
{
    json_array_set_new(json_object_get(range, "cpu_seconds"), 1, on_cpu(r, nanoseconds));
    json_array_set_new(json_object_get(range, "model_seconds"), 1, json_real(r->now));
}

static void replay_annotation(struct replay *r, const struct ledger_event *e)
{
    struct track *thread = thread_of(r, e->thread);
    void *key = GSIZE_TO_POINTER(e->subject);
    GPtrArray *stack = thread->open_ranges;
    if (e->kind == EVENT_END) {
        json_t *range = key          ? g_hash_table_lookup(r->ranges, key)
                        : stack->len ? g_ptr_array_steal_index(stack, stack->len - 1)
                                     : NULL;
        g_hash_table_remove(r->ranges, key);
        end_range(r, range, e->called);
        return;
    }
    json_t *event = add_event(r, thread, e->kind == EVENT_MARK ? "mark" : "range", label_of(e),
                              (uint64_t[]){e->called, e->called}, (double[]){r->now, r->now});
    if (e->kind == EVENT_MARK)
        return;
    json_object_set_new(event, "nests", json_boolean(!key));
    if (key)
        g_hash_table_insert(r->ranges, key, event);
    else
        g_ptr_array_add(stack, event);
}

static void replay_event(struct replay *r, const struct ledger_event *e)
{
    if (e->kind == EVENT_VOID || e->kind > EVENT_END)
        return;
    r->now += e->kind == EVENT_QUEUE || e->kind == EVENT_NAME ? 0 : CALL_SECONDS;
    switch (e->kind) {
    case EVENT_QUEUE: add_stream(r, e, e->detail); break;
    case EVENT_WAIT: replay_wait(r, e); break;
    case EVENT_PLACE:
    case EVENT_FOLLOW: replay_marker(r, e); break;
    case EVENT_NAME:
        json_object_set_new((e->queue ? stream_of(r, e) : thread_of(r, e->subject))->description, "name",
                            json_of_text(say("%s%s", r->prefix, label_of(e))));
        break;
    default: (e->kind >= EVENT_MARK ? replay_annotation : replay_work)(r, e);
    }
}

/* Ranges that the program left open last as long as it does. */
static void close_ranges(struct replay *r, uint64_t last)
{
    g_autoptr(GList) threads = g_hash_table_get_values(r->threads),
                     ranges = g_hash_table_get_values(r->ranges);
    for (GList *range = ranges; range; range = range->next)
        end_range(r, range->data, last);
    for (GList *thread = threads; thread; thread = thread->next)
        EACH_IN (json_t, range, ((struct track *)thread->data)->open_ranges)
            end_range(r, range, last);
}

static void replay_process(struct replay *r)
{
    r->streams = g_hash_table_new(NULL, NULL);
    r->threads = g_hash_table_new(NULL, NULL);
    r->ranges = g_hash_table_new(NULL, NULL);
    r->markers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    r->stream_count = 0;
    uint64_t last = 0;
    for (uint64_t i = 0; i < MIN(r->ledger->event_count, MAX_EVENTS); i++) {
        const struct ledger_event *e = &r->ledger->events[i];
        replay_event(r, e);
        last = MAX(last, MAX(e->returned, e->finished));
    }
    for (size_t i = 0; i < LEDGER_DEVICES; i++)
        r->now = MAX(r->now, r->devices[i].all);
    close_ranges(r, last);
}

json_t *timeline_as_json(const struct profile *profile, const struct card *card)
{
    g_autofree struct replay *r = g_new(struct replay, 1);
    *r = (struct replay){.profile = profile,
                         .card = card,
                         .tracks = json_array(),
                         .events = json_array(),
                         .origin = UINT64_MAX};
    unsigned active = 0, number = 0;
    EACH_IN (const struct ledger, ledger, profile->ledgers)
        if (ledger->event_count > 0) {
            r->origin = MIN(r->origin, ledger->events->called);
            active++;
        }
    EACH_IN (const struct ledger, ledger, profile->ledgers) {
        r->ledger = ledger;
        r->prefix = active > 1 ? say("process %u, ", number += ledger->event_count > 0) : "";
        replay_process(r);
    }
    if (r->has_routines)
        g_ptr_array_add(profile->gaps, "libraries such as cuBLAS run as native code: their calls are on the "
                                       "timeline, but are neither counted nor modelled");
    return json_pack("{s:o, s:o}", "tracks", r->tracks, "events", r->events);
}
