/* ncu and nsys, as courses type them. The options that mean something here go to `heddle profile`, and the
 * rest are passed over. ncu prints its own tables when it is asked for CSV, for a page or for metrics by
 * name. */
#include "cli/cli.h"
#include "cli/heddle/commands.h"
#include "cli/heddle/stand_in.h"
#include "cli/heddle/watch.h"
#include "report/names.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// clang-format off
static const char *const ncu_switches[] = {
    "-h", "--help", "-v", "--version", "-f", "--force-overwrite", "--nvtx", "--csv", "--quiet", "--print-fp",
    "--print-metric-instances", "--verbose", "--null-stdin", "--disable-profiler-start-stop", "--open-in-ui",
    "--call-stack", "--disable-extra-suffixes", "--query-metrics", "--list-metrics",
    "--forward-signals", "--support-32bit", "--section-folder-restore", "--disable-pm-warp-sampling",
    "--print-metric-attribution", "--print-rule-details", "--lockstep-kernel-launch", NULL};
static const char *const nsys_switches[] = {
    "-h", "--help", "-v", "--version", "--stats", "--force-overwrite", "-f", "--cuda-memory-usage", NULL};

/* What these ask for would change the result, so the user is told. */
static const char *const ignored_flags[] = {
    "--kernel-id", "--launch-skip-before-match", "--nvtx-include", "--nvtx-exclude", "--profile-from-start",
    "--print-summary", "--devices", "--range-filter", NULL};
// clang-format on

enum { BASIC_SECTIONS = 1 << SPEED | 1 << LAUNCH | 1 << OCCUPANCY, ALL_SECTIONS = (1 << SECTIONS) - 2 };

struct options {
    bool is_ncu, wants_tables;
    struct profile_request request;
    struct ncu_request tables;
    unsigned sections;
    const char *output, *input;
};

/* A name may leave out its suffixes, such as .sum. One that Heddle lacks keeps its place, with no value. */
static void add_metrics(struct options *o, const char *list)
{
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *family = g_strconcat(g_strstrip(*name), ".*", NULL);
        g_autoptr(GRegex) whole = stand_in_pattern(*name), start = names_glob(family);
        if (!**name || counters_select(o->tables.counters, COUNTER_NCU, whole) ||
            counters_select(o->tables.counters, COUNTER_NCU, start))
            continue;
        cli_warn("Heddle does not have the metric %s; --query-metrics lists those that it has",
                 printable(*name));
        struct counter missing = {.name = printable(*name), .unit = "", .is_missing = true};
        g_ptr_array_add(o->tables.counters, g_memdup2(&missing, sizeof missing));
    }
    o->tables.are_named = true;
}

static void add_sections(struct options *o)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    counters_select(all, COUNTER_NCU, NULL);
    unsigned sections = o->tables.is_raw ? ~0U : o->sections ? o->sections : BASIC_SECTIONS;
    EACH_IN (struct counter, counter, all)
        if (sections >> counter->section & 1 && !g_ptr_array_find(o->tables.counters, counter, NULL))
            g_ptr_array_add(o->tables.counters, counter);
}

static void apply_to_ncu(struct options *o, const char *flag, const char *value)
{
    o->wants_tables |=
        ONE_OF(flag, "--csv", "--page", "--metrics", "-c", "--launch-count", "-s", "--launch-skip");
    if (ONE_OF(flag, "-i", "--import"))
        o->input = value;
    else if (ONE_OF(flag, "-k", "--kernel-name"))
        g_ptr_array_add(o->request.kernels, stand_in_pattern(value));
    else if (ONE_OF(flag, "--kernel-regex"))
        g_ptr_array_add(o->request.kernels, stand_in_pattern(say("regex:%s", value)));
    else if (ONE_OF(flag, "--log-file"))
        o->request.log = ONE_OF(value, "stdout")   ? "-"
                         : ONE_OF(value, "stderr") ? NULL
                                                   : stand_in_expand(value);
    else if (ONE_OF(flag, "--csv"))
        o->tables.is_csv = true;
    else if (ONE_OF(flag, "--page") && !ONE_OF(value, "details", "raw"))
        cli_fail(EXIT_USAGE, "there is no page '%s'; choose details or raw, or see each line without --page",
                 value);
    else if (ONE_OF(flag, "--page"))
        o->tables.is_raw = ONE_OF(value, "raw");
    else if (ONE_OF(flag, "--metrics"))
        add_metrics(o, value);
    else if (ONE_OF(flag, "--set"))
        o->sections |= ONE_OF(value, "basic", "default") ? BASIC_SECTIONS : ALL_SECTIONS;
    else if (ONE_OF(flag, "--section"))
        o->sections |= 1 << ncu_find_section(value) & ALL_SECTIONS;
    else if (ONE_OF(flag, "-c", "--launch-count"))
        o->tables.most = stand_in_number(flag, value, UINT_MAX);
    else if (ONE_OF(flag, "-s", "--launch-skip"))
        o->tables.skipped = stand_in_number(flag, value, UINT_MAX);
    else if (ONE_OF(flag, "--query-metrics", "--list-metrics"))
        stand_in_list_counters(COUNTER_NCU);
    else if (g_strv_contains(ignored_flags, flag))
        cli_warn("%s has no effect: every launch is counted, and listed by itself", flag);
}

