/* Symbols and paths as the checker's and the profiler's reports show them, and the patterns that choose
 * among them. The caller frees each result. */
#ifndef HEDDLE_REPORT_NAMES_H
#define HEDDLE_REPORT_NAMES_H

#include <glib.h>

/* Demangles. A function loses its result and parameters, and a variable within a function that function's
 * name. */
char *names_plain(const char *name);

/* Relative, if it is within the current folder. A null path gives "". */
char *names_short_path(const char *path);

/* Matches a whole name, with * for any text. */
GRegex *names_glob(const char *pattern);

#endif
