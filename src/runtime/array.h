/* Arrays: memory for textures, whose layout programs cannot see.
 *
 * Every array has a range of addresses in which its texels lie in order, so that a copy to or from it is like
 * any other. On the CPU the texels really are there. A back end with arrays of its own gets a range that
 * holds nothing, and turns an address back into a place with array_find. */
#ifndef HEDDLE_ARRAY_H
#define HEDDLE_ARRAY_H

#include "common/texture.h"
#include "runtime/backend.h"
#include "runtime/handles.h"

enum channel_kind { CHANNEL_SIGNED, CHANNEL_UNSIGNED, CHANNEL_FLOAT };

struct texel_format {
    enum channel_kind kind;
    int channel_bytes, channels;
};

enum array_flag { ARRAY_LAYERED = 1, ARRAY_SURFACE = 2, ARRAY_CUBEMAP = 4, ARRAY_GATHER = 8 };

struct array_shape {
    struct texel_format format;
    size_t size[3]; /* 0 along an axis that it lacks; the last counts layers and faces too */
    unsigned flags;
};

struct array {
    struct handle handle;
    struct array_shape shape;
    struct box box;
    struct mipmap *owner;
    void *native; /* the back end's */
};

/* A plain array is the only level of one of these, which the program never sees. */
struct mipmap {
    struct handle handle;
    bool is_plain;
    void *native;
    size_t bytes;
    unsigned count;
    struct array levels[];
};

static inline size_t texel_bytes(struct texel_format format)
{
    return (size_t)format.channel_bytes * format.channels;
}

static inline size_t array_side(const struct array *array, int axis)
{
    return MAX(array->shape.size[axis], 1);
}

enum status array_create(struct array **array, const struct array_shape *shape);
enum status array_destroy(struct array *array);
bool array_exists(const void *array);

/* It gets as many of the levels as its size allows, and at least one. */
enum status mipmap_create(struct mipmap **mipmap, const struct array_shape *shape, unsigned levels);
enum status mipmap_destroy(struct mipmap *mipmap);
bool mipmap_exists(const void *mipmap);

/* The array that an address lies in, or NULL. */
const struct array *array_find(const void *address);
void arrays_reset(void);

#endif
