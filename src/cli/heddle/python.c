/* heddle python. The rest of the work is done inside Python, by src/python. */
#include "cli/heddle/python.h"

#include "cli/cli.h"
#include "cli/heddle/commands.h"
#include "cli/heddle/settings.h"

#include <errno.h>
#include <unistd.h>

bool python_is_script(const char *word)
{
    return word[0] != '-' && g_str_has_suffix(word, ".py");
}

char **python_command(char **arguments)
{
    settings_apply_for_python();
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add(command, "python3");
    g_strv_builder_addv(command, (const char **)arguments);
    return g_strv_builder_end(command);
}

void python_become(char **arguments)
{
    char **command = python_command(arguments);
    execvp(*command, command);
    cli_fail(EXIT_CANNOT_RUN, "cannot run %s: %s", *command, g_strerror(errno));
}

int command_python(char **arguments)
{
    python_become(arguments + 1);
}
