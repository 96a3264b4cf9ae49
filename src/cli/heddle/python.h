/* Runs Python with Heddle as its CUDA. */
#ifndef HEDDLE_CLI_PYTHON_H
#define HEDDLE_CLI_PYTHON_H

#include <glib.h>
#include <stdbool.h>

bool python_is_script(const char *word);

/* Readies this process's environment, and returns the command that gives Python these arguments. */
char **python_command(char **arguments);

G_NORETURN void python_become(char **arguments);

#endif
