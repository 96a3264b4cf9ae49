/* heddle check: runs a program under the checker, and reports. */
#include "cli/cli.h"
#include "cli/heddle/commands.h"
#include "cli/heddle/watch.h"
#include "report/names.h"

#include <inttypes.h>
#include <stdlib.h>

enum { EXIT_FINDINGS = 1, EXIT_UNCHECKED = 3 };

static const char summary[] =
    "Runs a program on the CPU, and reports its bad accesses, races and misuses of the runtime. In place of\n"
    "the program, it takes what heddle run takes: [COMPILER OPTION...] FILE..., or a Python script.\n"
    "\n"
    "Exits with 1 if there are findings; else with the program's status, or 3 if the run was not fully checked.\n"
    "\n"
    "Examples:\n"
    "  heddle check reduce.cu\n"
    "  heddle check --kernel 'scan*' --sarif findings.sarif ./tests --quick";

struct options {
    char *json, *sarif, *kinds, *ignored, *seed;
    char **kernels, **suppressions;
};

/* Returns the words that are left. */
static char **parse(char **arguments, struct options *o)
{
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_FILENAME, &o->json, "Write the findings as JSON too", "FILE"},
        {"sarif", 0, 0, G_OPTION_ARG_FILENAME, &o->sarif, "Write the findings as SARIF too", "FILE"},
        {"kind", 0, 0, G_OPTION_ARG_FILENAME, &o->kinds, "Report only these kinds", "KIND,..."},
        {"ignore", 0, 0, G_OPTION_ARG_FILENAME, &o->ignored, "Report all but these kinds", "KIND,..."},
        {"kernel", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &o->kernels,
         "Report only on this kernel; * is any text", "NAME"},
        {"suppressions", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &o->suppressions,
         "Leave out what matches a line KIND:PATTERN of this file", "FILE"},
        {"shuffle", 0, 0, G_OPTION_ARG_FILENAME, &o->seed,
         "Run blocks and warps in an order that the seed chooses", "SEED"},
        G_OPTION_ENTRY_NULL,
    };
    return watch_parse(arguments, summary, entries);
}

static void require(char *problem)
{
    if (problem)
        cli_fail(EXIT_USAGE, "%s", problem);
}

static struct filter make_filter(const struct options *o)
{
    struct filter filter = filter_new();
    unsigned ignored = 0;
    if (o->kinds)
        require(filter_parse_kinds(o->kinds, &filter.kinds));
    if (o->ignored)
        require(filter_parse_kinds(o->ignored, &ignored));
    filter.kinds &= ~ignored;
    for (char **name = o->kernels; name && *name; name++)
        g_ptr_array_add(filter.kernels, names_glob(*name));
    for (char **path = o->suppressions; path && *path; path++)
        require(filter_read_suppressions(&filter, *path));
    return filter;
}

static void sum_up(const struct watched *watched)
{
    const struct report *report = watched->report;
    unsigned count = report->findings->len;
    g_autoptr(GString) text = g_string_new("");
    if (count > 0)
        g_string_append_printf(text, "%u finding%s", count, count == 1 ? "" : "s");
    else
        g_string_append(text, report->gaps->len > 0 ? "the check is incomplete" : "no findings");
    if (report->launches > 0)
        g_string_append_printf(text, " after %" PRIu64 " launch%s", report->launches,
                               report->launches == 1 ? "" : "es");
    if (report->hidden > 0)
        g_string_append_printf(text, ", with %u filtered out", report->hidden);
    if (watched->status != 0)
        g_string_append_printf(text, "; the program's status was %d", watched->status);
    cli_warn("%s", text->str);
}

int command_check(char **arguments)
{
    struct options o = {0};
    char **words = parse(arguments, &o);
    struct filter filter = make_filter(&o);
    FILE *json = watch_open_report(o.json), *sarif = watch_open_report(o.sarif);
    if (o.seed)
        g_setenv(SHUFFLE_VARIABLE, o.seed, true);

    /* The host's optimiser could remove a wrong access, or a call's line. */
    struct watched watched = watch_program(watch_prepare(words, "-O0"), &filter);
    if (json)
        watch_close_output(json, report_write_json(watched.report, json), o.json);
    if (sarif)
        watch_close_output(sarif, report_write_sarif(watched.report, sarif), o.sarif);
    report_write_text(watched.report, stderr, "", 0);
    sum_up(&watched);
    if (watched.report->findings->len > 0)
        return EXIT_FINDINGS;
    return watched.status != 0             ? watched.status
           : watched.report->gaps->len > 0 ? EXIT_UNCHECKED
                                           : EXIT_SUCCESS;
}
