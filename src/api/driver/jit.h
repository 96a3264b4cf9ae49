/* Runs heddle-compile to make an image while a program runs, and keeps what it made in the cache, by content.
 */
#ifndef HEDDLE_API_JIT_H
#define HEDDLE_API_JIT_H

#include "common/image.h"

/* The image is null if the step failed, and the log if the compiler had nothing to say or could not run. */
struct jit_result {
    struct image_header *image;
    char *log;
};

void jit_result_clear(struct jit_result *result);

/* A hash of all that a result depends on. It starts from the build of the compiler and its libraries. */
struct jit_key {
    uint64_t hash[2];
};

struct jit_key jit_key_start(void);
void jit_key_add(struct jit_key *key, const void *bytes, size_t count);
void jit_key_add_build(struct jit_key *key, const char *name); /* one of our files, by its size and time */

/* The cache only saves time, so neither complains. A failure is not kept. */
bool jit_find(struct jit_result *result, struct jit_key key);
void jit_keep(const struct jit_result *result, struct jit_key key);

/* `heddle-compile ARGUMENTS INPUT -o IMAGE`, unless the cache has its result. A null ends the arguments. */
struct jit_result jit_run(const char *const *arguments, const void *input, size_t count);

/* What the command `verb`, such as "ptx", makes of one image. */
struct jit_result jit_convert(const char *verb, const struct image_header *image);

/* The PTX that programs get for an image, and the compiler's log, for the caller to free. False if the
 * compiler failed; otherwise the text is null only for lack of memory. */
bool jit_make_text(char **text, char **log, const struct image_header *image);

/* An image of a module of PTX, whose errors carry `name`. */
struct jit_result jit_pack_ptx(const char *ptx, size_t length, const char *name, bool is_relocatable);

#endif
