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
    {"python", command_python, "Run python3 with Heddle as its CUDA"},
    {"check", command_check, "Find the bad accesses and races of a program or a source file"},
    {"profile", command_profile, "Count what its kernels would do on a GPU, and say what to cure"},
    {"env", command_env, "Put nvcc, mcc and cncc on PATH: eval \"$(heddle env)\""},
    {"link", command_link, "Link /usr/local/cuda, musa and neuware to Heddle's SDKs"},
    {"devices", command_devices, "List what can run kernels"},
    {"doctor", command_doctor, "Check the installation, and say how to mend it"},
};

static const char examples[] =
    "Examples:\n"
    "  heddle run add.cu 1024                 Build add.cu, and run it with an argument\n"
    "  heddle python kernels.py               Run a script that was written for a card\n"
    "  heddle check reduce.cu                 Find the line that lacks a __syncthreads\n"
    "  heddle profile transpose.cu            Find the line that a GPU would be slow at\n"
    "  eval \"$(heddle env)\" && make           Build a project that expects nvcc\n"
    "  HEDDLE_LOG=compile heddle run add.cu   See how each kernel is vectorised\n";

/* The vendors' tools that are links to this program. */
static const struct command stand_ins[] = {
    {"compute-sanitizer", command_sanitizer, NULL},
    {"cuda-memcheck", command_sanitizer, NULL},
    {"nvprof", command_nvprof, NULL},
    {"ncu", command_nsight, NULL},
    {"nsys", command_nsight, NULL},
};

static int usage(FILE *stream, int status)
{
    fputs("Heddle builds and runs GPU programs on a CPU.\n\nUsage: heddle COMMAND [ARGUMENT...]\n\n", stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fprintf(stream,
            "\n%s\nheddle COMMAND --help and man heddle say more. heddle --version prints the version.\n",
            examples);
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
    g_autofree char *name = g_path_get_basename(count > 0 ? arguments[0] : "heddle");
    for (size_t i = 0; i < G_N_ELEMENTS(stand_ins); i++)
        if (g_str_equal(name, stand_ins[i].name)) {
            g_set_prgname(name);
            return cli_finish(stand_ins[i].run(arguments));
        }
    return cli_finish(dispatch(arguments + MIN(count, 1)));
}
