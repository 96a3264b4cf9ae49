/* heddle-query: is whichever of the vendors' query tools it was called as. */
#include "cli/cli.h"
#include "cli/query/tools.h"

#include <locale.h>
#include <stdlib.h>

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

static int run_tool(const struct tool *tool, char **arguments)
{
    if (tool->monitors) {
        /* A real monitor on PATH means a real card, which we must not hide. */
        g_autofree char *real = cli_find_real_tool(tool->name);
        if (real)
            cli_hand_over(real, arguments);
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
