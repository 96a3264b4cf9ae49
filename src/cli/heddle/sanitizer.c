/* compute-sanitizer and cuda-memcheck: the checker behind NVIDIA's flags, summary lines and exit status. A
 * tool only chooses which kinds are reported. */
#include "cli/cli.h"
#include "cli/heddle/commands.h"
#include "cli/heddle/stand_in.h"
#include "cli/heddle/watch.h"
#include "report/names.h"

#include <stdlib.h>
#include <string.h>

enum { EXIT_UNCHECKED = 255 };

#define KIND(name) (1U << FINDING_##name)
#define RACES (KIND(RACE) | KIND(MISSING_SYNC))
#define API_ERRORS KIND(LAUNCH)
#define TITLE "COMPUTE-SANITIZER (Heddle)\n"

static const struct {
    const char *name;
    unsigned kinds;
} tools[] = {
    {"memcheck", ALL_KINDS & ~(RACES | KIND(UNINITIALIZED) | KIND(BARRIER) | KIND(LEAK))},
    {"racecheck", RACES},
    {"initcheck", KIND(UNINITIALIZED)},
    {"synccheck", KIND(BARRIER)},
};

// clang-format off
static const char *const switches[] = {
    "-h", "--help", "-v", "-V", "--version", "-q", "--quiet", "--xml", "--check-cache-control", "--check-optix",
    "--check-optix-leaks", "--detect-missing-module-unload", "--force-blocking-launches", "--generate-coredump",
    "--ignore-getprocaddress-notfound", "--kill", "--print-session-details", "--save-session-details",
    "--support-32bit", "--track-unused-memory", NULL};

/* These tune what only a card has, or ask for what is always done. */
static const char *const idle_flags[] = {
    "--backtrace-short", "--binary-patching", "--check-api-memory-access", "--check-bulk-copy",
    "--check-deprecated-instr", "--check-device-heap", "--check-exit-code", "--check-tensor-ops",
    "--check-warpgroup-mma", "--coredump-behavior", "--coredump-name", "--demangle", "--destroy-on-device-error",
    "--flush-to-disk", "--force-synchronization-limit", "--initcheck-address-space", "--injection-path",
    "--injection-path32", "--language", "--launch-timeout", "--max-connections",
    "--missing-barrier-init-is-fatal", "--num-callers-device", "--num-callers-host", "--num-cuda-barriers",
    "--nvtx", "--padding", "--port", "--print-level", "--racecheck-continue-on-deadlock",
    "--racecheck-deadlock-timeout", "--racecheck-detect-level", "--racecheck-indirect-barrier-dependency",
    "--racecheck-memcpy-async", "--racecheck-num-workers", "--racecheck-report", "--racecheck-trace-sync",
    "--read-only-preload", "--show-backtrace", "--strip-paths", "--target-processes",
    "--track-stream-ordered-races", "--unused-memory-threshold", NULL};

/* These would leave findings out. Where there are any, the user is told that they did not. */
static const char *const ignored_flags[] = {
    "-c", "--launch-count", "-s", "--launch-skip", "--suppressions", "--target-processes-filter", NULL};
// clang-format on

struct options {
    const char *tool, *leak_check, *log_file, *prefix, *saved, *replayed;
    unsigned error_status, limit, ignored_kinds;
    bool is_quiet, is_xml, allows_idleness;
    struct filter filter;
    GPtrArray *ignored_flags;
};

static void add_kernels(GPtrArray *patterns, const char *specification)
{
    g_auto(GStrv) parts = g_strsplit(specification, ",", -1);
    for (char **part = parts; *part; part++) {
        g_auto(GStrv) pair = g_strsplit(*part, "=", 2);
        const char *key = *pair && pair[1] ? *pair : "";
        bool is_whole = g_str_equal(key, "kne") || g_str_equal(key, "kernel_name");
        bool is_part = g_str_equal(key, "kns") || g_str_equal(key, "kernel_substring");
        g_autofree char *glob = is_part ? g_strconcat("*", pair[1], "*", NULL) : NULL;
        g_autofree char *name = is_whole ? names_plain(pair[1]) : NULL;
        GRegex *pattern = name || glob                ? names_glob(name ? name : glob)
                          : g_str_equal(key, "regex") ? g_regex_new(pair[1], G_REGEX_RAW, 0, NULL)
                                                      : NULL;
        if (!pattern)
            cli_fail(EXIT_USAGE, "'%s' is not kne=NAME, kns=TEXT or regex=EXPRESSION", *part);
        g_ptr_array_add(patterns, pattern);
    }
}

