/* The retired texture<> and surface<> variables. Binding one makes an object, and copies it to the variable
 * on the device. Programs may set a texture's modes after they bind it, so each launch looks for such
 * changes. */
#include "api/arrays.h"
#include "runtime/memory.h"
#include "runtime/module.h"
#include "runtime/view.h"

#include <stdatomic.h>

struct binding {
    struct binding *next;
    const void *variable;
    int context;
    bool is_surface;
    struct cudaResourceDesc resource;
    struct textureReference modes; /* that the object was made with */
    unsigned long long object;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct binding *bindings;
static atomic_bool ever_bound;

static struct cudaTextureDesc sampling_of(const struct textureReference *modes, enum cudaResourceType type)
{
    return (struct cudaTextureDesc){
        .addressMode = {modes->addressMode[0], modes->addressMode[1], modes->addressMode[2]},
        .filterMode = type == cudaResourceTypeLinear ? cudaFilterModePoint : modes->filterMode,
        .readMode = modes->__readMode,
        .sRGB = modes->sRGB,
        .normalizedCoords = modes->normalized,
        .maxAnisotropy = modes->maxAnisotropy,
        .mipmapFilterMode = modes->mipmapFilterMode,
        .mipmapLevelBias = modes->mipmapLevelBias,
        .minMipmapLevelClamp = modes->minMipmapLevelClamp,
        .maxMipmapLevelClamp = modes->maxMipmapLevelClamp,
        .disableTrilinearOptimization = modes->disableTrilinearOptimization,
    };
}

static enum status make_object(struct binding *binding, unsigned long long *object)
{
    if (binding->is_surface)
        return api_CreateSurfaceObject(object, &binding->resource);
    binding->modes = *(const struct textureReference *)binding->variable;
    struct cudaTextureDesc how = sampling_of(&binding->modes, binding->resource.resType);
    return api_CreateTextureObject(object, &binding->resource, &how, NULL);
}

/* Kernels that were launched before must finish with what they were given. */
static enum status replace_object(struct binding *binding, unsigned long long object)
{
    TRY(device_synchronise());
    if (binding->object)
        view_destroy(binding->object, binding->is_surface);
    binding->object = object;
    TRY(api_MemcpyToSymbol(binding->variable, &object, sizeof object, 0, cudaMemcpyHostToDevice));
    return device_synchronise();
}

static enum status renew(struct binding *binding)
{
    unsigned long long object;
    TRY(make_object(binding, &object));
    return replace_object(binding, object);
}

static struct binding *find(const void *variable)
{
    struct binding *binding;
    LL_FOREACH (bindings, binding)
        if (binding->variable == variable && binding->context == context_current())
            break;
    return binding;
}

static bool is_variable(const void *variable)
{
    size_t bytes;
    return module_find_variable(&(void *){0}, &bytes, variable) == STATUS_OK &&
           bytes == sizeof(cudaTextureObject_t);
}

static enum status bind(const void *variable, bool is_surface, struct cudaResourceDesc resource)
{
    if (!is_variable(variable))
        return is_surface ? STATUS_InvalidSurface : STATUS_InvalidTexture;
    HOLD(&lock);
    struct binding *binding = find(variable);
    if (!binding) {
        binding = calloc(1, sizeof *binding);
        REQUIRE(binding, MemoryAllocation);
        LL_PREPEND(bindings, binding);
        ever_bound = true;
    }
    struct binding wanted = {binding->next, variable, context_current(),
                             is_surface,    resource, .object = binding->object};
    unsigned long long object;
    TRY(make_object(&wanted, &object));
    *binding = wanted;
    return replace_object(binding, object);
}

static bool has_changed(const struct binding *binding)
{
    return memcmp((const char *)&binding->modes, binding->variable, sizeof binding->modes) != 0;
}

enum status api_refresh_references(void)
{
    if (!ever_bound)
        return STATUS_OK;
    HOLD(&lock);
    struct binding *binding;
    LL_FOREACH (bindings, binding)
        if (binding->object && !binding->is_surface && binding->context == context_current() &&
            is_variable(binding->variable) && has_changed(binding))
            TRY(renew(binding));
    return STATUS_OK;
}

void api_forget_references(void)
{
    HOLD(&lock);
    struct binding *binding;
    LL_FOREACH (bindings, binding)
        if (binding->context == context_current() &&
            view_describe(&(struct view){0}, binding->object, binding->is_surface) != STATUS_OK)
            binding->object = 0;
}

/* Memory that is not aligned is bound from a little earlier, if the program asks how much. */
static enum status align(const void **memory, size_t *offset)
{
    size_t excess = (uintptr_t)*memory % API_TEXTURE_ALIGNMENT;
    REQUIRE(offset || excess == 0, InvalidValue);
    if (offset)
        *offset = excess;
    *memory = (const char *)*memory - excess;
    return STATUS_OK;
}

enum status api_BindTexture(size_t *offset, const struct textureReference *reference, const void *memory,
                            const struct cudaChannelFormatDesc *format, size_t bytes)
{
    struct allocation allocation;
    REQUIRE(format && memory_find(memory, &allocation), InvalidValue);
    const char *end = (const char *)memory +
                      MIN(bytes, (size_t)(allocation.start + allocation.bytes - (const char *)memory));
    TRY(align(&memory, offset));
    return bind(
        reference, false,
        (struct cudaResourceDesc){cudaResourceTypeLinear,
                                  .res.linear = {(void *)memory, *format, end - (const char *)memory}});
}

enum status api_BindTexture2D(size_t *offset, const struct textureReference *reference, const void *memory,
                              const struct cudaChannelFormatDesc *format, size_t width, size_t height,
                              size_t pitch)
{
    struct texel_format texel;
    TRY(api_read_format(&texel, format));
    TRY(align(&memory, offset));
    width += offset ? *offset / texel_bytes(texel) : 0;
    return bind(reference, false,
                (struct cudaResourceDesc){cudaResourceTypePitch2D,
                                          .res.pitch2D = {(void *)memory, *format, width, height, pitch}});
}

enum status api_BindTextureToArray(const struct textureReference *reference, cudaArray_const_t array,
                                   const struct cudaChannelFormatDesc *format)
{
    (void)format;
    return bind(reference, false, (struct cudaResourceDesc){.res.array = {(cudaArray_t)array}});
}

enum status api_BindTextureToMipmappedArray(const struct textureReference *reference,
                                            cudaMipmappedArray_const_t mipmap,
                                            const struct cudaChannelFormatDesc *format)
{
    (void)format;
    return bind(reference, false,
                (struct cudaResourceDesc){cudaResourceTypeMipmappedArray,
                                          .res.mipmap = {(cudaMipmappedArray_t)mipmap}});
}

enum status api_BindSurfaceToArray(const struct surfaceReference *reference, cudaArray_const_t array,
                                   const struct cudaChannelFormatDesc *format)
{
    (void)format;
    return bind(reference, true, (struct cudaResourceDesc){.res.array = {(cudaArray_t)array}});
}

enum status api_UnbindTexture(const struct textureReference *reference)
{
    REQUIRE(is_variable(reference), InvalidTexture);
    HOLD(&lock);
    struct binding *binding = find(reference);
    return binding && binding->object ? replace_object(binding, 0) : STATUS_OK;
}
