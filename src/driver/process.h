/* The driver's dealings with the system: other programs, scratch files and messages. */
#ifndef HEDDLE_DRIVER_PROCESS_H
#define HEDDLE_DRIVER_PROCESS_H

#include "driver/job.h"

/* Where a started program finds the descriptor `input`. */
#define PROCESS_INPUT_PATH "/dev/fd/3"

G_GNUC_PRINTF(1, 2) G_GNUC_NORETURN void fail(const char *format, ...);
G_GNUC_PRINTF(1, 2) void warn(const char *format, ...);

/* Makes sure that scratch files go, however the driver ends. */
void process_prepare(void);

/* A new path, ending in `name`, within a folder that is removed at exit. */
char *scratch_path(const char *name);
char *scratch_write(const char *name, const char *text, gssize length);

const char *process_search_path(void);

/* Searches PATH, passing over the driver itself. Returns NULL if there is no such program. */
char *process_find(const char *name);
const char *process_clang(void);
char *process_home(const char *name); /* a file of the installation */

/* Starts a program, with its standard error in the file `log` unless that is NULL, and with the descriptor
 * `input` unless that is -1. A dry run starts nothing, and every program succeeds. */
GPid process_start(const struct job *job, const Words *command, const char *log, int input);
int process_exit_status(GPid process); /* waits for it */
bool process_wait(GPid process);       /* whether it succeeded */
bool process_run(const struct job *job, const Words *command);

/* The line that a program prints, for the caller to free. */
char *process_answer(const Words *command);

#endif