static void answer_questions(const char *flag)
{
    if (ONE_OF(flag, "--version", "-v", "-V"))
        puts("Heddle " HEDDLE_VERSION ", as Compute Sanitizer");
    else if (ONE_OF(flag, "--help", "-h"))
        puts("Usage: compute-sanitizer [--tool memcheck|racecheck|initcheck|synccheck] [--leak-check full]\n"
             "           [--error-exitcode N] [--log-file FILE] [--print-limit N] [--prefix TEXT]\n"
             "           [--kernel-name FILTER] [--kernel-name-exclude FILTER] [--save FILE [--xml]]\n"
             "           PROGRAM [ARGUMENT...]\n\n"
             "This is Heddle's checker. heddle check does the work of all four tools in one run.");
    else
        return;
    exit(cli_finish(EXIT_SUCCESS));
}

static void preload(const char *list)
{
    g_autofree char *libraries = g_strjoin(" ", list, g_getenv("LD_PRELOAD"), NULL);
    g_setenv("LD_PRELOAD", g_strdelimit(libraries, ",", ' '), true);
}

/* Returns whether the flag is one of those on what is written, and where. */
static bool apply_to_output(struct options *o, const char *flag, const char *value)
{
    if (ONE_OF(flag, "--log-file"))
        o->log_file = stand_in_expand(value);
    else if (ONE_OF(flag, "--save"))
        o->saved = stand_in_expand(value);
    else if (ONE_OF(flag, "--read"))
        o->replayed = value;
    else if (ONE_OF(flag, "--xml"))
        o->is_xml = !ONE_OF(value, "no", "false");
    else if (ONE_OF(flag, "-q", "--quiet"))
        o->is_quiet = true;
    else if (ONE_OF(flag, "--prefix"))
        o->prefix = value;
    else if (ONE_OF(flag, "--print-limit"))
        o->limit = stand_in_number(flag, value, UINT_MAX);
    else
        return false;
    return true;
}

static void apply(void *options, const char *flag, const char *value)
{
    struct options *o = options;
    answer_questions(flag);
    if (ONE_OF(flag, "--tool"))
        o->tool = value;
    else if (ONE_OF(flag, "--leak-check"))
        o->leak_check = value;
    else if (ONE_OF(flag, "--error-exitcode"))
        o->error_status = stand_in_number(flag, value, UINT8_MAX);
    else if (ONE_OF(flag, "--kernel-name", "--kernel-regex", "--filter"))
        add_kernels(o->filter.kernels, value);
    else if (ONE_OF(flag, "--kernel-name-exclude", "--kernel-regex-exclude"))
        add_kernels(o->filter.other_kernels, value);
    else if (ONE_OF(flag, "--report-api-errors"))
        o->ignored_kinds = ONE_OF(value, "no") ? API_ERRORS : 0;
    else if (ONE_OF(flag, "--require-cuda-init"))
        o->allows_idleness = ONE_OF(value, "no", "false");
    else if (ONE_OF(flag, "--preload-library"))
        preload(value);
    else if (ONE_OF(flag, "--mode") && ONE_OF(value, "launch-and-attach"))
        return;
    else if (g_strv_contains(ignored_flags, flag))
        g_ptr_array_add(o->ignored_flags, g_strdup(flag));
    else if (!apply_to_output(o, flag, value) && !g_strv_contains(idle_flags, flag) &&
             !g_strv_contains(switches, flag))
        cli_fail(EXIT_USAGE, "%s %s is not supported; see heddle check --help", flag, value);
}

static unsigned choose_kinds(const struct options *o)
{
    if (!g_str_equal(o->leak_check, "full") && !g_str_equal(o->leak_check, "no"))
        cli_fail(EXIT_USAGE, "--leak-check takes full or no");
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
        if (g_str_equal(o->tool, tools[i].name))
            return tools[i].kinds | (g_str_equal(o->leak_check, "full") ? KIND(LEAK) : 0);
    cli_fail(EXIT_USAGE, "there is no tool '%s'; choose memcheck, racecheck, initcheck or synccheck",
             o->tool);
}

