/* A link of device code while a program runs, for cuLink and nvJitLink. An input is known by its contents. */
#ifndef HEDDLE_API_LINKER_H
#define HEDDLE_API_LINKER_H

#include "api/driver/jit.h"
#include "common/bundle.h"

enum link_outcome { LINK_OK, LINK_NO_MEMORY, LINK_BAD_INPUT, LINK_FOREIGN_INPUT, LINK_BAD_PTX, LINK_FAILED };

/* All zeros at first. */
struct linker {
    struct bundle inputs;
    struct image_header *image; /* once it is complete */
    char *errors, *notes;       /* either may be null */
};

/* `name` is for messages, and may be null. */
enum link_outcome linker_add(struct linker *linker, const char *name, const void *code, size_t bytes);
enum link_outcome linker_complete(struct linker *linker);
void linker_clear(struct linker *linker);

/* Appends a line to the errors, and returns `outcome`. */
__attribute__((format(printf, 3, 4))) enum link_outcome
linker_fail(struct linker *linker, enum link_outcome outcome, const char *format, ...);

#endif
