/* Files in the cache. One is complete before it gets its name, and never changes after that, so any number of
 * processes can share a folder without a lock. It ends in a checksum, which those who load it do not notice.
 *
 * A path is a folder from home_cache_folder(), a key of CACHED_KEY_DIGITS hex digits, a dot and a suffix. */
#ifndef HEDDLE_CACHED_H
#define HEDDLE_CACHED_H

#include <stdbool.h>
#include <stdint.h>

enum { CACHED_KEY_DIGITS = 32 };

/* Whether the file is as cached_keep() left it, and nobody else could have written it. This counts as a use.
 */
bool cached_is_sound(const char *path);

/* Copies an open file to `path`, and makes room for it: the files used longest ago go, until the folder holds
 * about `folder_bytes` at most. Returns false with errno set. */
bool cached_keep(int source, const char *path, uint64_t folder_bytes);

#endif
