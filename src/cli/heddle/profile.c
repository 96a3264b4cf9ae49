/* heddle profile: runs a program under the profiler, and reports. */
#include "cli/heddle/profile.h"

#include "cli/cli.h"
#include "cli/heddle/commands.h"
#include "cli/heddle/watch.h"
#include "profile/report/report.h"
#include "report/names.h"

#include <inttypes.h>
#include <stdlib.h>

enum { EXIT_NOTHING_COUNTED = 3, FIRST_PROGRESS_SECONDS = 3, LONGEST_SILENCE_SECONDS = 30 };

static const char summary[] =
    "Runs a program on the CPU, and counts what its kernels would do on a GPU: memory requests, bank conflicts,\n"
    "divergence and arithmetic, line by line. In place of the program, it takes what heddle run takes:\n"
    "[COMPILER OPTION...] FILE...\n"
    "\n"
    "Examples:\n"
    "  heddle profile --html report.html transpose.cu\n"
    "  heddle profile --compare BEFORE.json AFTER.json\n"
    "  heddle profile --import REPORT.json [--html FILE] [--trace FILE]\n"
    "\n"
    "Exits with the program's status, or 3 if no kernel was counted.";

struct progress {
    const char *folder;
    GAsyncQueue *stop;
};

/* Whole lines, and ever more rarely, as the program writes to the same terminal. */
static void *show_progress(void *data)
{
    const struct progress *p = data;
    for (guint64 pause = FIRST_PROGRESS_SECONDS, waited = pause;
         !g_async_queue_timeout_pop(p->stop, pause * G_USEC_PER_SEC);
         pause = MIN(waited, LONGEST_SILENCE_SECONDS), waited += pause) {
        g_autoptr(GPtrArray) files = ledgers_open(p->folder);
        uint64_t launches = 0, instructions = 0;
        EACH_IN (GMappedFile, file, files) {
            const struct ledger *ledger = (const void *)g_mapped_file_get_contents(file);
            launches += ledger->launches;
            instructions += ledger->instructions;
        }
        cli_warn("still running after %" PRIu64 " s: %" PRIu64 " launch%s done%s", waited, launches,
                 launches == 1 ? "" : "es",
                 instructions ? say(", %s warp instructions counted", say_count((double)instructions)) : "");
    }
    return NULL;
}

static json_t *run(const struct profile_request *request, const struct card *card, struct built program)
{
    g_autofree char *folder = watch_open_folder(LEDGER_VARIABLE);
    g_autoptr(GAsyncQueue) stop = g_async_queue_new();
    struct progress progress = {folder, stop};
    GThread *thread = request->is_quiet || request->write_tables
                          ? NULL
                          : g_thread_new("progress", show_progress, &progress);
    struct ending ending = watch_run(program);
    g_async_queue_push(stop, &progress);
    if (thread)
        g_thread_join(thread);
    struct profile *profile = profile_load(folder, request->kernels);
    profile->with_launches = request->with_launches;
    watch_close_folder(folder, program, ending);

    const char *name = program.command[0];
    if (ending.signal)
        g_ptr_array_add(profile->gaps,
                        g_strdup_printf("the program was stopped by a signal (%s); the launches "
                                        "that had finished are counted",
                                        g_strsignal(ending.signal)));
    else if (ending.status != 0)
        g_ptr_array_add(profile->gaps, g_strdup_printf("the program's status was %d", ending.status));
    if (profile->ledgers->len == 0)
        g_ptr_array_add(profile->gaps, g_strdup_printf(WATCH_FOREIGN_PROGRAM, name));
    else if (profile->kernels->len + profile->hidden == 0)
        g_ptr_array_add(profile->gaps, g_strdup_printf("%s" WATCH_NO_KERNEL, name));
    return report_make(profile, card, program.command, ending.status);
}

struct outputs {
    FILE *json, *html, *trace, *log;
};

static struct outputs open_outputs(const struct profile_request *request)
{
    return (struct outputs){watch_open_report(request->json), watch_open_report(request->html),
                            watch_open_report(request->trace), watch_open_report(request->log)};
}

static void write_tables(const struct profile_request *request, json_t *report, FILE *stream)
{
    request->write_tables(report, request->tables, stream);
    EACH_ELEMENT (note, json_object_get(report, "notes"))
        if (json_is_string(note))
            cli_warn("%s", printable(json_string_value(note)));
}

