/* heddle env: prints the commands that point a POSIX shell at Heddle's SDKs. */
#include "cli/cli.h"
#include "cli/heddle/commands.h"

#include <stdio.h>
#include <stdlib.h>

static const struct setting {
    const char *variable;
    bool is_list;           /* the folders go before what the variable already holds */
    const char *folders[4]; /* within lib/heddle */
} settings[] = {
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

static void print_setting(const struct setting *setting, const char *home)
{
    g_autoptr(GString) value = g_string_new(NULL);
    for (const char *const *folder = setting->folders; *folder; folder++)
        g_string_append_printf(value, "%s%s/%s", value->len ? ":" : "", home, *folder);
    g_autofree char *quoted = g_shell_quote(value->str);

    printf("export %s=%s", setting->variable, quoted);
    /* An empty entry would mean the current folder, so the colon comes only with an old value. */
    if (setting->is_list)
        printf("\"${%s:+:$%s}\"", setting->variable, setting->variable);
    putchar('\n');
}

int command_env(char **arguments)
{
    cli_parse(arguments, "Prints the settings that put the vendors' commands on PATH: eval \"$(heddle env)\"",
              NULL);
    g_autofree char *home = cli_home("");
    if (strpbrk(home, ":;"))
        cli_fail(EXIT_FAILURE, "a search path cannot hold the ':' or ';' in %s; move the installation", home);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        print_setting(&settings[i], home);

    /* heddle's own folder goes last, because other software may share it. */
    g_autofree char *bin = g_canonicalize_filename("../../bin", home);
    g_autofree char *quoted = g_shell_quote(bin);
    printf("export PATH=\"$PATH\":%s\n", quoted);
    return EXIT_SUCCESS;
}