/* A program with nothing to check is a gap in the report, but may be no fault here. */
static bool is_unchecked(const struct options *o, const struct report *report)
{
    bool is_idle = report->launches == 0 && report->gaps->len == 1 &&
                   (report->processes == 0 || g_str_has_suffix(report->gaps->pdata[0], WATCH_NO_KERNEL));
    return report->findings->len == 0 && report->gaps->len > 0 && !(is_idle && o->allows_idleness);
}

static void write_text(const struct options *o, const struct report *report, FILE *stream, const char *margin)
{
    unsigned count = report->findings->len;
    const char *plural = count == 1 ? "" : "s";
    report_write_text(report, stream, margin, o->limit);
    for (unsigned i = 0; count > 0 && i < o->ignored_flags->len; i++)
        fprintf(stream, "%sNote: %s has no effect, so this may include what it would leave out\n", margin,
                (char *)o->ignored_flags->pdata[i]);
    if (is_unchecked(o, report))
        fprintf(stream, "%sError: the check is incomplete\n", margin);
    else if (o->is_quiet && count == 0)
        return;
    else if (g_str_equal(o->tool, "racecheck"))
        fprintf(stream, "%sRACECHECK SUMMARY: %u hazard%s displayed (%u error%s, 0 warnings)\n", margin,
                count, plural, count, plural);
    else
        fprintf(stream, "%sERROR SUMMARY: %u error%s\n", margin, count, plural);
}

static void write_xml(const struct report *report, FILE *stream)
{
    fputs("<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<ComputeSanitizerOutput>\n", stream);
    EACH_IN (const struct finding, finding, report->findings) {
        const struct place *place = finding_place(finding);
        g_autofree char *record = g_markup_printf_escaped(
            "  <record>\n    <kind>%s</kind>\n    <what><text>%s</text></what>\n"
            "    <where><func>%s</func><path>%s</path><line>%u</line></where>\n  </record>\n",
            kind_spelling(finding->kind), printable(finding->message), printable(finding->kernel),
            printable(place->path ? place->path : ""), place->line);
        fputs(record, stream);
    }
    fputs("</ComputeSanitizerOutput>\n", stream);
}

/* What --save writes without --xml is the text itself. */
static int replay(const char *path, FILE *log)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(path, &text, NULL, &error))
        cli_fail(EXIT_USAGE, "%s", error->message);
    if (!g_str_has_prefix(text, TITLE))
        cli_fail(EXIT_USAGE, "%s was not written by this command's --save, without --xml", path);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    for (char **line = lines; *line; line++)
        fprintf(log, "========= %s\n", printable(*line));
    return EXIT_SUCCESS;
}

static void save(const struct options *o, const struct report *report, FILE *stream)
{
    if (o->is_xml) {
        write_xml(report, stream);
    } else {
        fputs(TITLE, stream);
        write_text(o, report, stream, "");
    }
    watch_close_output(stream, !ferror(stream), o->saved);
}

static int check(const struct options *o, char **command, FILE *log)
{
    g_autofree char *margin = g_strconcat(o->prefix, " ", NULL);
    FILE *saved = watch_open_report(o->saved);
    if (!o->is_quiet)
        fprintf(log, "%s" TITLE, margin);
    fflush(log);
    struct watched watched = watch_program((struct built){NULL, command}, &o->filter);
    write_text(o, watched.report, log, margin);
    if (saved)
        save(o, watched.report, saved);
    if (watched.status != 0 || is_unchecked(o, watched.report))
        return watched.status != 0 ? watched.status : EXIT_UNCHECKED;
    return watched.report->findings->len > 0 ? (int)o->error_status : EXIT_SUCCESS;
}

int command_sanitizer(char **arguments)
{
    struct options o = {
        "memcheck", "no", "-", "=========", .filter = filter_new(), .ignored_flags = g_ptr_array_new()};
    char **command = stand_in_parse(arguments + 1, switches, apply, &o);
    if (!*command && !o.replayed)
        cli_fail(EXIT_USAGE, "name a program; see %s --help", g_get_prgname());
    o.filter.kinds = choose_kinds(&o) & ~o.ignored_kinds;
    FILE *log = watch_open_report(o.log_file);
    int status = o.replayed ? replay(o.replayed, log) : check(&o, command, log);
    watch_close_output(log, !ferror(log), o.log_file);
    return status;
}
