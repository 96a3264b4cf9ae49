/* heddle link: makes the paths that build files hard-code, such as /usr/local/musa, lead to Heddle's SDKs.
 * The only thing that it ever removes is a symbolic link to one of those SDKs. */
#include "cli/cli.h"
#include "cli/heddle/commands.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const all_sdks[] = {"cuda", "musa", "neuware", NULL};

/* The installation that it leads to may be another one, or may have been moved since. */
static bool is_our_link(const char *path, const char *sdk)
{
    g_autofree char *target = g_file_read_link(path, NULL);
    g_autofree char *ending = g_strconcat("/lib/heddle/", sdk, NULL);
    return target && g_str_has_suffix(target, ending);
}

static bool report_failure(const char *action, const char *path)
{
    int error = errno;
    if (error == EEXIST)
        cli_warn("left %s alone: it exists and is not Heddle's", path);
    else
        cli_warn("cannot %s %s: %s%s", action, path, g_strerror(error),
                 error == EACCES ? "; run the command with sudo" : "");
    return false;
}

static bool make_link(const char *path, const char *sdk)
{
    g_autofree char *target = cli_home(sdk);
    g_autofree char *present = g_file_read_link(path, NULL);
    if (g_strcmp0(present, target) != 0) {
        if (is_our_link(path, sdk) && unlink(path) != 0)
            return report_failure("replace", path);
        if (symlink(target, path) != 0)
            return report_failure("create", path);
    }
    printf("%s -> %s\n", path, target);
    return true;
}

static bool remove_link(const char *path, const char *sdk)
{
    if (!is_our_link(path, sdk))
        return true;
    if (unlink(path) != 0)
        return report_failure("remove", path);
    printf("removed %s\n", path);
    return true;
}

int command_link(char **arguments)
{
    g_autofree char *prefix = NULL;
    g_auto(GStrv) chosen = NULL;
    gboolean removing = false;
    const GOptionEntry entries[] = {
        {"prefix", 0, 0, G_OPTION_ARG_FILENAME, &prefix, "Put the links in DIR, not in /usr/local", "DIR"},
        {"remove", 0, 0, G_OPTION_ARG_NONE, &removing, "Remove Heddle's links", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &chosen, NULL, "[cuda] [musa] [neuware]"},
        G_OPTION_ENTRY_NULL,
    };
    cli_parse(arguments,
              "Links /usr/local/cuda, musa and neuware to Heddle's SDKs, never over a real one.\n\n"
              "Examples:\n  sudo heddle link musa\n  sudo heddle link --remove",
              entries);
    const char *folder = prefix ? prefix : "/usr/local";
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        cli_fail(EXIT_USAGE, "there is no folder '%s'", folder);
    const char *const *sdks = chosen ? (const char *const *)chosen : all_sdks;
    for (const char *const *sdk = sdks; *sdk; sdk++)
        if (!g_strv_contains(all_sdks, *sdk))
            cli_fail(EXIT_USAGE, "there is no SDK '%s'; choose from cuda, musa and neuware", *sdk);

    bool done = true;
    for (const char *const *sdk = sdks; *sdk; sdk++) {
        g_autofree char *path = g_build_filename(folder, *sdk, NULL);
        done &= removing ? remove_link(path, *sdk) : make_link(path, *sdk);
    }
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
