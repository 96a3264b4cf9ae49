/* heddle check: runs a program under the checker, and reports. */
#include "cli/cli.h"
#include "cli/heddle/commands.h"
#include "cli/heddle/source.h"
#include "cli/heddle/watch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { EXIT_FINDINGS = 1, EXIT_UNCHECKED = 3 };

static const char summary[] =
    "Runs a program on the CPU, and reports its bad accesses, races and misuses of the runtime. In place of\n"
    "the program, it takes what heddle run takes: [COMPILER OPTION...] FILE...\n"
    "\n"
    "Exits with 1 if there are findings; else with the program's status, or 3 if the run was not fully checked.";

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
    g_autoptr(GOptionContext) context = g_option_context_new("PROGRAM [ARGUMENT...]");
    g_option_context_set_summary(context, summary);
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_set_strict_posix(context, true);
    g_option_context_set_ignore_unknown_options(context, true);
    char **rest = g_strdupv(arguments);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse_strv(context, &rest, &error))
        cli_fail(EXIT_USAGE, "%s; see heddle check --help", error->message);
    rest += g_strcmp0(rest[1], "--") == 0 ? 2 : 1;
    if (!*rest)
        cli_fail(EXIT_USAGE, "name a program or a source file; see heddle check --help");
    return rest;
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
        g_ptr_array_add(filter.kernels, filter_glob(*name));
    for (char **path = o->suppressions; path && *path; path++)
        require(filter_read_suppressions(&filter, *path));
    return filter;
}

/* `heddle check --json x.cu` is a likely slip. */
static FILE *open_report(const char *path)
{
    if (path &&
        (source_is_named_by(path) || (g_file_test(path, G_FILE_TEST_IS_REGULAR) && access(path, X_OK) == 0)))
        cli_fail(EXIT_USAGE, "will not write a report over the program %s", path);
    return path ? watch_open_output(path) : NULL;
}

static struct watched watch(char **words, const struct filter *filter)
{
    if (!source_is_named_by(*words) && **words != '-')
        return watch_program(NULL, words, filter);
    char **source = words;
    while (*source && !source_is_named_by(*source))
        source++;
    if (!*source)
        cli_fail(EXIT_USAGE, "there is no option %s; see heddle check --help", *words);
    /* The host's optimiser could remove a wrong access, or a call's line. */
    struct built program = source_build(words, "-O0");
    struct watched watched = watch_program(program.path, program.command, filter);
    unlink(program.path);
    return watched;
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
    FILE *json = open_report(o.json), *sarif = open_report(o.sarif);
    if (o.seed)
        g_setenv(SHUFFLE_VARIABLE, o.seed, true);

    struct watched watched = watch(words, &filter);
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
