/* Arrays, plain and mipmapped, and the formats of their texels. */
#include "api/arrays.h"

enum { ALL_FLAGS = ARRAY_LAYERED | ARRAY_SURFACE | ARRAY_CUBEMAP | ARRAY_GATHER };

enum status api_read_format(struct texel_format *format, const struct cudaChannelFormatDesc *bits)
{
    REQUIRE(bits, InvalidValue);
    int channels = bits->z ? 4 : bits->y ? 2 : 1;
    *format = (struct texel_format){(enum channel_kind)bits->f, bits->x / 8, channels};
    struct cudaChannelFormatDesc regular = api_spell_format(*format);
    REQUIRE(memcmp(bits, &regular, sizeof regular) == 0 && (unsigned)bits->f <= cudaChannelFormatKindFloat,
            InvalidChannelDescriptor);
    REQUIRE(bits->x == 32 || bits->x == 16 || (bits->x == 8 && format->kind != CHANNEL_FLOAT),
            InvalidChannelDescriptor);
    return STATUS_OK;
}

struct cudaChannelFormatDesc api_spell_format(struct texel_format format)
{
    int bits = format.channel_bytes * 8, upper = format.channels == 4 ? bits : 0;
    return (struct cudaChannelFormatDesc){bits, format.channels > 1 ? bits : 0, upper, upper,
                                          (enum cudaChannelFormatKind)format.kind};
}

static bool is_within(struct cudaExtent size, size_t width, size_t height, size_t depth)
{
    return size.width > 0 && size.width <= width && size.height <= height && size.depth <= depth;
}

/* The limits are those of the device's attributes. */
static bool is_possible(struct cudaExtent size, unsigned flags)
{
    if (flags & ARRAY_GATHER)
        return !(flags & (ARRAY_LAYERED | ARRAY_CUBEMAP)) && size.height && is_within(size, 32768, 32768, 0);
    if (flags & ARRAY_CUBEMAP)
        return size.width == size.height && size.depth && size.depth % CUBE_FACES == 0 &&
               is_within(size, 32768, 32768, (size_t)(flags & ARRAY_LAYERED ? 2046 : 1) * CUBE_FACES);
    if (flags & ARRAY_LAYERED)
        return size.depth && is_within(size, 32768, 32768, 2048);
    if (size.depth)
        return size.height && (is_within(size, 16384, 16384, 16384) || is_within(size, 8192, 8192, 32768));
    return is_within(size, 131072, 65536, 0);
}

static enum status read_shape(struct array_shape *shape, const struct cudaChannelFormatDesc *format,
                              struct cudaExtent size, unsigned flags)
{
    *shape = (struct array_shape){.size = {size.width, size.height, size.depth}, .flags = flags};
    REQUIRE(!(flags & ~ALL_FLAGS) && is_possible(size, flags), InvalidValue);
    return api_read_format(&shape->format, format);
}

enum status api_Malloc3DArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                              struct cudaExtent size, unsigned flags)
{
    REQUIRE(array, InvalidValue);
    struct array_shape shape;
    struct array *made;
    TRY(read_shape(&shape, format, size, flags));
    TRY(array_create(&made, &shape));
    RETURN_THROUGH(array, (cudaArray_t)made);
}

enum status api_MallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format, size_t width,
                            size_t height, unsigned flags)
{
    return api_Malloc3DArray(array, format, (struct cudaExtent){width, height, 0}, flags);
}

enum status api_MallocMipmappedArray(cudaMipmappedArray_t *mipmap, const struct cudaChannelFormatDesc *format,
                                     struct cudaExtent size, unsigned levels, unsigned flags)
{
    REQUIRE(mipmap, InvalidValue);
    struct array_shape shape;
    struct mipmap *made;
    TRY(read_shape(&shape, format, size, flags));
    TRY(mipmap_create(&made, &shape, levels));
    RETURN_THROUGH(mipmap, (cudaMipmappedArray_t)made);
}

enum status api_GetMipmappedArrayLevel(cudaArray_t *array, cudaMipmappedArray_const_t mipmap, unsigned level)
{
    REQUIRE(mipmap_exists(mipmap), InvalidResourceHandle);
    struct mipmap *whole = (struct mipmap *)mipmap;
    REQUIRE(level < whole->count, InvalidValue);
    RETURN_THROUGH(array, (cudaArray_t)&whole->levels[level]);
}

enum status api_FreeArray(cudaArray_t array)
{
    return array ? array_destroy((struct array *)array) : STATUS_OK;
}

enum status api_FreeMipmappedArray(cudaMipmappedArray_t mipmap)
{
    return mipmap ? mipmap_destroy((struct mipmap *)mipmap) : STATUS_OK;
}

enum status api_ArrayGetInfo(struct cudaChannelFormatDesc *format, struct cudaExtent *size, unsigned *flags,
                             cudaArray_t array)
{
    REQUIRE(array_exists(array), InvalidResourceHandle);
    const struct array_shape *shape = &((struct array *)array)->shape;
    if (format)
        *format = api_spell_format(shape->format);
    if (size)
        *size = (struct cudaExtent){shape->size[0], shape->size[1], shape->size[2]};
    if (flags)
        *flags = shape->flags;
    return STATUS_OK;
}

enum status api_GetChannelDesc(struct cudaChannelFormatDesc *format, cudaArray_const_t array)
{
    REQUIRE(format, InvalidValue);
    return api_ArrayGetInfo(format, NULL, NULL, (cudaArray_t)array);
}
