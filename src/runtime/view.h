/* Views: the texture objects and surface objects through which kernels see arrays and plain memory. */
#ifndef HEDDLE_VIEW_H
#define HEDDLE_VIEW_H

#include "common/abi.h"
#include "runtime/array.h"

#include <cuda/texture_types.h>

struct view {
    struct handle handle; /* found by its object */
    bool is_surface;
    struct cudaResourceDesc resource;
    struct cudaTextureDesc sampling; /* all zeros for a surface */
    struct texel_format format;
    struct texture texture;   /* for the CPU */
    struct view *prev, *next; /* once it is destroyed, until the work up to `last_use` is done */
    uint64_t last_use;
};

/* Takes all from `wanted` but the handle and the texture. */
enum status view_create(unsigned long long *object, const struct view *wanted);
void view_destroy(unsigned long long object, bool is_surface); /* if there is such an object */
enum status view_describe(struct view *view, unsigned long long object, bool is_surface);

/* What all the textures that the process has made agree in. */
struct abi_textures views_common_traits(void);
void views_reset(void);

#endif
