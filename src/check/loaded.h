/* The programs and libraries in this process. */
#ifndef HEDDLE_CHECK_LOADED_H
#define HEDDLE_CHECK_LOADED_H

#include <stdbool.h>
#include <stdint.h>

struct loaded_file {
    const char *path;
    uintptr_t bias;       /* what the loader added to the file's own addresses */
    uintptr_t start, end; /* of all its segments */
};

static inline bool loaded_file_holds(const struct loaded_file *file, const void *address)
{
    return (uintptr_t)address >= file->start && (uintptr_t)address < file->end;
}

/* Returns whether a file is mapped at the address. */
bool loaded_file_find(struct loaded_file *file, const void *address);

#endif
