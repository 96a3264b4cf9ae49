#include "cli/heddle/watch.h"

#include "cli/cli.h"
#include "cli/heddle/python.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNAL_BASE = 128 };

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static volatile sig_atomic_t child;

/* What the terminal sends reaches the program by itself. */
static void relay(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (child && info->si_code <= 0)
        kill(child, number);
}

/* Returns an error number. We outlive a signal that stops the program, to report on it. */
static int run_to_end(const char *path, char **command, int *status)
{
    struct sigaction before[G_N_ELEMENTS(stop_signals)],
        action = {.sa_sigaction = relay, .sa_flags = SA_SIGINFO};
    for (size_t i = 0; i < G_N_ELEMENTS(stop_signals); i++)
        if (sigaction(stop_signals[i], NULL, &before[i]) == 0 && before[i].sa_handler != SIG_IGN)
            sigaction(stop_signals[i], &action, NULL);
    signal(SIGCHLD, SIG_DFL);
    pid_t started = 0;
    int error = posix_spawnp(&started, path, NULL, NULL, command, environ);
    child = started;
    while (!error && waitpid(started, status, 0) < 0 && errno == EINTR)
        continue;
    child = 0;
    return error;
}

char **watch_parse(char **arguments, const char *summary, const GOptionEntry *entries)
{
    g_autoptr(GOptionContext) context = g_option_context_new("PROGRAM [ARGUMENT...]");
    g_option_context_set_summary(context, summary);
    g_option_context_add_main_entries(context, entries, NULL);
    /* GLib's own help would answer to the h in a compiler's -arch. */
    gboolean wants_help = g_strcmp0(arguments[1], "-h") == 0;
    g_option_context_set_help_enabled(context, false);
    g_option_context_add_main_entries(
        context,
        (GOptionEntry[]){{"help", 0, 0, G_OPTION_ARG_NONE, &wants_help, "Show this help", NULL},
                         G_OPTION_ENTRY_NULL},
        NULL);
    g_option_context_set_strict_posix(context, true);
    g_option_context_set_ignore_unknown_options(context, true);
    char **rest = g_strdupv(arguments);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse_strv(context, &rest, &error))
        cli_fail(EXIT_USAGE, "%s; see %s --help", error->message, g_get_prgname());
    if (wants_help) {
        g_print("%s", g_option_context_get_help(context, true, NULL));
        exit(cli_finish(EXIT_SUCCESS));
    }
    return rest + (g_strcmp0(rest[1], "--") == 0 ? 2 : 1);
}

struct built watch_prepare(char **words, const char *optimisation)
{
    if (!*words)
        cli_fail(EXIT_USAGE, "name a program or a source file; see %s --help", g_get_prgname());
    if (python_is_script(*words))
        return (struct built){NULL, python_command(words)};
    if (g_str_equal(*words, "python") || g_str_equal(*words, "python3"))
        return (struct built){NULL, python_command(words + 1)};
    if (!source_is_named_by(*words) && **words != '-')
        return (struct built){NULL, words};
    char **source = words;
    while (*source && !source_is_named_by(*source))
        source++;
    if (!*source)
        cli_fail(EXIT_USAGE, "there is no option %s; see %s --help", *words, g_get_prgname());
    return source_build(words, optimisation);
}

char *watch_open_folder(const char *variable)
{
    g_autoptr(GError) problem = NULL;
    g_autofree char *made = g_dir_make_tmp("heddle-watch-XXXXXX", &problem);
    if (!made)
        cli_fail(EXIT_FAILURE, "%s; set TMPDIR to a writable folder", problem->message);
    char *folder = g_canonicalize_filename(made, NULL);
    g_setenv(variable, folder, true);
    return folder;
}

struct ending watch_run(struct built program)
{
    g_autofree char *found =
        program.path ? g_strdup(program.path) : g_find_program_in_path(program.command[0]);
    if (!found)
        found = g_canonicalize_filename(program.command[0], NULL);
    int status = 0, error = run_to_end(found, program.command, &status);
    int stopper = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return (struct ending){stopper ? SIGNAL_BASE + stopper : WEXITSTATUS(status), stopper, error};
}

void watch_close_folder(const char *folder, struct built program, struct ending ending)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_unlink(path);
    }
    g_rmdir(folder);
    if (program.path)
        g_unlink(program.path);
    if (ending.error)
        cli_fail(EXIT_CANNOT_RUN, "cannot run %s: %s", program.command[0], g_strerror(ending.error));
}

static void note_gaps(struct report *report, const char *name, int stopper)
{
    if (stopper)
        g_ptr_array_add(report->gaps,
                        g_strdup_printf("the rest of the run, as the program was stopped by a signal (%s)",
                                        g_strsignal(stopper)));
    if (report->processes == 0)
        g_ptr_array_add(report->gaps, g_strdup_printf(WATCH_FOREIGN_PROGRAM, name));
    else if (report->launches == 0 && report->gaps->len == 0)
        g_ptr_array_add(report->gaps, g_strdup_printf("%s" WATCH_NO_KERNEL, name));
}

struct watched watch_program(struct built program, const struct filter *filter)
{
    g_autofree char *folder = watch_open_folder(JOURNAL_VARIABLE);
    struct ending ending = watch_run(program);
    struct report *report = report_load(folder);
    watch_close_folder(folder, program, ending);
    note_gaps(report, program.command[0], ending.signal);
    report_filter(report, filter);
    report_merge(report);
    return (struct watched){report, ending.status};
}

/* `--json x.cu` is a likely slip. */
FILE *watch_open_report(const char *path)
{
    if (path && (source_is_named_by(path) || python_is_script(path) ||
                 (g_file_test(path, G_FILE_TEST_IS_REGULAR) && access(path, X_OK) == 0)))
        cli_fail(EXIT_USAGE, "will not write a report over the program %s", path);
    return path ? watch_open_output(path) : NULL;
}

FILE *watch_open_output(const char *path)
{
    FILE *stream = g_str_equal(path, "-") ? stdout : fopen(path, "we");
    if (!stream)
        cli_fail(EXIT_USAGE, "cannot write %s: %s", path, g_strerror(errno));
    return stream;
}

void watch_close_output(FILE *stream, bool written, const char *path)
{
    if ((stream == stdout ? fflush(stream) : fclose(stream)) != 0 || !written)
        cli_fail(EXIT_FAILURE, "cannot write %s: %s", path, g_strerror(errno));
}
