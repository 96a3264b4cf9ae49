#include "frontend/process.h"

#include "common/home.h"
#include "common/log.h"
#include "common/parent.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t interruption;

static void finish(void)
{
    scratch_remove();
    if (interruption) {
        signal(interruption, SIG_DFL);
        raise(interruption);
    }
}

static void note_signal(int number)
{
    if (number != SIGPIPE) /* a write to a pass that has ended simply fails */
        interruption = number;
}

void process_prepare(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        struct sigaction action;
        sigaction(signals[i], NULL, &action);
        if (action.sa_handler != SIG_IGN)
            sigaction(signals[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
    }
    atexit(finish);
}

static bool is_other_program(const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    return real && g_file_test(real, G_FILE_TEST_IS_REGULAR) && access(real, X_OK) == 0 &&
           !strstr(real, "/lib/heddle/heddle-");
}

const char *process_search_path(void)
{
    return g_getenv("PATH") ? g_getenv("PATH") : "/usr/bin:/bin";
}

char *process_find(const char *name)
{
    if (strchr(name, '/'))
        return is_other_program(name) ? g_strdup(name) : NULL;
    g_auto(GStrv) folders = g_strsplit(process_search_path(), ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_build_filename(**folder ? *folder : ".", name, NULL);
        if (is_other_program(path))
            return g_steal_pointer(&path);
    }
    return NULL;
}

const char *process_clang(void)
{
    static char *path;
    const char *chosen = g_getenv("HEDDLE_CLANG");
    if (path)
        return path;
    g_autofree char *name = chosen && *chosen ? g_strdup(chosen) : home_tool(HEDDLE_CLANG);
    path = process_find(name);
    if (!path)
        fail("cannot find %s; install clang 22 (apt install clang-22), or set HEDDLE_CLANG to its path",
             name);
    return path;
}

char *process_home(const char *name)
{
    char *path = home_path(name);
    if (!path)
        fail("cannot find Heddle's installation: %s", g_strerror(errno));
    return path;
}

/* CMake reads these lines, and expects the folders in them to be quoted as nvcc quotes them. */
static void show(const struct job *job, const Words *command)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (const char *const *word = words_list(command); *word; word++) {
        bool quoted =
            !**word || strpbrk(*word, " \t\"'\\$&;<>()*?") || word_begins_with_any(*word, LIST("-L", "-I"));
        g_string_append(line, quoted ? " \"" : " ");
        for (const char *c = *word; *c; c++)
            g_string_append_printf(line, "%s%c", strchr("\"\\$", *c) ? "\\" : "", *c);
        g_string_append(line, quoted ? "\"" : "");
    }
    if (job->dry_run || (job->verbose && job_is(job, IMAGE_CUDA)))
        fprintf(stderr, "#$%s\n", line->str);
    else
        log_print(LOG_FRONTEND, "%s", line->str + 1);
}

static void follow_parent(void *parent)
{
    stop_with_parent(*(pid_t *)parent);
}

GPid process_start(const struct job *job, const Words *command, const char *log, int input)
{
    if (interruption)
        exit(1);
    show(job, command);
    if (job->dry_run)
        return 0;

    g_autofree char *program = g_find_program_in_path(words_list(command)[0]);
    if (!program)
        fail("cannot run %s: it is not installed, or not on PATH", words_list(command)[0]);
    int errors = log ? open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600) : -1;
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CHILD_INHERITS_STDIN |
                        G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
    GPid process = 0;
    g_autoptr(GError) error = NULL;
    if (!g_spawn_async_with_pipes_and_fds(NULL, words_list(command), NULL, flags, follow_parent,
                                          &(pid_t){getpid()}, -1, -1, errors, &input, &(int){3}, input >= 0,
                                          &process, NULL, NULL, NULL, &error))
        fail("%s", error->message);
    if (errors >= 0)
        close(errors);
    return process;
}

int process_exit_status(GPid process)
{
    int status = 0;
    while (process && waitpid(process, &status, 0) < 0 && errno == EINTR)
        if (interruption)
            kill(process, interruption);
    if (WIFSIGNALED(status) && !interruption)
        warn("a step of the build was ended by a signal: %s", g_strsignal(WTERMSIG(status)));
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

bool process_wait(GPid process)
{
    return process_exit_status(process) == 0;
}

bool process_run(const struct job *job, const Words *command)
{
    return process_wait(process_start(job, command, NULL, -1));
}

char *process_answer(const Words *command)
{
    char *answer = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_spawn_sync(NULL, (char **)words_list(command), NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &answer, NULL, NULL,
                      &error))
        fail("%s", error->message);
    return g_strchomp(answer);
}
