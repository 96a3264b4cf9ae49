/* compute-sanitizer: the checker behind NVIDIA's flags, summary lines and exit status. A tool only chooses
 * which kinds are reported. */
#include "cli/cli.h"
#include "cli/heddle/commands.h"
#include "cli/heddle/watch.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_UNCHECKED = 255 };

#define KIND(name) (1U << FINDING_##name)
#define RACES (KIND(RACE) | KIND(MISSING_SYNC))

static const struct {
    const char *name;
    unsigned kinds;
} tools[] = {
    {"memcheck", ALL_KINDS & ~(RACES | KIND(UNINITIALIZED) | KIND(BARRIER) | KIND(LEAK))},
    {"racecheck", RACES},
    {"initcheck", KIND(UNINITIALIZED)},
    {"synccheck", KIND(BARRIER)},
};

/* These tune what only a card has, or ask for what is always done. Each takes a value. */
static const char *const idle_flags[] = {"check-api-memory-access",
                                         "check-device-heap",
                                         "check-exit-code",
                                         "demangle",
                                         "destroy-on-device-error",
                                         "force-synchronization-limit",
                                         "launch-timeout",
                                         "max-connections",
                                         "missing-barrier-init-is-fatal",
                                         "num-callers-device",
                                         "num-callers-host",
                                         "num-cuda-barriers",
                                         "padding",
                                         "print-level",
                                         "racecheck-detect-level",
                                         "racecheck-memcpy-async",
                                         "racecheck-num-workers",
                                         "racecheck-report",
                                         "read-only-preload",
                                         "report-api-errors",
                                         "require-cuda-init",
                                         "show-backtrace",
                                         "strip-paths",
                                         "target-processes",
                                         "track-stream-ordered-races",
                                         NULL};
static const char *const idle_switches[] = {"force-blocking-launches", "generate-coredump",
                                            "print-session-details", "track-unused-memory", NULL};

struct options {
    const char *tool, *leak_check, *log_file, *prefix;
    unsigned error_status, limit;
    struct filter filter;
};

static unsigned parse_number(const char *flag, const char *text, unsigned most)
{
    guint64 number = 0;
    if (!g_ascii_string_to_unsigned(text, 10, 0, most, &number, NULL))
        cli_fail(EXIT_USAGE, "--%s takes a number from 0 to %u", flag, most);
    return number;
}

static void add_kernels(GPtrArray *patterns, const char *specification)
{
    g_auto(GStrv) parts = g_strsplit(specification, ",", -1);
    for (char **part = parts; *part; part++) {
        g_auto(GStrv) pair = g_strsplit(*part, "=", 2);
        const char *key = *pair && pair[1] ? *pair : "";
        bool is_whole = g_str_equal(key, "kne") || g_str_equal(key, "kernel_name");
        bool is_part = g_str_equal(key, "kns") || g_str_equal(key, "kernel_substring");
        g_autofree char *glob = is_part ? g_strconcat("*", pair[1], "*", NULL) : NULL;
        g_autofree char *name = is_whole ? symbols_plain_name(pair[1]) : NULL;
        GRegex *pattern = name || glob                ? filter_glob(name ? name : glob)
                          : g_str_equal(key, "regex") ? g_regex_new(pair[1], G_REGEX_RAW, 0, NULL)
                                                      : NULL;
        if (!pattern)
            cli_fail(EXIT_USAGE, "'%s' is not kne=NAME, kns=TEXT or regex=EXPRESSION", *part);
        g_ptr_array_add(patterns, pattern);
    }
}

