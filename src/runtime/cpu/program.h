/* An image on the CPU: its variables, and the variants of each kernel that launches have needed so far. */
#ifndef HEDDLE_PROGRAM_H
#define HEDDLE_PROGRAM_H

#include "common/abi.h"
#include "runtime/backend.h"
#include "runtime/cpu/pages.h"

#include <pthread.h>

struct program {
    const struct image *image;
    void **variables;
    struct pages data;
    pthread_mutex_t lock;               /* for adding variants; reading needs none */
    struct variant *_Atomic variants[]; /* a list for each kernel */
};

enum status program_load(struct program **program, const struct image *image, void **variables);
void program_unload(struct program *program);

/* Finds code that is right for a launch with these facts. */
enum status program_code(const struct abi_kernel **code, struct program *program,
                         const struct image_kernel *kernel, const struct abi_facts *facts);

#endif
