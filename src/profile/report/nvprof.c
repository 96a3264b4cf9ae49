/* nvprof's tables, as text or as CSV: the summary, the trace, and metrics or events by kernel. The device's
 * times are the model's, as on the timeline; for BANG C, which has no model, they are this CPU's. */
#include "profile/report/vendors.h"

#include <math.h>
#include <string.h>

struct table {
    json_t *report;
    const struct nvprof_request *request;
    FILE *stream;
};

/* Of the calls, launches or copies that have one name. */
struct spread {
    const char *name;
    double count, total, least, most;
};

double nvprof_unit_seconds(const char *unit)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (strcmp(unit, units[i]) == 0)
            return pow(1000, -(double)i);
    return 0;
}

/* With five digits. */
static const char *say_scaled(double number, double step, const char *const *units)
{
    for (; number >= step && units[1]; units++)
        number /= step;
    return say("%.*f%s", number >= 100 ? 2 : number >= 10 ? 3 : 4, number, *units);
}

static const char *say_size(double bytes, const char *per)
{
    const char *size = say_scaled(bytes, 1024, (const char *const[]){"B", "KB", "MB", "GB", NULL});
    return bytes < 1024 && !*per ? say("%.0fB", bytes) : say("%s%s", size, per);
}

static const char *say_time(const struct table *t, double seconds)
{
    if (t->request->unit)
        return say("%f", seconds / nvprof_unit_seconds(t->request->unit));
    if (seconds < 1e-6)
        return say("%.0fns", seconds * 1e9);
    return say_scaled(seconds * 1e6, 1000, (const char *const[]){"us", "ms", "s", NULL});
}

static const char *quoted(const struct table *t, const char *text)
{
    return t->request->is_csv ? csv_quote(text) : text;
}

static void announce(const struct table *t, const char *what)
{
    fprintf(t->stream, "==%d== %s result:\n", report_process(t->report), what);
}

static json_t *events_of(const struct table *t)
{
    return json_object_get(json_object_get(t->report, "timeline"), "events");
}

/* Returns NULL if the event is no work of the device's. */
static const char *activity_name(json_t *event)
{
    const char *kind = text_at(event, "kind");
    if (strcmp(kind, "kernel") == 0 || strcmp(kind, "library") == 0)
        return launch_signature(event);
    if (strcmp(kind, "copy") == 0)
        return json_is_true(json_object_get(event, "pageable")) ? NULL : "[CUDA memcpy DtoD]";
    return strcmp(kind, "copy-in") == 0    ? "[CUDA memcpy HtoD]"
           : strcmp(kind, "copy-out") == 0 ? "[CUDA memcpy DtoH]"
           : strcmp(kind, "fill") == 0     ? "[CUDA memset]"
                                           : NULL;
}

static double time_of(json_t *event, size_t end)
{
    return number_in(event, json_object_get(event, "model_seconds") ? "model_seconds" : "cpu_seconds", end);
}

static double duration_of(json_t *event)
{
    return time_of(event, 1) - time_of(event, 0);
}

static struct spread single(const char *name, double value)
{
    return (struct spread){name, 1, value, value, value};
}

static struct spread *find_spread(GArray *spreads, const char *name)
{
    for (unsigned i = 0; i < spreads->len; i++)
        if (strcmp(g_array_index(spreads, struct spread, i).name, name) == 0)
            return &g_array_index(spreads, struct spread, i);
    return NULL;
}

static void add_spread(GArray *spreads, struct spread more)
{
    struct spread *s = find_spread(spreads, more.name);
    if (s)
        *s = (struct spread){s->name, s->count + more.count, s->total + more.total, MIN(s->least, more.least),
                             MAX(s->most, more.most)};
    else
        g_array_append_val(spreads, more);
}

