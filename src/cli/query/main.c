/* heddle-query: is whichever of the vendors' query tools it was called as. */
#include "cli/cli.h"
#include "cli/query/tools.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

static const struct tool {
    const char *name;
    int (*run)(char **arguments);
    bool monitors; /* it comes with a card's driver and shows the whole machine, not one program's view */
} tools[] = {
    {"nvidia-smi", tool_nvidia_smi, true},
    {"deviceQuery", tool_device_query, false},
    {"mthreads-gmi", tool_mthreads_gmi, true},
    {"musaInfo", tool_musa_info, false},
    {"musa_version_query", tool_musa_version, false},
    {"musa_toolkits_version", tool_musa_version, false},
    {"musa_runtime_version", tool_musa_version, false},
    {"cnmon", tool_cnmon, true},
};

/* Heddle's tool from any installation does not count, or two would hand over to each other for ever. */
static bool is_real_tool(const char *path)
{
    g_autofree char *file = realpath(path, NULL);
    return file && !g_str_has_suffix(file, "/heddle-query") && g_file_test(file, G_FILE_TEST_IS_REGULAR) &&
           access(file, X_OK) == 0;
}

/* A real monitor on PATH means a real card, which we must not hide. Returns only if there is none. */
static void hand_over(const char *name, char **arguments)
{
    const char *search = g_getenv("PATH");
    g_auto(GStrv) folders = g_strsplit(search ? search : "", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_build_filename(*folder, name, NULL);
        if (g_path_is_absolute(path) && is_real_tool(path)) {
            execv(path, arguments);
            cli_fail(EXIT_FAILURE, "cannot run %s: %s", path, g_strerror(errno));
        }
    }
}

static int run_tool(const struct tool *tool, char **arguments)
{
    if (tool->monitors) {
        hand_over(tool->name, arguments);
        g_unsetenv("CUDA_VISIBLE_DEVICES");
        g_unsetenv("MUSA_VISIBLE_DEVICES");
        g_unsetenv("MLU_VISIBLE_DEVICES");
    }
    return cli_finish(tool->run(arguments));
}

int main(int count, char **arguments)
{
    setlocale(LC_CTYPE, "");
    g_autofree char *name = g_path_get_basename(count ? arguments[0] : "heddle-query");
    g_set_prgname(name);
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
        if (g_str_equal(name, tools[i].name))
            return run_tool(&tools[i], arguments);
    cli_fail(EXIT_USAGE, "call this program through one of its links, such as nvidia-smi or mthreads-gmi");
}
