#include "runtime/view.h"

#include "common/log.h"
#include "runtime/device.h"
#include "runtime/observer.h"

#include <stdatomic.h>

/* A back end's objects are small numbers, so each context and each kind has a table of its own. */
static struct view *tables[MAX_CONTEXTS][2];
static struct view *retired[MAX_CONTEXTS];
static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static atomic_uint ever_set, ever_clear;

static unsigned format_traits(struct texel_format format, const struct cudaTextureDesc *how)
{
    bool fractions = how->readMode == cudaReadModeNormalizedFloat && format.kind != CHANNEL_FLOAT;
    bool is_srgb = how->sRGB && fractions && format.kind == CHANNEL_UNSIGNED && format.channel_bytes == 1;
    return (format.channel_bytes == 1 ? TEXTURE_8_BITS : 0) |
           (format.channel_bytes == 2 ? TEXTURE_16_BITS : 0) |
           (format.channels == 2 ? TEXTURE_2_CHANNELS : 0) | (format.channels == 4 ? TEXTURE_4_CHANNELS : 0) |
           (format.kind == CHANNEL_SIGNED ? TEXTURE_SIGNED : 0) |
           (format.kind == CHANNEL_FLOAT ? TEXTURE_FLOATS : 0) | (fractions ? TEXTURE_FRACTIONS : 0) |
           (is_srgb ? TEXTURE_SRGB : 0);
}

static unsigned sampling_traits(const struct cudaTextureDesc *how, bool has_levels)
{
    static const unsigned modes[] = {[cudaAddressModeWrap] = TEXTURE_WRAPS,
                                     [cudaAddressModeMirror] = TEXTURE_MIRRORS,
                                     [cudaAddressModeBorder] = TEXTURE_HAS_BORDER};
    bool is_normalised = how->normalizedCoords || has_levels;
    unsigned traits = (is_normalised ? TEXTURE_NORMALISED : 0) | (how->filterMode ? TEXTURE_FILTERS : 0);
    for (int axis = 0; axis < 3; axis++)
        if (is_normalised || how->addressMode[axis] == cudaAddressModeBorder)
            traits |= modes[how->addressMode[axis]] << axis;
    if (has_levels)
        traits |= TEXTURE_HAS_LEVELS | (how->mipmapFilterMode ? TEXTURE_BLENDS_LEVELS : 0);
    return traits;
}

static struct texture describe_array(const struct array *array)
{
    int width = (int)array_side(array, 0);
    return (struct texture){.start = array->box.start,
                            .size = {width, (int)array_side(array, 1), (int)array_side(array, 2)},
                            .pitch = width,
                            .row_bytes = (int)array->box.row_pitch};
}

static float clamp(float x, float least, float greatest)
{
    return x > least ? MIN(x, greatest) : least;
}

static struct texture describe_levels(const struct mipmap *mipmap, const struct view *view)
{
    struct texture texture = describe_array(mipmap->levels);
    for (unsigned i = 0; i < mipmap->count; i++)
        texture.level_starts[i] =
            (int)((mipmap->levels[i].box.start - texture.start) / texel_bytes(view->format));
    texture.level_bias = view->sampling.mipmapLevelBias;
    texture.greatest_level = clamp(view->sampling.maxMipmapLevelClamp, 0, (float)mipmap->count - 1);
    texture.least_level = clamp(view->sampling.minMipmapLevelClamp, 0, texture.greatest_level);
    return texture;
}

static struct texture describe_resource(const struct view *view)
{
    const __typeof__(view->resource.res) *of = &view->resource.res;
    size_t bytes = texel_bytes(view->format);
    switch (view->resource.resType) {
    case cudaResourceTypeArray: return describe_array((struct array *)of->array.array);
    case cudaResourceTypeMipmappedArray: return describe_levels((struct mipmap *)of->mipmap.mipmap, view);
    case cudaResourceTypeLinear:
        return (struct texture){
            .start = of->linear.devPtr, .size = {1, 1, 1}, .fetchable = of->linear.sizeInBytes / bytes};
    default:
        return (struct texture){.start = of->pitch2D.devPtr,
                                .size = {(int)of->pitch2D.width, (int)of->pitch2D.height, 1},
                                .pitch = (int)(of->pitch2D.pitchInBytes / bytes)};
    }
}

