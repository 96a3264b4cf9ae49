#include "check/history.h"

#include "runtime/device.h"
#include "runtime/support.h"

#include <unistd.h>

uint32_t epoch = 1;
struct clock context_clocks[MAX_CONTEXTS];
static struct clock legacy_clocks[MAX_CONTEXTS], blocking_clocks[MAX_CONTEXTS];

static struct span *spans;
static struct operation **operations; /* from 1 */
static size_t span_count, operation_count = 1;

static uint32_t host_floor; /* the host has awaited every operation up to this number */
static struct operation **news;
static size_t news_count;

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

bool host_has_awaited(const struct operation *operation)
{
    return operations[operation->root]->awaited;
}

/* Where a stream is among the clock's, or would go. */
static uint32_t clock_find(const struct clock *clock, uint32_t stream)
{
    uint32_t low = 0;
    for (uint32_t high = clock->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (clock->lasts[middle]->stream < stream)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool clock_covers(const struct clock *clock, const struct operation *operation)
{
    uint32_t at = clock_find(clock, operation->stream);
    return operation->root <= clock->floor ||
           (at < clock->count && clock->lasts[at]->stream == operation->stream &&
            operation->root <= clock->lasts[at]->number);
}

static void clock_raise(struct clock *clock, struct operation *operation)
{
    if (operation->awaited || clock_covers(clock, operation))
        return;
    uint32_t at = clock_find(clock, operation->stream);
    if (at == clock->count || clock->lasts[at]->stream != operation->stream) {
        clock->lasts = with_room(clock->lasts, clock->count, sizeof *clock->lasts);
        memmove(clock->lasts + at + 1, clock->lasts + at, (clock->count++ - at) * sizeof *clock->lasts);
    }
    clock->lasts[at] = operation;
}

/* Raises the floor as far as it goes, and drops what that or the host's knowledge makes needless. */
static void clock_tidy(struct clock *clock)
{
    clock->floor = MAX(clock->floor, host_floor);
    while (clock->floor + 1 < operation_count && (host_has_awaited(operations[clock->floor + 1]) ||
                                                  clock_covers(clock, operations[clock->floor + 1])))
        clock->floor++;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < clock->count; i++)
        if (clock->lasts[i]->number > clock->floor && !clock->lasts[i]->awaited)
            clock->lasts[kept++] = clock->lasts[i];
    clock->count = kept;
}

void clock_join(struct clock *into, const struct clock *other)
{
    into->floor = MAX(into->floor, other->floor);
    for (uint32_t i = 0; i < other->count; i++)
        clock_raise(into, other->lasts[i]);
}

void clock_clear(struct clock *clock)
{
    free(clock->lasts);
    *clock = (struct clock){0};
}

bool operation_follows(const struct operation *operation, const struct operation *earlier)
{
    uint32_t awaited = operations[earlier->root]->awaited;
    return (awaited && awaited < operation->submitted) || clock_covers(&operation->clock, earlier);
}

static void host_learn(const struct operation *operation)
{
    for (struct operation *done = operations[operation->root]; done && !done->awaited;
         done = done->previous) {
        done->awaited = epoch;
        news = with_room(news, news_count, sizeof *news);
        news[news_count++] = done;
    }
    while (host_floor + 1 < operation_count && host_has_awaited(operations[host_floor + 1]))
        host_floor++;
}

void host_learn_clock(const struct clock *clock)
{
    for (uint32_t number = host_floor + 1; number <= clock->floor; number++)
        host_learn(operations[number]);
    for (uint32_t i = 0; i < clock->count; i++)
        host_learn(clock->lasts[i]);
}

struct operation *host_next_news(void)
{
    return news_count > 0 ? news[--news_count] : NULL;
}

void timeline_open(struct timeline *timeline, enum queue_kind kind)
{
    static uint32_t count;
    *timeline = (struct timeline){.index = count++, .kind = kind, .context = context_current()};
}

void timeline_catch_up(struct timeline *timeline)
{
    clock_tidy(&timeline->clock);
    clock_join(&context_clocks[timeline->context], &timeline->clock);
    if (timeline->kind == QUEUE_INDEPENDENT)
        return;
    struct clock *legacy = &legacy_clocks[timeline->context], *blocking = &blocking_clocks[timeline->context];
    bool is_legacy = timeline->kind == QUEUE_LEGACY;
    clock_join(&timeline->clock, is_legacy ? blocking : legacy);
    clock_tidy(&timeline->clock);
    clock_join(is_legacy ? legacy : blocking, &timeline->clock);
    if (is_legacy) {
        blocking->floor = timeline->clock.floor;
        clock_tidy(legacy);
        clock_tidy(blocking);
    }
}

static uint32_t settled_epoch(const struct clock *clock)
{
    return clock->floor + 1 < operation_count ? operations[clock->floor + 1]->submitted : epoch;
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
                                    .previous = timeline->last,
                                    .origin = origin};
    operations = with_room(operations, operation_count, sizeof *operations);
    operations[operation_count++] = timeline->last = operation;
    clock_raise(&timeline->clock, operation);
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
    child->claims = NULL;
    operations = with_room(operations, operation_count, sizeof *operations);
    return operations[operation_count++] = child;
}
