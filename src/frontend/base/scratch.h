/* Temporary files, all in one folder that is made when the first is asked for. */
#ifndef HEDDLE_FRONTEND_BASE_SCRATCH_H
#define HEDDLE_FRONTEND_BASE_SCRATCH_H

#include <glib.h>

/* A new path, ending in `name`. */
char *scratch_path(const char *name);
char *scratch_write(const char *name, const char *text, gssize length);

void scratch_remove(void);

#endif
