/* Files by their descriptors. */
#ifndef HEDDLE_DESCRIPTORS_H
#define HEDDLE_DESCRIPTORS_H

#include <stdbool.h>
#include <unistd.h>

/* Closes a descriptor, unless it is negative, at the end of its scope. */
#define AUTO_CLOSE __attribute__((cleanup(close_scope)))

static inline void close_scope(const int *file)
{
    if (*file >= 0)
        close(*file);
}

static inline bool write_all(int file, const void *start, size_t bytes, size_t offset)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t written = pwrite(file, (const char *)start + done, bytes - done, (off_t)(offset + done));
        if (written <= 0)
            return false;
        done += written;
    }
    return true;
}

#endif
