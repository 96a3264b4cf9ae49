/* nvprof: `heddle profile` behind the options and tables that older courses teach. */
#include "cli/cli.h"
#include "cli/heddle/commands.h"
#include "cli/heddle/stand_in.h"

#include <stdlib.h>
#include <string.h>

// clang-format off
static const char *const switches[] = {
    "-h", "--help", "-V", "--version", "--csv", "--quiet", "-f", "--force-overwrite", "-s", "--print-summary",
    "--print-summary-per-gpu", "--print-gpu-summary", "--print-api-summary", "--print-gpu-trace",
    "--print-api-trace", "--print-dependency-analysis-trace", "--print-openacc-constructs",
    "--print-openacc-summary", "--print-openacc-trace", "--print-openmp-summary", "--print-nvlink-topology",
    "--print-pci-topology", "--analysis-metrics", "--dependency-analysis", "--profile-all-processes",
    "--profile-child-processes", "--query-events", "--query-metrics", NULL};

/* What these ask for would change the result, so the user is told. */
static const char *const ignored_flags[] = {
    "--print-api-trace", "--print-summary-per-gpu", "--print-dependency-analysis-trace", "--dependency-analysis",
    "--profile-from-start", "--profile-all-processes", "--devices", "--cpu-profiling", "--system-profiling",
    "--source-level-analysis", "-a", "--timeout", "-t", NULL};
// clang-format on

static const char usage[] =
    "Usage: nvprof [--print-gpu-trace] [--metrics NAME,...] [--events NAME,...] [--kernels NAME] [--csv]\n"
    "              [-u s|ms|us|ns] [--log-file FILE] [-o NAME] PROGRAM [ARGUMENT...]\n\n"
    "This is heddle profile: it counts on the CPU, and takes a GPU's times from a model. --query-metrics and\n"
    "--query-events list the names. -o NAME writes NAME.html, NAME.json and NAME.trace.json, and -i reads them.";

struct options {
    struct profile_request request;
    struct nvprof_request tables;
    const char *output, *input;
    bool wants_counters, omits_calls;
};

static void add_counters(struct options *o, enum counter_kind kind, const char *list)
{
    GPtrArray *chosen = kind == COUNTER_NVPROF ? o->tables.metrics : o->tables.events;
    const char *noun = kind == COUNTER_NVPROF ? "metric" : "event";
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (char **name = names; *name; name++) {
        g_autoptr(GRegex) pattern = ONE_OF(g_strstrip(*name), "all") ? NULL : stand_in_pattern(*name);
        if (**name && !counters_select(chosen, kind, pattern))
            cli_warn("Heddle does not have the %s %s; --query-%ss lists those that it has", noun,
                     printable(*name), noun);
    }
    o->wants_counters = true;
}

/* The filter is an expression, or CONTEXT:STREAM:EXPRESSION:INVOCATION. */
static void add_kernels(struct options *o, const char *filter)
{
    g_auto(GStrv) parts = g_strsplit(filter, ":", -1);
    bool is_path = g_strv_length(parts) == 4;
    if (is_path && (*parts[0] || *parts[1] || *parts[3]))
        cli_warn("of the parts of --kernels, only the name has an effect");
    g_ptr_array_add(o->request.kernels, stand_in_pattern(say("regex:%s", is_path ? parts[2] : filter)));
}

static void answer_questions(const char *flag)
{
    if (ONE_OF(flag, "--query-metrics", "--query-events"))
        stand_in_list_counters(ONE_OF(flag, "--query-metrics") ? COUNTER_NVPROF : COUNTER_NVPROF_EVENT);
    if (!ONE_OF(flag, "-h", "--help", "-V", "--version"))
        return;
    puts(ONE_OF(flag, "-h", "--help") ? usage : "Heddle " HEDDLE_VERSION ", in place of nvprof");
    exit(cli_finish(EXIT_SUCCESS));
}

static void set_unit(struct options *o, const char *unit)
{
    if (!ONE_OF(unit, "col", "auto") && nvprof_unit_seconds(unit) == 0)
        cli_fail(EXIT_USAGE, "'%s' is no unit of time; choose s, ms, us, ns, col or auto", unit);
    o->tables.unit = ONE_OF(unit, "auto") ? NULL : ONE_OF(unit, "col") ? "us" : unit;
}

static void apply(void *options, const char *flag, const char *value)
{
    struct options *o = options;
    answer_questions(flag);
    o->tables.is_csv |= ONE_OF(flag, "--csv");
    o->tables.with_trace |= ONE_OF(flag, "--print-gpu-trace");
    o->tables.with_activities |= ONE_OF(flag, "-s", "--print-summary", "--print-gpu-summary");
    o->tables.with_calls |= ONE_OF(flag, "-s", "--print-summary", "--print-api-summary");
    o->omits_calls |= (ONE_OF(flag, "--profile-api-trace") && ONE_OF(value, "none")) ||
                      (ONE_OF(flag, "--trace") && !strstr(value, "api"));
    if (ONE_OF(flag, "-m", "--metrics"))
        add_counters(o, COUNTER_NVPROF, value);
    else if (ONE_OF(flag, "-e", "--events"))
        add_counters(o, COUNTER_NVPROF_EVENT, value);
    else if (ONE_OF(flag, "--kernels"))
        add_kernels(o, value);
    else if (ONE_OF(flag, "-u", "--normalized-time-unit"))
        set_unit(o, value);
    else if (ONE_OF(flag, "--log-file"))
        o->request.log = ONE_OF(value, "%1") ? "-" : ONE_OF(value, "%2") ? NULL : stand_in_expand(value);
    else if (ONE_OF(flag, "-o", "--export-profile", "--output-profile"))
        o->output = value;
    else if (ONE_OF(flag, "-i", "--import-profile"))
        o->input = value;
    else if (g_strv_contains(ignored_flags, flag))
        cli_warn("%s has no effect", flag);
}

static void write_tables(json_t *report, void *tables, FILE *stream)
{
    nvprof_write(report, tables, stream);
}

int nvprof_run(char **words)
{
    struct options o = {
        .request = {.kernels = g_ptr_array_new(), .write_tables = write_tables, .tables = &o.tables},
        .tables = {.metrics = g_ptr_array_new(), .events = g_ptr_array_new()}};
    words = stand_in_parse(words, switches, apply, &o);
    struct nvprof_request *t = &o.tables;
    if (!t->with_activities && !t->with_calls && !t->with_trace && !o.wants_counters) {
        t->with_activities = true;
        t->with_calls = !o.omits_calls;
    }
    if (t->is_csv && !t->unit)
        t->unit = "us";
    o.request.with_launches = o.wants_counters || o.output;
    if (o.input)
        return profile_show(&o.request, stand_in_report_name(o.input, ".json"));
    if (o.output && *words)
        stand_in_name_outputs(&o.request, o.output);
    return profile_run(&o.request, words);
}

int command_nvprof(char **arguments)
{
    return nvprof_run(arguments + 1);
}