static void answer_questions(const struct options *o, const char *word)
{
    if (!word || ONE_OF(word, "-h", "--help")) {
        printf("Usage: %s [OPTION...] PROGRAM [ARGUMENT...]\n\n"
               "With no GPU, this is heddle profile: it counts on the CPU, and measures no GPU's time.\n"
               "-o NAME writes NAME.html, NAME.json and NAME.trace.json. See heddle profile --help.\n",
               o->is_ncu ? "ncu [-k KERNEL] [--metrics NAME,...] [--page details|raw] [--csv]"
                         : "nsys profile");
        exit(word ? EXIT_SUCCESS : EXIT_USAGE);
    }
    if (ONE_OF(word, "-v", "--version")) {
        printf("Heddle %s, in place of NVIDIA Nsight %s\n", HEDDLE_VERSION,
               o->is_ncu ? "Compute" : "Systems");
        exit(EXIT_SUCCESS);
    }
}

static void apply(void *options, const char *flag, const char *value)
{
    struct options *o = options;
    answer_questions(o, flag);
    if (ONE_OF(flag, "-o", o->is_ncu ? "--export" : "--output"))
        o->output = value;
    else if (o->is_ncu)
        apply_to_ncu(o, flag, value);
}

/* Scripts skip the two lines that come before the table of a run. */
static void write_tables(json_t *report, void *options, FILE *stream)
{
    const struct options *o = options;
    if (!o->input)
        fprintf(stream, "==PROF== Connected to process %d\n==PROF== Disconnected from process %d\n",
                report_process(report), report_process(report));
    ncu_write(report, &o->tables, stream);
}

static void choose_tables(struct options *o)
{
    if (!o->tables.are_named || o->sections)
        add_sections(o);
    o->tables.are_named &= !o->sections;
    o->request.write_tables = write_tables;
    o->request.tables = o;
}

static char *unused_name(void)
{
    for (unsigned number = 1;; number++) {
        g_autofree char *stem = g_strdup_printf("report%u", number),
                        *json = stand_in_report_name(stem, ".json"),
                        *page = stand_in_report_name(stem, ".html");
        if (access(json, F_OK) != 0 && access(page, F_OK) != 0)
            return g_steal_pointer(&stem);
    }
}

int command_nsight(char **arguments)
{
    stand_in_hand_over(arguments);
    struct options o = {.is_ncu = g_str_equal(g_get_prgname(), "ncu"),
                        .request = {.kernels = g_ptr_array_new(), .log = "-"},
                        .tables = {.counters = g_ptr_array_new(), .most = UINT_MAX}};
    char **words = arguments + 1;
    answer_questions(&o, *words);
    const char *verb = o.is_ncu ? "profile" : *words++;
    if (ONE_OF(verb, "nvprof"))
        return nvprof_run(words);
    if (!ONE_OF(verb, "profile", "stats", "analyze"))
        cli_fail(EXIT_USAGE, "'%s' is not supported without a GPU; use nsys profile or nsys stats", verb);
    words = stand_in_parse(words, o.is_ncu ? ncu_switches : nsys_switches, apply, &o);
    o.request.with_lines = o.is_ncu;
    o.request.with_launches = o.is_ncu && (o.wants_tables || o.output);
    if (o.wants_tables)
        choose_tables(&o);
    if (o.input || (*words && ONE_OF(verb, "stats", "analyze")))
        return profile_show(&o.request, stand_in_report_name(o.input ? o.input : *words, ".json"));

    const char *stem = o.output ? o.output : o.is_ncu ? NULL : unused_name();
    if (stem && *words)
        stand_in_name_outputs(&o.request, stem);
    cli_warn("this is heddle profile, which counts on the CPU what a GPU would do%s",
             o.wants_tables ? "; times and rates come from a model of an H100" : "");
    int status = profile_run(&o.request, words);
    if (stem && !o.wants_tables)
        printf("\nOpen %s in a browser, or %s in Perfetto.\n", o.request.html, o.request.trace);
    return status;
}
