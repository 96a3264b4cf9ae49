/* Nsight Compute's pages, `details` and `raw`, as text or as CSV. Units are always the base ones. */
#include "profile/report/vendors.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *identifier, *title;
} sections[SECTIONS] = {
    [NO_SECTION] = {"", "Command line profiler metrics"},
    [SPEED] = {"SpeedOfLight", "GPU Speed Of Light Throughput"},
    [LAUNCH] = {"LaunchStats", "Launch Statistics"},
    [OCCUPANCY] = {"Occupancy", "Occupancy"},
    [MEMORY] = {"MemoryWorkloadAnalysis", "Memory Workload Analysis"},
    [INSTRUCTIONS] = {"InstructionStats", "Instruction Statistics"},
    [WARPS] = {"WarpStateStats", "Warp State Statistics"},
    [SOURCE] = {"SourceCounters", "Source Counters"},
};

enum column { ID, PROCESS, PROGRAM, HOST, KERNEL, CONTEXT, STREAM, BLOCK, GRID, DEVICE, CAPABILITY, COLUMNS };

static const char *const titles[COLUMNS] = {
    "ID",     "Process ID", "Process Name", "Host Name", "Kernel Name", "Context",
    "Stream", "Block Size", "Grid Size",    "Device",    "CC"};

struct page {
    const struct ncu_request *request;
    FILE *stream;
    const char *columns[COLUMNS]; /* of the launch at hand */
    const double *values;
};

enum section ncu_find_section(const char *identifier)
{
    for (enum section section = 0; section < SECTIONS; section++)
        if (strcmp(identifier, sections[section].identifier) == 0)
            return section;
    return NO_SECTION;
}

static const char *say_value(double value)
{
    return isnan(value) ? "n/a" : say("%.*f", value == floor(value) ? 0 : 2, value);
}

static const char *say_shape(json_t *launch, const char *key)
{
    return say("(%.0f, %.0f, %.0f)", number_in(launch, key, 0), number_in(launch, key, 1),
               number_in(launch, key, 2));
}

/* ncu writes `float *` where the demangler writes `float*`. */
static const char *say_kernel(json_t *launch)
{
    g_autoptr(GString) name = g_string_new(launch_signature(launch));
    g_string_replace(name, "*", " *", 0);
    g_string_replace(name, "* *", "**", 0);
    return say("%s", name->str);
}

static void describe_launch(const char **columns, json_t *report, json_t *launch, unsigned id)
{
    json_t *track = event_track(report, launch);
    const char *command = json_string_value(json_array_get(json_object_get(report, "command"), 0));
    g_autofree char *program = g_path_get_basename(command ? command : "");
    columns[ID] = say("%u", id);
    columns[PROCESS] = say("%.0f", number_at(track, "process"));
    columns[PROGRAM] = printable(program);
    columns[HOST] = "127.0.0.1";
    columns[KERNEL] = say_kernel(launch);
    columns[CONTEXT] = say("%.0f", number_at(track, "device") + 1);
    columns[STREAM] = say("%d", track_stream_id(track));
    columns[BLOCK] = say_shape(launch, "block");
    columns[GRID] = say_shape(launch, "grid");
    columns[DEVICE] = say("%.0f", number_at(track, "device"));
    columns[CAPABILITY] = printable(text_at(json_object_get(report, "card"), "capability"));
}

static enum section section_of(const struct page *page, const struct counter *counter)
{
    return page->request->are_named || page->request->is_raw ? NO_SECTION : counter->section;
}

static const char *label_of(const struct page *page, const struct counter *counter)
{
    return section_of(page, counter) ? counter->label : counter->name;
}

static void begin_row(const struct page *page, const char *const *columns)
{
    for (enum column column = 0; column < COLUMNS; column++)
        fprintf(page->stream, "%s%s", column ? "," : "", csv_quote(columns ? columns[column] : ""));
}

static void add_cell(const struct page *page, const char *text)
{
    fprintf(page->stream, ",%s", csv_quote(text));
}

static void write_csv_heading(const struct page *page)
{
    begin_row(page, titles);
    if (!page->request->is_raw) {
        fputs(",\"Section Name\",\"Metric Name\",\"Metric Unit\",\"Metric Value\"\n", page->stream);
        return;
    }
    EACH_IN (const struct counter, counter, page->request->counters)
        add_cell(page, counter->name);
    fputc('\n', page->stream);
    begin_row(page, NULL);
    EACH_IN (const struct counter, counter, page->request->counters)
        add_cell(page, counter->unit);
    fputc('\n', page->stream);
}

static void write_raw_csv(const struct page *page)
{
    begin_row(page, page->columns);
    for (unsigned i = 0; i < page->request->counters->len; i++)
        add_cell(page, say_value(page->values[i]));
    fputc('\n', page->stream);
}

static void write_details_csv(const struct page *page)
{
    for (unsigned i = 0; i < page->request->counters->len; i++) {
        const struct counter *counter = page->request->counters->pdata[i];
        begin_row(page, page->columns);
        add_cell(page, sections[section_of(page, counter)].title);
        add_cell(page, label_of(page, counter));
        add_cell(page, counter->unit);
        add_cell(page, say_value(page->values[i]));
        fputc('\n', page->stream);
    }
}

static void write_section(const struct page *page, enum section section)
{
    static const char rule[] = "------------------------------------------------------------------------";
    static const char row[] = "    %-72s %11.11s %20.20s\n";
    bool is_open = false;
    for (unsigned i = 0; i < page->request->counters->len; i++) {
        const struct counter *counter = page->request->counters->pdata[i];
        if (section_of(page, counter) != section)
            continue;
        if (!is_open) {
            if (!page->request->is_raw)
                fprintf(page->stream, "    Section: %s\n", sections[section].title);
            fprintf(page->stream, row, rule, rule, rule);
            fprintf(page->stream, row, "Metric Name", "Metric Unit", "Metric Value");
            fprintf(page->stream, row, rule, rule, rule);
        }
        is_open = true;
        fprintf(page->stream, row, label_of(page, counter), counter->unit, say_value(page->values[i]));
    }
    if (is_open) {
        fprintf(page->stream, row, rule, rule, rule);
        fputc('\n', page->stream);
    }
}

static void write_text(const struct page *page)
{
    const char *const *c = page->columns;
    if (strcmp(c[ID], "0") == 0)
        fprintf(page->stream, "[%s] %s@%s\n", c[PROCESS], c[PROGRAM], c[HOST]);
    fprintf(page->stream, "  %s %sx%s, Context %s, Stream %s, Device %s, CC %s\n", c[KERNEL], c[GRID],
            c[BLOCK], c[CONTEXT], c[STREAM], c[DEVICE], c[CAPABILITY]);
    for (enum section section = 0; section < SECTIONS; section++)
        write_section(page, section);
}

void ncu_write(json_t *report, const struct ncu_request *request, FILE *stream)
{
    g_autoptr(GPtrArray) launches = launches_counted(report);
    struct page page = {.request = request, .stream = stream};
    if (launches->len <= request->skipped)
        fputs("==WARNING== No kernels were profiled.\n", stream);
    else if (request->is_csv)
        write_csv_heading(&page);
    for (unsigned i = request->skipped; i < launches->len && i - request->skipped < request->most; i++) {
        g_autofree double *values = counters_evaluate(request->counters, report, launches->pdata[i]);
        page.values = values;
        describe_launch(page.columns, report, launches->pdata[i], i - request->skipped);
        (!request->is_csv ? write_text : request->is_raw ? write_raw_csv : write_details_csv)(&page);
    }
}
