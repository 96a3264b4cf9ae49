/* Runs a program under the checker, for `heddle check` and compute-sanitizer. */
#ifndef HEDDLE_CLI_WATCH_H
#define HEDDLE_CLI_WATCH_H

#include "check/report/report.h"

struct watched {
    struct report *report;
    int status; /* the program's, as a shell gives it */
};

/* `path` is the program's file, or null to look for command[0] as a shell does. */
struct watched watch_program(const char *path, char **command, const struct filter *filter);

/* Both exit on failure. "-" is standard output. */
FILE *watch_open_output(const char *path);
void watch_close_output(FILE *stream, bool written, const char *path);

#endif
