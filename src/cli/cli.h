/* What heddle and the query tools share: messages, options and paths. */
#ifndef HEDDLE_CLI_H
#define HEDDLE_CLI_H

#include <glib.h>
#include <stdbool.h>

enum { EXIT_USAGE = 2, EXIT_CANNOT_RUN = 127 };

/* Both write the program's name and the text to standard error. The second then exits with `status`. */
G_GNUC_PRINTF(1, 2) void cli_warn(const char *format, ...);
G_GNUC_PRINTF(2, 3) G_NORETURN void cli_fail(int status, const char *format, ...);

/* Reads the options in `arguments`, whose first word is the command's name, and answers --help with
 * `summary`. `entries` may be NULL. Exits at an unknown option, or at an operand unless G_OPTION_REMAINING
 * takes it. */
void cli_parse(char **arguments, const char *summary, const GOptionEntry *entries);

/* home_path, or an exit. */
char *cli_home(const char *name);

/* The vendor's own tool of this name on PATH, or NULL; and the call that runs it in our place. */
char *cli_find_real_tool(const char *name);
G_NORETURN void cli_hand_over(const char *path, char **arguments);

/* What main returns: `status`, or a failure if standard output could not be written. */
int cli_finish(int status);

#endif
