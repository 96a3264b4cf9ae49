/* An image on the CPU: its variables, and the variants of each kernel that launches have needed so far. */
#ifndef HEDDLE_PROGRAM_H
#define HEDDLE_PROGRAM_H

#include "common/abi.h"
#include "runtime/backend.h"
#include "runtime/cpu/pages.h"

#include <pthread.h>

struct variant_list {
    struct variant *_Atomic first;
    pthread_mutex_t
        lock; /* for adding, so a kernel that is being compiled holds up no other; reading needs none */
};

struct program {
    const struct image *image;
    void **variables;
    struct pages data;
    struct variant_list kernels[];
};

enum status program_load(struct program **program, const struct image *image, void **variables);
void program_unload(struct program *program);

/* Finds code that is right for a launch with these facts. */
enum status program_code(const struct abi_kernel **code, struct program *program,
                         const struct image_kernel *kernel, const struct abi_facts *facts);

#endif
