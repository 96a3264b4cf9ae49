/* heddle run: builds a program with its dialect's compiler, and then becomes that program, so that its input,
 * signals and exit status need no relaying. */
#include "cli/cli.h"
#include "cli/heddle/commands.h"
#include "cli/heddle/python.h"
#include "cli/heddle/source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char usage[] =
    "Usage: heddle run [COMPILER OPTION...] FILE... [--] [ARGUMENT...]\n"
    "\n"
    "Builds the files with -O2 and runs the program with the arguments. The first file chooses the compiler:\n"
    "mcc if it ends in .mu or includes MUSA's headers, cncc if it ends in .mlu or includes Cambricon's, and\n"
    "otherwise nvcc. A .py file is run as by heddle python.\n"
    "\n"
    "Examples:\n"
    "  heddle run add.mu\n"
    "  heddle run -DTILE=32 -lcublas main.cu kernels.cu 1024\n";

int command_run(char **arguments)
{
    char **words = arguments + 1;
    if (*words && (g_str_equal(*words, "--help") || g_str_equal(*words, "-h"))) {
        fputs(usage, stdout);
        return EXIT_SUCCESS;
    }
    if (*words && python_is_script(*words))
        python_become(words);
    struct built built = source_build(words, "-O2");
    int program = open(built.path, O_RDONLY | O_CLOEXEC);
    unlink(built.path);
    if (program >= 0)
        fexecve(program, built.command, environ);
    cli_fail(EXIT_FAILURE, "cannot run the program built from %s: %s", *built.command, g_strerror(errno));
}