static void apply(struct options *o, const char *flag, const char *value)
{
    if (g_str_equal(flag, "tool"))
        o->tool = value;
    else if (g_str_equal(flag, "leak-check"))
        o->leak_check = value;
    else if (g_str_equal(flag, "log-file"))
        o->log_file = value;
    else if (g_str_equal(flag, "prefix"))
        o->prefix = value;
    else if (g_str_equal(flag, "error-exitcode"))
        o->error_status = parse_number(flag, value, UINT8_MAX);
    else if (g_str_equal(flag, "print-limit"))
        o->limit = parse_number(flag, value, UINT_MAX);
    else if (g_str_equal(flag, "kernel-name") || g_str_equal(flag, "kernel-regex"))
        add_kernels(o->filter.kernels, value);
    else if (g_str_equal(flag, "kernel-name-exclude") || g_str_equal(flag, "kernel-regex-exclude"))
        add_kernels(o->filter.other_kernels, value);
    else if (!g_strv_contains(idle_flags, flag))
        cli_fail(EXIT_USAGE, "--%s is not supported; see heddle check --help", flag);
}

static void answer(const char *flag)
{
    if (g_str_equal(flag, "version") || g_str_equal(flag, "v"))
        puts("Heddle " HEDDLE_VERSION ", as Compute Sanitizer");
    else if (g_str_equal(flag, "help") || g_str_equal(flag, "h"))
        puts("Usage: compute-sanitizer [--tool memcheck|racecheck|initcheck|synccheck] [--leak-check full]\n"
             "           [--error-exitcode N] [--log-file FILE] [--print-limit N] [--prefix TEXT]\n"
             "           [--kernel-name FILTER] [--kernel-name-exclude FILTER] PROGRAM [ARGUMENT...]\n\n"
             "This is Heddle's checker. heddle check does the work of all four tools in one run.");
    else
        return;
    exit(cli_finish(EXIT_SUCCESS));
}

static char **parse(char **words, struct options *o)
{
    while (*words && **words == '-') {
        char *flag = *words + strspn(*words, "-"), *value = strchr(flag, '=');
        words++;
        if (value)
            *value++ = '\0';
        if (!*flag)
            break;
        answer(flag);
        if (g_strv_contains(idle_switches, flag)) {
            words += !value && *words && (g_str_equal(*words, "yes") || g_str_equal(*words, "no"));
            continue;
        }
        if (!value && !*words)
            cli_fail(EXIT_USAGE, "--%s needs a value", flag);
        apply(o, flag, value ? value : *words++);
    }
    if (!*words)
        cli_fail(EXIT_USAGE, "name a program; see compute-sanitizer --help");
    return words;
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

int command_sanitizer(char **arguments)
{
    struct options o = {"memcheck", "no", "-", "=========", .filter = filter_new()};
    char **command = parse(arguments + 1, &o);
    o.filter.kinds = choose_kinds(&o);
    g_autoptr(GString) path = g_string_new(o.log_file);
    g_autofree char *process = g_strdup_printf("%d", getpid()), *margin = g_strconcat(o.prefix, " ", NULL);
    g_string_replace(path, "%p", process, 0);
    FILE *log = watch_open_output(path->str);
    fprintf(log, "%sCOMPUTE-SANITIZER (Heddle)\n", margin);
    fflush(log);

    struct watched watched = watch_program((struct built){NULL, command}, &o.filter);
    unsigned count = watched.report->findings->len;
    const char *plural = count == 1 ? "" : "s";
    bool is_unchecked = count == 0 && watched.report->gaps->len > 0;
    report_write_text(watched.report, log, margin, o.limit);
    if (is_unchecked)
        fprintf(log, "%sError: the check is incomplete\n", margin);
    else if (g_str_equal(o.tool, "racecheck"))
        fprintf(log, "%sRACECHECK SUMMARY: %u hazard%s displayed (%u error%s, 0 warnings)\n", margin, count,
                plural, count, plural);
    else
        fprintf(log, "%sERROR SUMMARY: %u error%s\n", margin, count, plural);
    watch_close_output(log, !ferror(log), path->str);
    if (watched.status != 0 || is_unchecked)
        return watched.status != 0 ? watched.status : EXIT_UNCHECKED;
    return count > 0 ? (int)o.error_status : EXIT_SUCCESS;
}
