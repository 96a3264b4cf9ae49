/* heddle env: prints the commands that point a POSIX shell at Heddle's SDKs. */
#include "cli/cli.h"
#include "cli/heddle/commands.h"
#include "cli/heddle/settings.h"

#include <stdio.h>
#include <stdlib.h>

int command_env(char **arguments)
{
    cli_parse(arguments, "Prints the settings that put the vendors' commands on PATH: eval \"$(heddle env)\"",
              NULL);
    settings_print();

    /* heddle's own folder goes last, because other software may share it. */
    g_autofree char *home = cli_home(""), *bin = g_canonicalize_filename("../../bin", home);
    g_autofree char *quoted = g_shell_quote(bin);
    printf("export PATH=\"$PATH\":%s\n", quoted);
    return EXIT_SUCCESS;
}
