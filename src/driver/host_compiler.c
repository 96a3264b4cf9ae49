#include "driver/host_compiler.h"

#include "common/home.h"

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

/* With -###, gcc and clang print their target, and after a space each command that they would run. One that
 * cannot be run is reported when it is needed. */
static void ask(const char *compiler, Words *flags)
{
    const char *question[] = {compiler, "-###", "-E", "-x", "c++", "/dev/null", NULL};
    g_auto(GStrv) in_english = g_environ_setenv(g_get_environ(), "LC_ALL", "C", true);
    g_autofree char *answer = NULL;
    if (!g_spawn_sync(NULL, (char **)question, in_english, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
                      NULL, NULL, NULL, &answer, NULL, NULL))
        return;
    g_auto(GStrv) lines = g_strsplit(answer, "\n", -1);
    for (char **line = lines; *line; line++)
        if (g_str_has_prefix(*line, "Target: "))
            add_target(flags, *line + strlen("Target: "));
        else if (**line == ' ')
            add_folders(flags, *line);
}

const Words *host_compiler_flags(const struct job *job)
{
    static Words *flags;
    if (!flags) {
        flags = words_new();
        if (is_chosen(job))
            ask(host_compiler_path(job), flags);
    }
    return flags;
}
