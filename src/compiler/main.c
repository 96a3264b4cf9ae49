/* heddle-compile: everything that needs LLVM. The front end and the runtime start it as a process. */
#include "compiler/cpu/commands.h"
#include "compiler/image/commands.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {{"pack", command_pack}, {"agree", command_agree}, {"link", command_link},
                {"nvvm", command_nvvm}, {"ptx", command_ptx},     {"cpu", command_cpu},
                {"opt", command_opt}};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc > 1 && i < sizeof commands / sizeof *commands; i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    fputs("usage: heddle-compile pack|agree|link|nvvm|ptx|cpu|opt --help\n", stderr);
    return 2;
}
