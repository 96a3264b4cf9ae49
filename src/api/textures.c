/* Texture objects and surface objects. */
#include "api/arrays.h"
#include "common/log.h"
#include "runtime/memory.h"
#include "runtime/view.h"

/* As the device's attributes say. */
enum { PITCH_ALIGNMENT = 32, MAX_LINEAR = 1 << 28 };
enum { MAX_WIDTH = 131072, MAX_HEIGHT = 65000, MAX_PITCH = 2097120 };

/* As with NVIDIA, a texture may claim more than its allocation has. */
static enum status check_memory(const void *start)
{
    REQUIRE((uintptr_t)start % API_TEXTURE_ALIGNMENT == 0 && memory_find(start, &(struct allocation){0}),
            InvalidValue);
    return STATUS_OK;
}

static enum status check_linear(struct view *view)
{
    const __typeof__(view->resource.res.linear) *linear = &view->resource.res.linear;
    TRY(api_read_format(&view->format, &linear->desc));
    REQUIRE(linear->sizeInBytes <= MAX_LINEAR * texel_bytes(view->format), InvalidValue);
    return check_memory(linear->devPtr);
}

static enum status check_pitched(struct view *view)
{
    const __typeof__(view->resource.res.pitch2D) *plane = &view->resource.res.pitch2D;
    TRY(api_read_format(&view->format, &plane->desc));
    size_t texel = texel_bytes(view->format), pitch = plane->pitchInBytes;
    REQUIRE(plane->width <= MAX_WIDTH && plane->height <= MAX_HEIGHT && pitch <= MAX_PITCH &&
                pitch % PITCH_ALIGNMENT == 0,
            InvalidValue);
    REQUIRE(backend->create_view || pitch * plane->height <= INT32_MAX * MIN(texel, sizeof(int)),
            InvalidValue);
    return check_memory(plane->devPtr);
}

/* Finds the view's format too. */
static enum status check_resource(struct view *view)
{
    const struct array *array = (struct array *)view->resource.res.array.array;
    const struct mipmap *mipmap = (struct mipmap *)view->resource.res.mipmap.mipmap;
    switch (view->resource.resType) {
    case cudaResourceTypeArray:
        REQUIRE(array_exists(array), InvalidResourceHandle);
        view->format = array->shape.format;
        return STATUS_OK;
    case cudaResourceTypeMipmappedArray:
        REQUIRE(mipmap_exists(mipmap), InvalidResourceHandle);
        view->format = mipmap->levels->shape.format;
        return STATUS_OK;
    case cudaResourceTypeLinear: return check_linear(view);
    case cudaResourceTypePitch2D: return check_pitched(view);
    default: return STATUS_InvalidValue;
    }
}

static enum status check_sampling(const struct cudaTextureDesc *how, struct texel_format format)
{
    for (int axis = 0; axis < 3; axis++)
        REQUIRE((unsigned)how->addressMode[axis] <= cudaAddressModeBorder, InvalidValue);
    REQUIRE((unsigned)how->filterMode <= cudaFilterModeLinear &&
                (unsigned)how->mipmapFilterMode <= cudaFilterModeLinear,
            InvalidValue);
    if (how->readMode == cudaReadModeElementType)
        REQUIRE(format.kind == CHANNEL_FLOAT || how->filterMode == cudaFilterModePoint, InvalidFilterSetting);
    else
        REQUIRE(format.kind != CHANNEL_FLOAT && format.channel_bytes < 4, InvalidNormSetting);
    return STATUS_OK;
}

enum status api_CreateTextureObject(cudaTextureObject_t *object, const struct cudaResourceDesc *resource,
                                    const struct cudaTextureDesc *how,
                                    const struct cudaResourceViewDesc *part)
{
    REQUIRE(object && resource && how, InvalidValue);
    if (part) {
        log_always("resource views are not supported");
        return STATUS_NotSupported;
    }
    struct view view = {.resource = *resource, .sampling = *how};
    TRY(check_resource(&view));
    TRY(check_sampling(how, view.format));
    return view_create(object, &view);
}

enum status api_CreateSurfaceObject(cudaSurfaceObject_t *object, const struct cudaResourceDesc *resource)
{
    REQUIRE(object && resource && resource->resType == cudaResourceTypeArray, InvalidValue);
    struct view view = {.is_surface = true, .resource = *resource};
    TRY(check_resource(&view));
    return view_create(object, &view);
}

enum status api_DestroyTextureObject(cudaTextureObject_t object)
{
    view_destroy(object, false);
    return STATUS_OK;
}

enum status api_DestroySurfaceObject(cudaSurfaceObject_t object)
{
    view_destroy(object, true);
    return STATUS_OK;
}

enum status api_GetTextureObjectResourceDesc(struct cudaResourceDesc *resource, cudaTextureObject_t object)
{
    struct view view;
    TRY(view_describe(&view, object, false));
    RETURN_THROUGH(resource, view.resource);
}

enum status api_GetTextureObjectTextureDesc(struct cudaTextureDesc *how, cudaTextureObject_t object)
{
    struct view view;
    TRY(view_describe(&view, object, false));
    RETURN_THROUGH(how, view.sampling);
}

enum status api_GetSurfaceObjectResourceDesc(struct cudaResourceDesc *resource, cudaSurfaceObject_t object)
{
    struct view view;
    TRY(view_describe(&view, object, true));
    RETURN_THROUGH(resource, view.resource);
}

enum status api_DeviceGetTexture1DLinearMaxWidth(size_t *texels, const struct cudaChannelFormatDesc *format,
                                                 int device)
{
    TRY(api_check_device(device));
    TRY(api_read_format(&(struct texel_format){0}, format));
    RETURN_THROUGH(texels, MAX_LINEAR);
}
