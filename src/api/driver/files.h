/* Whole files. */
#ifndef HEDDLE_API_FILES_H
#define HEDDLE_API_FILES_H

#include <stddef.h>

struct bytes {
    char *start;
    size_t count;
};

/* The caller frees the bytes, which a NUL follows. They are null unless it is a regular file that can be
 * read.
 */
struct bytes file_read(const char *path);
struct bytes file_read_open(int file);

#endif
