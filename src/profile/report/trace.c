/* The timeline in the Trace Event Format, which Perfetto and chrome://tracing read. Each clock is a process.
 */
#include "profile/report/report.h"

#include <math.h>
#include <string.h>

/* Threads are numbered through both clocks, and clear of the processes: Perfetto takes a thread with its
 * process's number for the main one. */
enum { FIRST_THREAD = 100 };

struct clock {
    int process, first_thread;
    const char *key, *title;
};

/* In whole nanoseconds, so that neighbours never seem to overlap. */
static double microseconds(json_t *span, size_t end)
{
    return round(json_number_value(json_array_get(span, end)) * 1e9) / 1e3;
}

static void add_event(json_t *out, const struct clock *clock, json_t *event)
{
    static const char *const details[] = {"bytes", "pageable", "grid", "block"};
    json_t *span = json_object_get(event, clock->key), *arguments = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(details); i++)
        json_object_set(arguments, details[i], json_object_get(event, details[i]));
    int thread = clock->first_thread + (int)number_at(event, "track");
    json_t *entry = json_pack("{s:s, s:s, s:i, s:i, s:f, s:o}", "name", text_at(event, "name"), "cat",
                              text_at(event, "kind"), "pid", clock->process, "tid", thread, "ts",
                              microseconds(span, 0), "args", arguments);
    json_array_append_new(out, entry);
    if (strcmp(text_at(event, "kind"), "mark") == 0) {
        json_object_update_new(entry, json_pack("{s:s, s:s}", "ph", "i", "s", "t"));
    } else if (json_is_false(json_object_get(event, "nests"))) {
        /* A local identifier keeps the range with its own clock. */
        json_object_update_new(
            entry, json_pack("{s:s, s:{s:i}}", "ph", "b", "id2", "local", (int)json_array_size(out)));
        json_t *end = json_copy(entry);
        json_object_update_new(end, json_pack("{s:s, s:f}", "ph", "e", "ts", microseconds(span, 1)));
        json_array_append_new(out, end);
    } else {
        json_object_update_new(
            entry, json_pack("{s:s, s:f}", "ph", "X", "dur", microseconds(span, 1) - microseconds(span, 0)));
    }
}

static void add_name(json_t *out, const char *what, int process, int thread, const char *name)
{
    json_array_append_new(out, json_pack("{s:s, s:s, s:i, s:i, s:{s:s}}", "name", what, "ph", "M", "pid",
                                         process, "tid", thread, "args", "name", name));
}

static void add_clock(json_t *out, json_t *timeline, struct clock clock)
{
    int thread = clock.first_thread;
    add_name(out, "process_name", clock.process, 0, clock.title);
    EACH_ELEMENT (track, json_object_get(timeline, "tracks"))
        add_name(out, "thread_name", clock.process, thread++, text_at(track, "name"));
    EACH_ELEMENT (event, json_object_get(timeline, "events"))
        add_event(out, &clock, event);
}

bool report_write_trace(json_t *report, FILE *stream)
{
    json_t *events = json_array(), *timeline = json_object_get(report, "timeline");
    const char *card = text_at(json_object_get(report, "card"), "name");
    int tracks = (int)json_array_size(json_object_get(timeline, "tracks"));
    if (*card)
        add_clock(
            events, timeline,
            (struct clock){1, FIRST_THREAD, "model_seconds", say("Model of the %s (not measured)", card)});
    add_clock(
        events, timeline,
        (struct clock){2, FIRST_THREAD + tracks, "cpu_seconds", "This CPU, while counting (not GPU time)"});
    json_auto_t *trace = json_pack("{s:s, s:o}", "displayTimeUnit", "ns", "traceEvents", events);
    return json_dumpf(trace, stream, JSON_COMPACT | JSON_REAL_PRECISION(15)) == 0 &&
           fputc('\n', stream) != EOF;
}
