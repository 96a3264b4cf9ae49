/* The heddle command: chooses a subcommand. */
#include "cli/cli.h"
#include "cli/heddle/commands.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

static const struct command {
    const char *name;
    int (*run)(char **arguments);
    const char *summary;
} commands[] = {
    {"run", command_run, "Build a source file and run it"},
    {"check", command_check, "Find the bad accesses and races of a program or a source file"},
    {"env", command_env, "Put nvcc, mcc and cncc on PATH: eval \"$(heddle env)\""},
    {"link", command_link, "Link /usr/local/cuda, musa and neuware to Heddle's SDKs"},
    {"devices", command_devices, "List what can run kernels"},
};

static int usage(FILE *stream, int status)
{
    fputs("Heddle builds and runs GPU programs on a CPU.\n\nUsage: heddle COMMAND [ARGUMENT...]\n\n", stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fputs("\nheddle COMMAND --help says more, and heddle --version prints the version.\n", stream);
    return status;
}

static int dispatch(char **arguments)
{
    const char *word = arguments[0];
    if (!word)
        return usage(stderr, EXIT_USAGE);
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, word))
        return usage(stdout, EXIT_SUCCESS);
    if (g_str_equal(word, "--version")) {
        puts("Heddle " HEDDLE_VERSION);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(word, commands[i].name)) {
            g_autofree char *name = g_strconcat("heddle ", word, NULL);
            g_set_prgname(name);
            return commands[i].run(arguments);
        }
    }
    g_set_prgname("heddle");
    cli_fail(EXIT_USAGE, "there is no command '%s'; see heddle --help", word);
}

int main(int count, char **arguments)
{
    setlocale(LC_CTYPE, "");
    if (count > 0 && g_str_has_suffix(arguments[0], "compute-sanitizer")) {
        g_set_prgname("compute-sanitizer");
        return cli_finish(command_sanitizer(arguments));
    }
    return cli_finish(dispatch(arguments + MIN(count, 1)));
}
