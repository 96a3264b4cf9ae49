/* Several named files as one, which is how the runtime hands heddle-compile the inputs of a step. Each is a
 * header, its name with a NUL, and its bytes; nothing is aligned. */
#ifndef HEDDLE_BUNDLE_H
#define HEDDLE_BUNDLE_H

#include <stdbool.h>
#include <stddef.h>

struct bundle {
    char *bytes; /* for the owner to free */
    size_t size;
};

struct bundle_file {
    const char *name, *bytes;
    size_t size;
    bool is_library; /* it only supplies what the others lack */
};

/* False if there is too little memory, and then the bundle is as it was. */
bool bundle_add(struct bundle *bundle, struct bundle_file file);

/* Takes the first file from `rest`, into which it points. False at the end. */
bool bundle_next(struct bundle *rest, struct bundle_file *file);

#endif
