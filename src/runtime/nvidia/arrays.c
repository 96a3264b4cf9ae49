#include "runtime/nvidia/arrays.h"

#include "runtime/device.h"
#include "runtime/nvidia/cards.h"

struct card_format {
    int code, channels;
};

struct card_array_shape {
    size_t size[3];
    struct card_format format;
    unsigned flags;
};

struct card_resource {
    int type;
    void *memory; /* or an array */
    struct card_format format;
    size_t width, height, pitch; /* the width of linear memory is in bytes */
    int reserved[22];
    unsigned flags;
};

struct card_sampling {
    int address_modes[3], filter;
    unsigned flags, anisotropy;
    int level_filter;
    float level_bias, least_level, greatest_level, border[4];
    int reserved[12];
};

enum { AS_INTEGERS = 1, NORMALISED = 2, SRGB = 0x10, EXACT_LEVELS = 0x20, SEAMLESS = 0x40 };

static struct card_format format_of(struct texel_format format)
{
    static const int codes[][3] = {
        [CHANNEL_UNSIGNED] = {1, 2, 3}, [CHANNEL_SIGNED] = {8, 9, 10}, [CHANNEL_FLOAT] = {0, 0x10, 0x20}};
    return (struct card_format){codes[format.kind][format.channel_bytes / 2], format.channels};
}

enum status card_create_array(struct mipmap *mipmap)
{
    TRY(card_enter(context_current()));
    const struct array_shape *s = &mipmap->levels->shape;
    struct card_array_shape shape = {{s->size[0], s->size[1], s->size[2]}, format_of(s->format), s->flags};
    if (mipmap->is_plain) {
        TRY(driver.Array3DCreate(&mipmap->levels->native, &shape));
        mipmap->native = mipmap->levels->native;
        return STATUS_OK;
    }
    TRY(driver.MipmappedArrayCreate(&mipmap->native, &shape, mipmap->count));
    for (unsigned i = 0; i < mipmap->count; i++)
        TRY(driver.MipmappedArrayGetLevel(&mipmap->levels[i].native, mipmap->native, i));
    return STATUS_OK;
}

void card_destroy_array(struct mipmap *mipmap)
{
    if (!card_enter(context_current()))
        (mipmap->is_plain ? driver.ArrayDestroy : driver.MipmappedArrayDestroy)(mipmap->native);
}

static struct card_resource resource_of(const struct view *view)
{
    const __typeof__(view->resource.res) *of = &view->resource.res;
    struct card_resource resource = {.type = view->resource.resType};
    if (resource.type == cudaResourceTypeArray) {
        resource.memory = ((struct array *)of->array.array)->native;
    } else if (resource.type == cudaResourceTypeMipmappedArray) {
        resource.memory = ((struct mipmap *)of->mipmap.mipmap)->native;
    } else {
        resource.memory = of->linear.devPtr;
        resource.format = format_of(view->format);
        resource.width = of->linear.sizeInBytes; /* where a pitched resource has its width */
    }
    if (resource.type == cudaResourceTypePitch2D) {
        resource.height = of->pitch2D.height;
        resource.pitch = of->pitch2D.pitchInBytes;
    }
    return resource;
}

static struct card_sampling sampling_of(const struct cudaTextureDesc *how)
{
    struct card_sampling sampling = {
        .address_modes = {how->addressMode[0], how->addressMode[1], how->addressMode[2]},
        .filter = how->filterMode,
        .flags = (how->readMode == cudaReadModeElementType ? AS_INTEGERS : 0) |
                 (how->normalizedCoords ? NORMALISED : 0) | (how->sRGB ? SRGB : 0) |
                 (how->disableTrilinearOptimization ? EXACT_LEVELS : 0) |
                 (how->seamlessCubemap ? SEAMLESS : 0),
        .anisotropy = how->maxAnisotropy,
        .level_filter = how->mipmapFilterMode,
        .level_bias = how->mipmapLevelBias,
        .least_level = how->minMipmapLevelClamp,
        .greatest_level = how->maxMipmapLevelClamp,
    };
    memcpy(sampling.border, how->borderColor, sizeof sampling.border);
    return sampling;
}

enum status card_create_view(struct view *view)
{
    TRY(card_enter(context_current()));
    struct card_resource resource = resource_of(view);
    struct card_sampling sampling = sampling_of(&view->sampling);
    return view->is_surface ? driver.SurfObjectCreate(&view->handle.self, &resource)
                            : driver.TexObjectCreate(&view->handle.self, &resource, &sampling, NULL);
}

void card_destroy_view(unsigned long long object, bool is_surface)
{
    if (!card_enter(context_current()))
        (is_surface ? driver.SurfObjectDestroy : driver.TexObjectDestroy)(object);
}
