#include "check/history.h"

#include "runtime/device.h"
#include "runtime/support.h"

#include <unistd.h>

uint32_t epoch = 1;
struct clock device_clocks[MAX_DEVICES], host_clock;
static struct clock submitted_clock, legacy_clocks[MAX_DEVICES], blocking_clocks[MAX_DEVICES];

static struct span *spans;
static struct operation **operations; /* from 1 */
static size_t span_count, operation_count = 1;

/* An array grows when its length reaches a power of two. */
static void *with_room(void *array, size_t length, size_t size)
{
    return powerof2(length) ? or_give_up(reallocarray(array, 2 * length + 1, size)) : array;
}

uint32_t history_tick(void)
{
    if (epoch == UINT32_MAX) {
        journal_note_gap("the run has more than 4 billion blocks and barriers; try a smaller input");
        _exit(EXIT_FAILURE);
    }
    return ++epoch;
}

uint32_t history_begin_span(const struct operation *operation, uint64_t block)
{
    spans = with_room(spans, span_count, sizeof *spans);
    spans[span_count++] = (struct span){history_tick(), operation->number, block};
    return epoch;
}

const struct span *history_span(uint32_t when)
{
    static size_t last;
    if (spans[last].first <= when && (last + 1 == span_count || when < spans[last + 1].first))
        return &spans[last];
    last = 0;
    for (size_t end = span_count; end - last > 1;) {
        size_t middle = last + (end - last) / 2;
        *(spans[middle].first <= when ? &last : &end) = middle;
    }
    return &spans[last];
}

struct operation *history_operation(uint32_t number)
{
    return operations[number];
}

static void clock_raise(struct clock *clock, uint32_t stream, uint32_t number)
{
    if (stream >= clock->size) {
        clock->done = or_give_up(reallocarray(clock->done, stream + 1, sizeof *clock->done));
        memset(clock->done + clock->size, 0, (stream + 1 - clock->size) * sizeof *clock->done);
        clock->size = stream + 1;
    }
    clock->done[stream] = MAX(clock->done[stream], number);
}

static uint32_t clock_read(const struct clock *clock, uint32_t stream)
{
    return stream < clock->size ? clock->done[stream] : 0;
}

void clock_join(struct clock *into, const struct clock *other)
{
    for (uint32_t stream = other->size; stream-- > 0;)
        clock_raise(into, stream, other->done[stream]);
}

void clock_clear(struct clock *clock)
{
    free(clock->done);
    *clock = (struct clock){0};
}

bool clock_covers(const struct clock *clock, const struct operation *operation)
{
    return operation->root <= clock_read(clock, operation->stream);
}

void host_learn(const struct operation *operation)
{
    clock_raise(&host_clock, operation->stream, operation->root);
}

void timeline_open(struct timeline *timeline, enum queue_kind kind)
{
    static uint32_t count;
    *timeline = (struct timeline){.index = count++, .kind = kind, .device = device_current()};
}

void timeline_catch_up(struct timeline *timeline)
{
    clock_join(&timeline->clock, &host_clock);
    clock_join(&device_clocks[timeline->device], &timeline->clock);
    if (timeline->kind == QUEUE_INDEPENDENT)
        return;
    struct clock *legacy = &legacy_clocks[timeline->device], *blocking = &blocking_clocks[timeline->device];
    bool is_legacy = timeline->kind == QUEUE_LEGACY;
    clock_join(&timeline->clock, is_legacy ? blocking : legacy);
    clock_join(is_legacy ? legacy : blocking, &timeline->clock);
}

static uint32_t settled_epoch(const struct clock *clock)
{
    uint32_t settled = epoch;
    for (uint32_t stream = 0; stream < submitted_clock.size; stream++) {
        uint32_t known = clock_read(clock, stream);
        if (known < submitted_clock.done[stream])
            settled = MIN(settled, operations[known + 1]->submitted);
    }
    return settled;
}

struct operation *timeline_submit(struct timeline *timeline, enum operation_kind kind,
                                  const struct origin *origin)
{
    struct operation *operation = or_give_up(malloc(sizeof *operation));
    *operation = (struct operation){.number = operation_count,
                                    .root = operation_count,
                                    .stream = timeline->index,
                                    .kind = kind,
                                    .submitted = history_tick(),
                                    .origin = origin};
    operations = with_room(operations, operation_count, sizeof *operations);
    operations[operation_count++] = operation;
    clock_raise(&timeline->clock, timeline->index, operation->number);
    clock_raise(&submitted_clock, timeline->index, operation->number);
    timeline_catch_up(timeline);
    clock_join(&operation->clock, &timeline->clock);
    operation->settled = settled_epoch(&operation->clock);
    return operation;
}

struct operation *history_add_child(const struct operation *parent)
{
    struct operation *child = or_give_up(malloc(sizeof *child));
    *child = *parent;
    child->number = operation_count;
    child->rounds = child->synced = 0;
    child->publications = NULL;
    operations = with_room(operations, operation_count, sizeof *operations);
    return operations[operation_count++] = child;
}
