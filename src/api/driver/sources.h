/* Turns source text into an image, by running one of Heddle's compilers in a temporary folder. */
#ifndef HEDDLE_API_SOURCES_H
#define HEDDLE_API_SOURCES_H

#include "api/driver/files.h"
#include "api/driver/jit.h"
#include "common/image.h"

#include <cuda/nvrtc.h>

struct source {
    struct source *prev, *next;
    char *name, *text;
};

struct sources {
    enum image_dialect dialect;
    struct source *main, *headers;
    struct source *expressions; /* whose text is the expression */
};

/* The caller frees the image and the log, either of which may be null. */
nvrtcResult sources_compile(struct bytes *image, struct bytes *log, const struct sources *sources, int count,
                            const char *const *options);

/* source_keys.c. False if the result may depend on more than these, the SDK and the compilers. */
bool sources_key(struct jit_key *key, const struct sources *sources, int count, const char *const *options);

#endif
