#include "frontend/host_compiler.h"

#include "common/home.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

static bool is_chosen(const struct job *job)
{
    return job->host_compiler && *job->host_compiler;
}

const char *host_compiler_path(const struct job *job)
{
    static const char *path;
    if (path)
        return path;
    if (!is_chosen(job))
        path = home_tool("g++");
    else if (g_file_test(job->host_compiler, G_FILE_TEST_IS_DIR))
        path = g_build_filename(job->host_compiler, "g++", NULL);
    else
        path = job->host_compiler;
    return path;
}

static void add_target(Words *flags, const char *triple)
{
    struct utsname system;
    if (uname(&system) == 0 && !g_str_has_prefix(triple, system.machine))
        words_format(flags, "--target=%s", triple);
}

static void add_folders(Words *flags, const char *command)
{
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(command, NULL, &words, NULL))
        return;
    for (char **word = words; word[0] && word[1]; word++)
        if (g_str_equal(word[0], "-I"))
            words_add(flags, "-isystem", word[1]);
}

/* With -###, gcc and clang print their target and version, and after a space each command that they would
 * run. One that cannot be run is reported when it is needed. */
static char *const *description(const struct job *job)
{
    static char **lines;
    if (lines)
        return lines;
    const char *question[] = {host_compiler_path(job), "-###", "-E", "-x", "c++", "/dev/null", NULL};
    g_auto(GStrv) in_english = g_environ_setenv(g_get_environ(), "LC_ALL", "C", true);
    g_autofree char *answer = NULL;
    g_spawn_sync(NULL, (char **)question, in_english, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL,
                 NULL, NULL, &answer, NULL, NULL);
    return lines = g_strsplit(answer ? answer : "", "\n", -1);
}

const Words *host_compiler_flags(const struct job *job)
{
    static Words *flags;
    if (flags)
        return flags;
    flags = words_new();
    for (char *const *line = is_chosen(job) ? description(job) : NULL; line && *line; line++)
        if (g_str_has_prefix(*line, "Target: "))
            add_target(flags, *line + strlen("Target: "));
        else if (**line == ' ')
            add_folders(flags, *line);
    return flags;
}

void host_compiler_add_version(const struct job *job, Words *command)
{
    static const char *const parts[] = {"", "_MINOR", "_PATCHLEVEL"};
    for (char *const *line = description(job); *line; line++) {
        char *next = g_str_has_prefix(*line, "gcc version ") ? *line + strlen("gcc version ") : NULL;
        for (size_t i = 0; next && i < G_N_ELEMENTS(parts); i++)
            words_format(command, "-D__HEDDLE_GNUC%s=%lu", parts[i],
                         strtoul(next + (*next == '.'), &next, 10));
    }
}
