/* Runs a program under the checker or the profiler. */
#ifndef HEDDLE_CLI_WATCH_H
#define HEDDLE_CLI_WATCH_H

#include "check/report/report.h"
#include "cli/heddle/source.h"

struct watched {
    struct report *report;
    int status; /* the program's, as a shell gives it */
};

struct ending {
    int status; /* as a shell gives it */
    int signal; /* that stopped it, or 0 */
    int error;  /* why it did not start, or 0 */
};

#define WATCH_FOREIGN_PROGRAM "%s does not use Heddle's runtime; build it with Heddle's nvcc, mcc or cncc"
#define WATCH_NO_KERNEL " ran no kernel"

/* The first reads a tool's own options, and returns the words that are left. The second builds those if they
 * name a source file, and hands a script to Python. Otherwise the path is null, and command[0] is looked for
 * as a shell does. */
char **watch_parse(char **arguments, const char *summary, const GOptionEntry *entries);
struct built watch_prepare(char **words, const char *optimisation);

/* The program's processes leave their results in a new folder, which `variable` names. Closing removes that
 * and a program that was built, and exits if the program could not be started. */
char *watch_open_folder(const char *variable);
struct ending watch_run(struct built program);
void watch_close_folder(const char *folder, struct built program, struct ending ending);

/* All three, under the checker. */
struct watched watch_program(struct built program, const struct filter *filter);

/* These exit on failure. "-" is standard output. The first passes on a null path. */
FILE *watch_open_report(const char *path);
FILE *watch_open_output(const char *path);
void watch_close_output(FILE *stream, bool written, const char *path);

#endif