/* The timeline lacks launches from kernels, and those past its end. They are taken to be like the others. */
static void add_unlisted(GArray *activities, json_t *kernel)
{
    const char *name = launch_signature(kernel);
    const struct spread *listed = find_spread(activities, name);
    double launches = number_at(kernel, "launches"), count = launches - (listed ? listed->count : 0);
    double each = listed ? listed->total / listed->count
                         : number_at(json_object_get(kernel, "model"), "least_seconds") / launches;
    if (count > 0)
        add_spread(activities, (struct spread){name, count, count * each, each, each});
}

static GArray *spreads_new(void)
{
    return g_array_new(false, false, sizeof(struct spread));
}

static int compare_totals(const void *a, const void *b)
{
    double first = ((const struct spread *)a)->total, second = ((const struct spread *)b)->total;
    return (first < second) - (first > second);
}

static void write_spreads(const struct table *t, const char *type, GArray *spreads)
{
    double total = 0;
    g_array_sort(spreads, compare_totals);
    for (unsigned i = 0; i < spreads->len; i++)
        total += g_array_index(spreads, struct spread, i).total;
    for (unsigned i = 0; i < spreads->len; i++) {
        const struct spread *s = &g_array_index(spreads, struct spread, i);
        fprintf(t->stream,
                t->request->is_csv ? "%s,%f,%s,%.0f,%s,%s,%s,%s\n"
                                   : "%16s %7.2f%% %9s %9.0f %9s %9s %9s  %s\n",
                t->request->is_csv ? csv_quote(type)
                : i                ? ""
                                   : say("%s:", type),
                total > 0 ? 100 * s->total / total : 0, say_time(t, s->total), s->count,
                say_time(t, s->total / s->count), say_time(t, s->least), say_time(t, s->most),
                quoted(t, s->name));
    }
}

static void write_summary(const struct table *t)
{
    const char *unit = t->request->unit;
    announce(t, "Profiling");
    fputs(t->request->is_csv
              ? "\"Type\",\"Time(%)\",\"Time\",\"Calls\",\"Avg\",\"Min\",\"Max\",\"Name\"\n"
              : "            Type  Time(%)      Time     Calls       Avg       Min       Max  Name\n",
          t->stream);
    if (unit)
        fprintf(t->stream, t->request->is_csv ? ",%s,%s,,%s,%s,%s,\n" : "%25s %9s %19s %9s %9s\n", "%", unit,
                unit, unit, unit);

    g_autoptr(GArray) activities = spreads_new(), calls = spreads_new();
    EACH_ELEMENT (event, events_of(t)) {
        const char *name = activity_name(event);
        if (name)
            add_spread(activities, single(name, duration_of(event)));
    }
    EACH_ELEMENT (kernel, json_object_get(t->report, "kernels"))
        add_unlisted(activities, kernel);
    EACH_ELEMENT (call, json_object_get(t->report, "calls"))
        add_spread(calls,
                   (struct spread){printable(text_at(call, "name")), number_at(call, "count"),
                                   number_at(call, "cpu_seconds"), number_at(call, "least_cpu_seconds"),
                                   number_at(call, "most_cpu_seconds")});
    if (t->request->with_activities)
        write_spreads(t, "GPU activities", activities);
    if (t->request->with_calls)
        write_spreads(t, "API calls", calls);
}

static const char *say_device(const struct table *t, json_t *event)
{
    const char *card = text_at(json_object_get(t->report, "card"), "name");
    return say("%s (%.0f)", *card ? printable(card) : "CPU",
               number_at(event_track(t->report, event), "device"));
}

static const char *say_shape(const struct table *t, json_t *event, const char *key)
{
    if (!json_object_get(event, key))
        return t->request->is_csv ? ",," : "-";
    return say(t->request->is_csv ? "%.0f,%.0f,%.0f" : "(%.0f %.0f %.0f)", number_in(event, key, 0),
               number_in(event, key, 1), number_in(event, key, 2));
}

static const char *say_amount(const struct table *t, json_t *event, const char *key)
{
    if (!json_object_get(event, key))
        return t->request->is_csv ? "" : "-";
    return t->request->is_csv ? say("%.0f", number_at(event, key)) : say_size(number_at(event, key), "");
}