static void write_outputs(const struct profile_request *request, struct outputs to, json_t *report,
                          FILE *text)
{
    text = to.log ? to.log : text;
    if (request->write_tables)
        write_tables(request, report, text);
    else if (!request->is_quiet)
        report_write_summary(report, text, request->with_lines);
    if (to.log)
        watch_close_output(to.log, !ferror(to.log), request->log);
    if (to.json)
        watch_close_output(to.json,
                           json_dumpf(report, to.json, JSON_INDENT(1) | JSON_REAL_PRECISION(12)) == 0 &&
                               fputc('\n', to.json) != EOF,
                           request->json);
    if (to.html)
        watch_close_output(to.html, report_write_page(report, to.html), request->html);
    if (to.trace)
        watch_close_output(to.trace, report_write_trace(report, to.trace), request->trace);
}

int profile_run(const struct profile_request *request, char **words)
{
    const struct card *card = card_find(request->card);
    if (!card)
        cli_fail(EXIT_USAGE, "there is no card '%s'; choose from %s", request->card, card_choices());
    struct outputs outputs = open_outputs(request);
    json_t *report = run(request, card, watch_prepare(words, "-O2"));
    write_outputs(request, outputs, report, stderr);
    int status = (int)number_at(report, "status");
    bool has_result =
        json_array_size(json_object_get(report, request->write_tables ? "processes" : "kernels")) > 0;
    return status != 0 || has_result ? status : EXIT_NOTHING_COUNTED;
}

static json_t *read_report(const char *path)
{
    char *problem = NULL;
    json_t *report = report_read(path, &problem);
    if (!report)
        cli_fail(EXIT_USAGE, "%s", problem);
    return report;
}

int profile_show(const struct profile_request *request, const char *path)
{
    json_t *report = read_report(path);
    struct outputs outputs = open_outputs(request);
    bool is_taken = outputs.json == stdout || outputs.html == stdout || outputs.trace == stdout;
    write_outputs(request, outputs, report, is_taken ? stderr : stdout);
    return EXIT_SUCCESS;
}

int command_profile(char **arguments)
{
    struct profile_request r = {.kernels = g_ptr_array_new()};
    char **names = NULL, *imported = NULL;
    gboolean compares = false;
    const GOptionEntry entries[] = {
        {"kernel", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &names, "Report only on this kernel; * is any text",
         "NAME"},
        {"card", 0, 0, G_OPTION_ARG_FILENAME, &r.card,
         "The card to model: h100 (the default), a100, rtx4090 or t4", "CARD"},
        {"lines", 0, 0, G_OPTION_ARG_NONE, &r.with_lines, "Print every finding, and the counts of each line",
         NULL},
        {"quiet", 0, 0, G_OPTION_ARG_NONE, &r.is_quiet, "Print neither progress nor the summary", NULL},
        {"json", 0, 0, G_OPTION_ARG_FILENAME, &r.json, "Write the whole report as JSON", "FILE"},
        {"html", 0, 0, G_OPTION_ARG_FILENAME, &r.html, "Write it as one page for a browser", "FILE"},
        {"trace", 0, 0, G_OPTION_ARG_FILENAME, &r.trace, "Write the timeline for Perfetto", "FILE"},
        {"import", 0, 0, G_OPTION_ARG_FILENAME, &imported, "Run nothing, and show this JSON report", "FILE"},
        {"compare", 0, 0, G_OPTION_ARG_NONE, &compares, "Run nothing, and compare two JSON reports", NULL},
        G_OPTION_ENTRY_NULL,
    };
    char **words = watch_parse(arguments, summary, entries);
    if ((imported || compares) && (names || r.card))
        cli_fail(EXIT_USAGE, "--kernel and --card apply when the program is run, and not to a stored report");
    if (compares) {
        if (g_strv_length(words) != 2 || imported || r.json || r.html || r.trace)
            cli_fail(EXIT_USAGE, "--compare takes two reports of --json, and nothing else");
        report_write_comparison(read_report(words[0]), read_report(words[1]), stdout);
        return EXIT_SUCCESS;
    }
    if (imported && *words)
        cli_fail(EXIT_USAGE, "--import takes no program");
    for (; names && *names; names++)
        g_ptr_array_add(r.kernels, names_glob(*names));
    return imported ? profile_show(&r, imported) : profile_run(&r, words);
}
