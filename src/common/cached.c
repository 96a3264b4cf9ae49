#include "common/cached.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FILES_PER_PRUNING = 64 }; /* listing a full folder costs a good part of a compilation */

struct entry {
    char name[2 * CACHED_KEY_DIGITS];
    time_t used;
    uint64_t bytes;
};

/* It covers the key too, so a file is sound under its own name alone. */
static bool checksum(XXH128_hash_t *sum, const char *path, int file, off_t bytes)
{
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    XXH3_128bits_update(&state, basename(path), CACHED_KEY_DIGITS);
    char piece[8192];
    for (off_t done = 0, count = 0; done < bytes; done += count) {
        count = pread(file, piece, MIN(bytes - done, (off_t)sizeof piece), done);
        if (count <= 0)
            return false;
        XXH3_128bits_update(&state, piece, count);
    }
    *sum = XXH3_128bits_digest(&state);
    return true;
}

static bool matches_checksum(const char *path, int file, off_t size)
{
    XXH128_hash_t stored, found;
    off_t bytes = size - (off_t)sizeof stored;
    return pread(file, &stored, sizeof stored, bytes) == sizeof stored &&
           checksum(&found, path, file, bytes) && XXH128_isEqual(stored, found);
}

bool cached_is_sound(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return false;
    struct stat status;
    bool sound = fstat(file, &status) == 0 && status.st_uid == geteuid() &&
                 !(status.st_mode & (S_IWGRP | S_IWOTH)) && matches_checksum(path, file, status.st_size);
    if (sound)
        futimens(file, NULL);
    close(file);
    return sound;
}

/* The user may have chosen a folder that holds other things. Drafts that a killed process left are ours. */
static bool is_ours(const char *name)
{
    return strspn(name, "0123456789abcdef") == CACHED_KEY_DIGITS && name[CACHED_KEY_DIGITS] == '.' &&
           strlen(name) < sizeof(struct entry){0}.name;
}

static size_t list(struct entry **entries, DIR *listing, int folder)
{
    size_t count = 0, capacity = 0;
    for (const struct dirent *found; (found = readdir(listing));) {
        struct stat status;
        if (!is_ours(found->d_name) || fstatat(folder, found->d_name, &status, AT_SYMLINK_NOFOLLOW))
            continue;
        if (count == capacity) {
            capacity = 2 * capacity + 256;
            struct entry *more = realloc(*entries, capacity * sizeof *more);
            if (!more)
                break;
            *entries = more;
        }
        struct entry *entry = &(*entries)[count++];
        *entry = (struct entry){.used = status.st_mtime, .bytes = status.st_size};
        memcpy(entry->name, found->d_name, strlen(found->d_name));
    }
    return count;
}

static int newest_first(const void *a, const void *b)
{
    time_t first = ((const struct entry *)a)->used, second = ((const struct entry *)b)->used;
    return (first < second) - (first > second);
}

static void make_room(const char *path, uint64_t bytes, uint64_t folder_bytes)
{
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%.*s", (int)(basename(path) - path), path);
    DIR *listing = opendir(name);
    int folder = listing ? dirfd(listing) : -1;
    if (folder < 0)
        return;
    struct entry *entries = NULL;
    size_t count = list(&entries, listing, folder);
    if (entries)
        qsort(entries, count, sizeof *entries, newest_first);
    for (size_t i = 0; entries && i < count; i++) {
        bytes += entries[i].bytes;
        if (bytes > folder_bytes)
            unlinkat(folder, entries[i].name, 0);
    }
    free(entries);
    closedir(listing);
}

static bool fill(int draft, const char *path, int source, off_t bytes)
{
    errno = ENOSPC; /* a short write gives no reason */
    for (off_t done = 0; done < bytes;)
        if (sendfile(draft, source, &done, bytes - done) <= 0)
            return false;
    XXH128_hash_t sum;
    return checksum(&sum, path, source, bytes) && write(draft, &sum, sizeof sum) == sizeof sum;
}

bool cached_keep(int source, const char *path, uint64_t folder_bytes)
{
    static atomic_uint kept;
    off_t bytes = lseek(source, 0, SEEK_END);
    if (kept++ % FILES_PER_PRUNING == 0 || (uint64_t)bytes > folder_bytes / 1024)
        make_room(path, bytes, folder_bytes);

    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s.XXXXXX", path);
    int draft = mkostemp(name, O_CLOEXEC);
    if (draft < 0)
        return false;
    bool filled = fill(draft, path, source, bytes);
    if (close(draft) == 0 && filled && rename(name, path) == 0)
        return true;
    int error = errno;
    unlink(name);
    errno = error;
    return false;
}