static const char *say_throughput(const struct table *t, json_t *event)
{
    if (!json_object_get(event, "bytes") || duration_of(event) <= 0)
        return t->request->is_csv ? "" : "-";
    double rate = number_at(event, "bytes") / duration_of(event);
    return t->request->is_csv ? say("%f", rate / (1 << 30)) : say_size(rate, "/s");
}

/* `host_kind` is the kind of copy that has the host at this end. */
static const char *say_memory(const struct table *t, json_t *event, const char *host_kind)
{
    if (!json_object_get(event, "bytes"))
        return t->request->is_csv ? "" : "-";
    return quoted(t, strcmp(text_at(event, "kind"), host_kind) != 0     ? "Device"
                     : json_is_true(json_object_get(event, "pageable")) ? "Pageable"
                                                                        : "Pinned");
}

static int compare_starts(const void *a, const void *b)
{
    double first = time_of(*(json_t *const *)a, 0), second = time_of(*(json_t *const *)b, 0);
    return (first > second) - (first < second);
}

/* Registers are unknown, and their column is empty. */
static void write_trace(const struct table *t)
{
    static const char text_row[] = "%8s %9s %20s %15s %9s %9s %9s %9s %11s %11s %11s %16s %9s %9s  %s\n";
    bool is_csv = t->request->is_csv;
    announce(t, "Profiling");
    if (is_csv)
        fprintf(
            t->stream,
            "\"Start\",\"Duration\",\"Grid X\",\"Grid Y\",\"Grid Z\",\"Block X\",\"Block Y\",\"Block Z\","
            "\"Registers Per Thread\",\"Static SMem\",\"Dynamic SMem\",\"Size\",\"Throughput\",\"SrcMemType\","
            "\"DstMemType\",\"Device\",\"Context\",\"Stream\",\"Name\"\n%s,%s,,,,,,,,B,B,B,GB/s,,,,,,\n",
            t->request->unit, t->request->unit);
    else
        fprintf(t->stream, text_row, "Start", "Duration", "Grid Size", "Block Size", "Regs*", "SSMem*",
                "DSMem*", "Size", "Throughput", "SrcMemType", "DstMemType", "Device", "Context", "Stream",
                "Name");

    g_autoptr(GPtrArray) activities = g_ptr_array_new();
    EACH_ELEMENT (event, events_of(t))
        if (activity_name(event))
            g_ptr_array_add(activities, event);
    g_ptr_array_sort(activities, compare_starts);
    EACH_IN (json_t, event, activities) {
        json_t *track = event_track(t->report, event);
        fprintf(t->stream, is_csv ? "%s,%s,%s,%s,%s,%s,%s,%s,%s,%s,%s,%s,%s,%s,%s\n" : text_row,
                say_time(t, time_of(event, 0)), say_time(t, duration_of(event)), say_shape(t, event, "grid"),
                say_shape(t, event, "block"), is_csv ? "" : "-", say_amount(t, event, "static_shared_bytes"),
                say_amount(t, event, "dynamic_shared_bytes"), say_amount(t, event, "bytes"),
                say_throughput(t, event), say_memory(t, event, "copy-in"), say_memory(t, event, "copy-out"),
                quoted(t, say_device(t, event)), quoted(t, say("%.0f", number_at(track, "device") + 1)),
                quoted(t, say("%d", track_stream_id(track))), quoted(t, activity_name(event)));
    }
}

static const char *say_value(const struct counter *counter, double value)
{
    if (strcmp(counter->unit, "B/s") == 0)
        return say_size(value, "/s");
    if (strcmp(counter->unit, "%") == 0)
        return say("%.2f%%", value);
    return say(*counter->unit ? "%f" : "%.0f", value);
}

