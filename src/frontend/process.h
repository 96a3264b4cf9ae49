/* Finds and runs other programs, and cleans up when a signal ends the build. */
#ifndef HEDDLE_FRONTEND_PROCESS_H
#define HEDDLE_FRONTEND_PROCESS_H

#include "frontend/base/messages.h"
#include "frontend/base/scratch.h"
#include "frontend/job.h"

/* Where a started program finds the descriptor `input`. */
#define PROCESS_INPUT_PATH "/dev/fd/3"

/* Makes sure that scratch files go, however the front end ends. */
void process_prepare(void);

const char *process_search_path(void);

/* Searches PATH, passing over the programs of any installation of Heddle. Returns NULL if there is no such
 * program. */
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
