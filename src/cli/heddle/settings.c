#include "cli/heddle/settings.h"

#include "cli/cli.h"

#include <stdio.h>
#include <stdlib.h>

struct setting {
    const char *variable;
    bool is_list;           /* the folders go before what the variable already holds */
    const char *folders[4]; /* within lib/heddle */
};

static const struct setting for_sdks[] = {
    {"CUDA_HOME", false, {"cuda"}},
    {"CUDA_PATH", false, {"cuda"}},
    {"MUSA_HOME", false, {"musa"}},
    {"MUSA_PATH", false, {"musa"}},
    {"MUSA_ROOT", false, {"musa"}},
    {"MUSA_INSTALL_PATH", false, {"musa"}},
    {"NEUWARE_HOME", false, {"neuware"}},
    {"PATH", true, {"cuda/bin", "musa/bin", "neuware/bin"}},
    {"LIBRARY_PATH", true, {"cuda/lib64", "musa/lib", "neuware/lib64"}},
    {"LD_LIBRARY_PATH", true, {"cuda/lib64", "musa/lib", "neuware/lib64"}},
    {"CMAKE_PREFIX_PATH", true, {"cuda", "musa", "neuware"}},
};

static const struct setting for_python[] = {
    {"LD_LIBRARY_PATH", true, {"stand-ins"}},
    {"PYTHONPATH", true, {"python"}},
};

static char *join_folders(const struct setting *setting)
{
    g_autofree char *home = cli_home("");
    if (strpbrk(home, ":;"))
        cli_fail(EXIT_FAILURE, "a search path cannot hold the ':' or ';' in %s; move the installation", home);
    GString *value = g_string_new(NULL);
    for (const char *const *folder = setting->folders; *folder; folder++)
        g_string_append_printf(value, "%s%s/%s", value->len ? ":" : "", home, *folder);
    return g_string_free(value, false);
}

/* An empty entry would mean the current folder, so here and below the colon comes only with an old value. */
static void print(const struct setting *setting)
{
    g_autofree char *folders = join_folders(setting), *quoted = g_shell_quote(folders);
    printf("export %s=%s", setting->variable, quoted);
    if (setting->is_list)
        printf("\"${%s:+:$%s}\"", setting->variable, setting->variable);
    putchar('\n');
}

static void apply(const struct setting *setting)
{
    const char *old = setting->is_list ? g_getenv(setting->variable) : NULL;
    g_autofree char *folders = join_folders(setting);
    g_autofree char *value = g_strjoin(":", folders, old && *old ? old : NULL, NULL);
    g_setenv(setting->variable, value, true);
}

void settings_print(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(for_sdks); i++)
        print(&for_sdks[i]);
}

void settings_apply_for_python(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(for_sdks); i++)
        apply(&for_sdks[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(for_python); i++)
        apply(&for_python[i]);
}