/* `launch` is any launch of the kernel. */
static void write_counter(const struct table *t, json_t *launch, const struct counter *c,
                          const struct spread *s)
{
    bool is_event = c->kind == COUNTER_NVPROF_EVENT, is_csv = t->request->is_csv;
    if (is_csv)
        fprintf(t->stream, "%s,%s,", csv_quote(say_device(t, launch)), csv_quote(launch_signature(launch)));
    fprintf(t->stream, is_csv ? "%.0f,%s" : "%11.0f %41s", s->count, quoted(t, c->name));
    if (!is_event)
        fprintf(t->stream, is_csv ? ",%s" : " %41s", quoted(t, c->label));
    const double values[] = {s->least, s->most, s->total / s->count, s->total};
    for (size_t i = 0; i < G_N_ELEMENTS(values) - !is_event; i++)
        fprintf(t->stream, is_csv ? ",%s" : " %11s", say_value(c, values[i]));
    fputc('\n', t->stream);
}

static void write_kernel(const struct table *t, const GPtrArray *counters, const GPtrArray *launches,
                         json_t *first)
{
    g_autoptr(GArray) spreads = spreads_new();
    EACH_IN (json_t, launch, launches) {
        if (strcmp(text_at(launch, "symbol"), text_at(first, "symbol")) != 0)
            continue;
        g_autofree double *values = counters_evaluate(counters, t->report, launch);
        for (unsigned i = 0; i < counters->len; i++)
            add_spread(spreads, single(((const struct counter *)counters->pdata[i])->name, values[i]));
    }
    if (!t->request->is_csv)
        fprintf(t->stream, "    Kernel: %s\n", launch_signature(first));
    for (unsigned i = 0; i < counters->len; i++)
        write_counter(t, first, counters->pdata[i], &g_array_index(spreads, struct spread, i));
}

static void write_counters(const struct table *t, const GPtrArray *counters, bool are_events)
{
    g_autoptr(GPtrArray) launches = launches_counted(t->report);
    announce(t, are_events ? "Event" : "Metric");
    if (t->request->is_csv)
        fprintf(t->stream, "\"Device\",\"Kernel\",\"Invocations\",%s,\"Min\",\"Max\",\"Avg\"%s\n",
                are_events ? "\"Event Name\"" : "\"Metric Name\",\"Metric Description\"",
                are_events ? ",\"Total\"" : "");
    else if (are_events)
        fprintf(t->stream, "Invocations %41s %11s %11s %11s %11s\n", "Event Name", "Min", "Max", "Avg",
                "Total");
    else
        fprintf(t->stream, "Invocations %41s %41s %11s %11s %11s\n", "Metric Name", "Metric Description",
                "Min", "Max", "Avg");
    if (!t->request->is_csv && launches->len > 0)
        fprintf(t->stream, "Device \"%s\"\n", say_device(t, launches->pdata[0]));
    g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_IN (json_t, launch, launches)
        if (g_hash_table_add(written, (char *)text_at(launch, "symbol")))
            write_kernel(t, counters, launches, launch);
}

static void write_heading(const struct table *t)
{
    int process = report_process(t->report);
    const char *command = "", *card = text_at(json_object_get(t->report, "card"), "name");
    EACH_ELEMENT (word, json_object_get(t->report, "command"))
        command = say("%s %s", command, json_is_string(word) ? json_string_value(word) : "");
    fprintf(
        t->stream, "==%d== Heddle, in place of NVPROF: %s\n", process,
        *card ? say("GPU times are the least that a model of the %s allows; API calls are timed on this CPU",
                    printable(card))
              : "times are measured on this CPU");
    fprintf(t->stream, "==%d== Profiling application:%s\n", process, printable(command));
}

void nvprof_write(json_t *report, const struct nvprof_request *request, FILE *stream)
{
    struct table t = {report, request, stream};
    write_heading(&t);
    if (request->with_activities || request->with_calls)
        write_summary(&t);
    if (request->with_trace)
        write_trace(&t);
    if (request->events->len > 0)
        write_counters(&t, request->events, true);
    if (request->metrics->len > 0)
        write_counters(&t, request->metrics, false);
}
