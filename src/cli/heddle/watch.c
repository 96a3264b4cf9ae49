#include "cli/heddle/watch.h"

#include "cli/cli.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum { EXIT_CANNOT_RUN = 127, SIGNAL_BASE = 128 };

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

static void remove_folder(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_unlink(path);
    }
    g_rmdir(folder);
}

static void note_gaps(struct report *report, const char *name, int status)
{
    if (WIFSIGNALED(status))
        g_ptr_array_add(report->gaps,
                        g_strdup_printf("the rest of the run, as the program was stopped by a signal (%s)",
                                        g_strsignal(WTERMSIG(status))));
    if (report->processes == 0)
        g_ptr_array_add(report->gaps,
                        g_strdup_printf("%s does not use Heddle's runtime; build it with Heddle's nvcc, "
                                        "mcc or cncc",
                                        name));
    else if (report->launches == 0 && report->gaps->len == 0)
        g_ptr_array_add(report->gaps, g_strdup_printf("%s ran no kernel", name));
}

struct watched watch_program(const char *path, char **command, const struct filter *filter)
{
    g_autoptr(GError) problem = NULL;
    g_autofree char *made = g_dir_make_tmp("heddle-check-XXXXXX", &problem);
    if (!made)
        cli_fail(EXIT_FAILURE, "%s; set TMPDIR to a writable folder", problem->message);
    g_autofree char *folder = g_canonicalize_filename(made, NULL);
    g_setenv(JOURNAL_VARIABLE, folder, true);
    g_autofree char *found = path ? g_strdup(path) : g_find_program_in_path(command[0]);
    if (!found)
        found = g_canonicalize_filename(command[0], NULL);

    int status = 0, error = run_to_end(found, command, &status);
    struct report *report = report_load(folder);
    remove_folder(folder);
    if (error)
        cli_fail(EXIT_CANNOT_RUN, "cannot run %s: %s", command[0], g_strerror(error));
    note_gaps(report, command[0], status);
    report_filter(report, filter);
    report_merge(report);
    return (struct watched){report,
                            WIFSIGNALED(status) ? SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status)};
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
