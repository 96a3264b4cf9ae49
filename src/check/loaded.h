/* The programs and libraries in this process. */
#ifndef HEDDLE_CHECK_LOADED_H
#define HEDDLE_CHECK_LOADED_H

#include <stdbool.h>
#include <stddef.h>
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

struct detour {
    const char *name;
    void *replacement, **original;
};

/* Makes the other files call replacements for functions that they import, and fills in the originals. Each
 * call deals with the files that have been loaded since the last. */
void loaded_files_redirect(const struct detour *detours, size_t count);

#endif
