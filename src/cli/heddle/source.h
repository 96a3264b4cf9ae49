/* Builds a program from the source files on a command line, with its dialect's compiler. */
#ifndef HEDDLE_CLI_SOURCE_H
#define HEDDLE_CLI_SOURCE_H

#include <stdbool.h>

struct built {
    char *path;     /* the caller deletes the file */
    char **command; /* its name and arguments */
};

bool source_is_named_by(const char *word);

/* `words` is [COMPILER OPTION...] FILE... [--] [ARGUMENT...], and is changed. Exits if the build fails. */
struct built source_build(char **words, const char *optimisation);

#endif