/* What a channel of this format would hold of it. Integers are given as their bits. */
static uint32_t border_of(float colour, unsigned traits, int bits)
{
    bool is_signed = traits & TEXTURE_SIGNED;
    if (traits & TEXTURE_FRACTIONS) {
        float greatest = (float)((1 << (bits - is_signed)) - 1);
        float steps = clamp(colour, is_signed ? -1 : 0, 1) * greatest;
        colour = (float)(int)(steps + (steps < 0 ? -0.499F : 0.499F)) / greatest;
    }
    uint32_t word;
    memcpy(&word, &colour, sizeof word);
    if (traits & (TEXTURE_FRACTIONS | TEXTURE_FLOATS))
        return word;
    word <<= 32 - bits;
    return is_signed ? (uint32_t)((int32_t)word >> (32 - bits)) : word >> (32 - bits);
}

static enum status describe_for_cpu(struct view *view)
{
    enum { MOST_SAMPLES = 16 };
    const struct cudaTextureDesc *how = &view->sampling;
    if (how->seamlessCubemap && how->filterMode) {
        log_always("filtering across the seams of a cubemap is not supported on the CPU");
        return STATUS_NotSupported;
    }
    struct texture *texture = &view->texture;
    *texture = describe_resource(view);
    if (IS_OBSERVED(resolve))
        texture->start = (char *)observer->resolve(texture->start);
    texture->traits = format_traits(view->format, how) |
                      sampling_traits(how, view->resource.resType == cudaResourceTypeMipmappedArray);
    texture->most_samples = (float)(MIN(how->maxAnisotropy, MOST_SAMPLES) & ~1U);
    if (texture->most_samples > 0 && texture->traits & (TEXTURE_FLOATS | TEXTURE_FRACTIONS))
        texture->traits |= TEXTURE_ANISOTROPIC;
    for (int i = 0; i < view->format.channels; i++)
        texture->border[i] = border_of(how->borderColor[i], texture->traits, 8 * view->format.channel_bytes);
    view->handle.self = texture;
    if (!view->is_surface) {
        ever_set |= texture->traits;
        ever_clear |= ~texture->traits;
    }
    return STATUS_OK;
}

static struct view **table_of(bool is_surface)
{
    return &tables[backend->create_view ? context_current() : 0][is_surface];
}

static struct view *find(unsigned long long object, bool is_surface)
{
    const void *key = (const void *)object; // NOLINT(performance-no-int-to-ptr)
    struct view *found;
    HASH_FIND(handle.hh, *table_of(is_surface), &key, sizeof key, found);
    return found;
}

static void discard(struct view *view)
{
    if (backend->destroy_view)
        backend->destroy_view((uintptr_t)view->handle.self, view->is_surface);
    free(view);
}

enum status view_create(unsigned long long *object, const struct view *wanted)
{
    struct view *view = malloc(sizeof *view);
    REQUIRE(view, MemoryAllocation);
    *view = *wanted;
    view->handle = (struct handle){.context = context_current()};
    enum status status = backend->create_view ? backend->create_view(view) : describe_for_cpu(view);
    if (status) {
        free(view);
        return status;
    }
    HOLD(&lock);
    HASH_ADD(handle.hh, *table_of(view->is_surface), handle.self, sizeof view->handle.self, view);
    if (!view->handle.hh.tbl) {
        discard(view);
        return STATUS_MemoryAllocation;
    }
    *object = (uintptr_t)view->handle.self;
    return STATUS_OK;
}

static void discard_unused(void)
{
    struct view **list = &retired[context_current()];
    while (*list && backend->has_done((*list)->last_use)) {
        struct view *view = *list;
        DL_DELETE(*list, view);
        discard(view);
    }
}

/* Programs destroy an object straight after the launch that uses it, and a card does not wait for that. So
 * the CPU keeps the description for as long as earlier work may read it. */
static void forget(struct view *view)
{
    HASH_DELETE(handle.hh, *table_of(view->is_surface), view);
    if (backend->destroy_view) {
        discard(view);
    } else {
        view->last_use = backend->submitted();
        DL_APPEND(retired[context_current()], view);
    }
}

void view_destroy(unsigned long long object, bool is_surface)
{
    HOLD(&lock);
    struct view *view = find(object, is_surface);
    if (!view)
        return;
    IN_CONTEXT(view->handle.context);
    forget(view);
    discard_unused();
}

enum status view_describe(struct view *view, unsigned long long object, bool is_surface)
{
    HOLD(&lock);
    const struct view *found = find(object, is_surface);
    REQUIRE(found, InvalidValue);
    *view = *found;
    return STATUS_OK;
}

struct abi_textures views_common_traits(void)
{
    unsigned set = ever_set, clear = ever_clear;
    return (struct abi_textures){.always = set & ~clear, .never = clear & ~set};
}

void views_reset(void)
{
    HOLD(&lock);
    for (int is_surface = 0; is_surface < 2; is_surface++) {
        struct view *view, *next;
        HASH_ITER (handle.hh, *table_of(is_surface), view, next)
            if (view->handle.context == context_current())
                forget(view);
    }
    discard_unused();
}
