/* What a pass of clang's depended on: the headers that it read, and the names that it looked for. A header
 * that appears earlier in the search path changes the outcome as much as an edit does.
 *
 * A footprint is a list of lines, each a letter and a path: R for a file that was read, N for a name to look
 * for along the search path, and E for a path that only exists or does not. */
#ifndef HEDDLE_FRONTEND_FOOTPRINT_H
#define HEDDLE_FRONTEND_FOOTPRINT_H

#include "frontend/job.h"

/* That of a pass over `source`, which listed its headers in the file `list`. NULL if one of them has changed
 * since the source was written, so that the pass may have read it either way. */
Words *footprint_of(const struct job *job, const char *source, const char *list);

/* Adds the names that `text` may look for. `path` is its file, or NULL if nothing lies beside it. */
void footprint_add_names(Words *footprint, const char *text, const char *path);

/* A digest of what is there now, under the job's search path. */
char *footprint_digest(const struct job *job, const Words *footprint);

#endif
