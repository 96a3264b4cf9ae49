/* Messages, options and paths. Text goes through stdio, since g_print would re-encode the bytes of a path. */
#include "cli/cli.h"

#include "common/home.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

G_GNUC_PRINTF(1, 0) static void write_message(const char *format, va_list arguments)
{
    fflush(stdout);
    fprintf(stderr, "%s: ", g_get_prgname());
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void cli_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_message(format, arguments);
    va_end(arguments);
}

void cli_fail(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_message(format, arguments);
    va_end(arguments);
    exit(status);
}

void cli_parse(char **arguments, const char *summary, const GOptionEntry *entries)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, summary);
    if (entries)
        g_option_context_add_main_entries(context, entries, NULL);

    g_auto(GStrv) rest = g_strdupv(arguments);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse_strv(context, &rest, &error))
        cli_fail(EXIT_USAGE, "%s; see %s --help", error->message, g_get_prgname());
    if (rest[1])
        cli_fail(EXIT_USAGE, "'%s' is not supported; see %s --help", rest[1], g_get_prgname());
}

char *cli_home(const char *name)
{
    char *path = home_path(name);
    if (!path)
        cli_fail(EXIT_FAILURE, "cannot find the installation: %s", g_strerror(errno));
    return path;
}

/* Heddle's tool from any installation does not count, or two would hand over to each other for ever. */
static bool is_real_tool(const char *path)
{
    g_autofree char *file = realpath(path, NULL);
    return file && !g_str_has_suffix(file, "/heddle-query") && !g_str_has_suffix(file, "/heddle") &&
           g_file_test(file, G_FILE_TEST_IS_REGULAR) && access(file, X_OK) == 0;
}

char *cli_find_real_tool(const char *name)
{
    const char *search = g_getenv("PATH");
    g_auto(GStrv) folders = g_strsplit(search ? search : "", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_build_filename(*folder, name, NULL);
        if (g_path_is_absolute(path) && is_real_tool(path))
            return g_steal_pointer(&path);
    }
    return NULL;
}

void cli_hand_over(const char *path, char **arguments)
{
    arguments[0] = (char *)path; /* a tool may look for its other files beside itself */
    execv(path, arguments);
    cli_fail(EXIT_FAILURE, "cannot run %s: %s", path, g_strerror(errno));
}

int cli_finish(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    cli_warn("cannot write the output: %s", g_strerror(errno));
    return EXIT_FAILURE;
}
