/* Arrays, textures and surfaces, restated in the runtime API's structs. */
#include "api/arrays.h"
#include "api/driver/driver.h"
#include "runtime/view.h"

static const struct texel_format formats[] = {
    [CU_AD_FORMAT_UNSIGNED_INT8] = {CHANNEL_UNSIGNED, 1, 1},
    [CU_AD_FORMAT_UNSIGNED_INT16] = {CHANNEL_UNSIGNED, 2, 1},
    [CU_AD_FORMAT_UNSIGNED_INT32] = {CHANNEL_UNSIGNED, 4, 1},
    [CU_AD_FORMAT_SIGNED_INT8] = {CHANNEL_SIGNED, 1, 1},
    [CU_AD_FORMAT_SIGNED_INT16] = {CHANNEL_SIGNED, 2, 1},
    [CU_AD_FORMAT_SIGNED_INT32] = {CHANNEL_SIGNED, 4, 1},
    [CU_AD_FORMAT_HALF] = {CHANNEL_FLOAT, 2, 1},
    [CU_AD_FORMAT_FLOAT] = {CHANNEL_FLOAT, 4, 1},
};

static CUarray_format name_format(struct texel_format texel)
{
    CUarray_format format = CU_AD_FORMAT_UNSIGNED_INT8;
    while (formats[format].kind != texel.kind || formats[format].channel_bytes != texel.channel_bytes)
        format++;
    return format;
}

static enum status translate_format(struct cudaChannelFormatDesc *channels, CUarray_format format,
                                    unsigned count)
{
    REQUIRE((size_t)format < COUNT_OF(formats) && formats[format].channels, InvalidValue);
    REQUIRE(count == 1 || count == 2 || count == 4, InvalidValue);
    struct texel_format texel = formats[format];
    texel.channels = (int)count;
    *channels = api_spell_format(texel);
    return STATUS_OK;
}

enum status arrays_create(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *about)
{
    struct cudaChannelFormatDesc channels;
    REQUIRE(about, InvalidValue);
    TRY(translate_format(&channels, about->Format, about->NumChannels));
    return api_Malloc3DArray((cudaArray_t *)array, &channels,
                             (struct cudaExtent){about->Width, about->Height, about->Depth}, about->Flags);
}

enum status arrays_create_flat(CUarray *array, const CUDA_ARRAY_DESCRIPTOR *about)
{
    REQUIRE(about, InvalidValue);
    return arrays_create(array, &(CUDA_ARRAY3D_DESCRIPTOR){about->Width, about->Height, 0, about->Format,
                                                           about->NumChannels, CUDA_ARRAY3D_SURFACE_LDST});
}

enum status arrays_create_mipmap(CUmipmappedArray *mipmap, const CUDA_ARRAY3D_DESCRIPTOR *about,
                                 unsigned levels)
{
    struct cudaChannelFormatDesc channels;
    REQUIRE(about, InvalidValue);
    TRY(translate_format(&channels, about->Format, about->NumChannels));
    return api_MallocMipmappedArray((cudaMipmappedArray_t *)mipmap, &channels,
                                    (struct cudaExtent){about->Width, about->Height, about->Depth}, levels,
                                    about->Flags);
}

enum status arrays_describe(CUDA_ARRAY3D_DESCRIPTOR *about, CUarray array)
{
    REQUIRE(array_exists(array), InvalidResourceHandle);
    const struct array_shape *shape = &((struct array *)array)->shape;
    RETURN_THROUGH(
        about, ((CUDA_ARRAY3D_DESCRIPTOR){shape->size[0], shape->size[1], shape->size[2],
                                          name_format(shape->format), shape->format.channels, shape->flags}));
}

enum status arrays_describe_flat(CUDA_ARRAY_DESCRIPTOR *about, CUarray array)
{
    CUDA_ARRAY3D_DESCRIPTOR all;
    TRY(arrays_describe(&all, array));
    REQUIRE(all.Depth == 0, InvalidValue);
    RETURN_THROUGH(about, ((CUDA_ARRAY_DESCRIPTOR){all.Width, all.Height, all.Format, all.NumChannels}));
}

static enum status translate_resource(struct cudaResourceDesc *to, const CUDA_RESOURCE_DESC *from)
{
    REQUIRE(from && from->flags == 0, InvalidValue);
    *to = (struct cudaResourceDesc){.resType = (enum cudaResourceType)from->resType};
    switch (from->resType) {
    case CU_RESOURCE_TYPE_ARRAY:
        to->res.array.array = (cudaArray_t)from->res.array.hArray;
        return to->res.array.array ? STATUS_OK : STATUS_InvalidValue;
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
        to->res.mipmap.mipmap = (cudaMipmappedArray_t)from->res.mipmap.hMipmappedArray;
        return to->res.mipmap.mipmap ? STATUS_OK : STATUS_InvalidValue;
    case CU_RESOURCE_TYPE_LINEAR:
        to->res.linear.devPtr = (void *)from->res.linear.devPtr;
        to->res.linear.sizeInBytes = from->res.linear.sizeInBytes;
        return translate_format(&to->res.linear.desc, from->res.linear.format, from->res.linear.numChannels);
    case CU_RESOURCE_TYPE_PITCH2D:
        to->res.pitch2D.devPtr = (void *)from->res.pitch2D.devPtr;
        to->res.pitch2D.width = from->res.pitch2D.width;
        to->res.pitch2D.height = from->res.pitch2D.height;
        to->res.pitch2D.pitchInBytes = from->res.pitch2D.pitchInBytes;
        return translate_format(&to->res.pitch2D.desc, from->res.pitch2D.format,
                                from->res.pitch2D.numChannels);
    }
    return STATUS_InvalidValue;
}

static enum status find_channels(struct cudaChannelFormatDesc *channels,
                                 const struct cudaResourceDesc *resource)
{
    if (resource->resType == cudaResourceTypeArray)
        return api_GetChannelDesc(channels, resource->res.array.array);
    if (resource->resType == cudaResourceTypeMipmappedArray) {
        cudaArray_t first;
        TRY(api_GetMipmappedArrayLevel(&first, resource->res.mipmap.mipmap, 0));
        return api_GetChannelDesc(channels, first);
    }
    RETURN_THROUGH(channels, resource->resType == cudaResourceTypeLinear ? resource->res.linear.desc
                                                                         : resource->res.pitch2D.desc);
}

/* Here small integers become floats unless a flag says otherwise, and only floats are filtered. */
enum status textures_create(CUtexObject *texture, const CUDA_RESOURCE_DESC *resource,
                            const CUDA_TEXTURE_DESC *how)
{
    struct cudaResourceDesc shown;
    struct cudaChannelFormatDesc channels;
    REQUIRE(how, InvalidValue);
    TRY(translate_resource(&shown, resource));
    TRY(find_channels(&channels, &shown));
    bool scales = !(how->flags & CU_TRSF_READ_AS_INTEGER) && channels.f != cudaChannelFormatKindFloat &&
                  channels.x < 32;
    bool gives_floats = scales || channels.f == cudaChannelFormatKindFloat;
    struct cudaTextureDesc sampling = {
        .filterMode = gives_floats ? (enum cudaTextureFilterMode)how->filterMode : cudaFilterModePoint,
        .readMode = scales ? cudaReadModeNormalizedFloat : cudaReadModeElementType,
        .sRGB = (how->flags & CU_TRSF_SRGB) != 0,
        .normalizedCoords = (how->flags & CU_TRSF_NORMALIZED_COORDINATES) != 0,
        .maxAnisotropy = how->maxAnisotropy,
        .mipmapFilterMode = (enum cudaTextureFilterMode)how->mipmapFilterMode,
        .mipmapLevelBias = how->mipmapLevelBias,
        .minMipmapLevelClamp = how->minMipmapLevelClamp,
        .maxMipmapLevelClamp = how->maxMipmapLevelClamp,
        .disableTrilinearOptimization = (how->flags & CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION) != 0,
        .seamlessCubemap = (how->flags & CU_TRSF_SEAMLESS_CUBEMAP) != 0,
    };
    memcpy(sampling.addressMode, how->addressMode, sizeof sampling.addressMode);
    memcpy(sampling.borderColor, how->borderColor, sizeof sampling.borderColor);
    return api_CreateTextureObject(texture, &shown, &sampling, NULL);
}

enum status surfaces_create(CUsurfObject *surface, const CUDA_RESOURCE_DESC *resource)
{
    struct cudaResourceDesc shown;
    TRY(translate_resource(&shown, resource));
    return api_CreateSurfaceObject(surface, &shown);
}

enum status textures_resource(CUDA_RESOURCE_DESC *resource, unsigned long long object, bool is_surface)
{
    struct view view;
    TRY(view_describe(&view, object, is_surface));
    const struct cudaResourceDesc *from = &view.resource;
    CUDA_RESOURCE_DESC to = {.resType = (CUresourcetype)from->resType};
    CUarray_format format = name_format(view.format);
    if (to.resType == CU_RESOURCE_TYPE_LINEAR)
        to.res.linear = (__typeof__(to.res.linear)){(uintptr_t)from->res.linear.devPtr, format,
                                                    view.format.channels, from->res.linear.sizeInBytes};
    else if (to.resType == CU_RESOURCE_TYPE_PITCH2D)
        to.res.pitch2D = (__typeof__(to.res.pitch2D)){(uintptr_t)from->res.pitch2D.devPtr,
                                                      format,
                                                      view.format.channels,
                                                      from->res.pitch2D.width,
                                                      from->res.pitch2D.height,
                                                      from->res.pitch2D.pitchInBytes};
    else /* or a mipmap, whose handle has the same place */
        to.res.array.hArray = (CUarray)from->res.array.array;
    RETURN_THROUGH(resource, to);
}

enum status textures_sampling(CUDA_TEXTURE_DESC *how, CUtexObject texture)
{
    struct view view;
    REQUIRE(how, InvalidValue);
    TRY(view_describe(&view, texture, false));
    const struct cudaTextureDesc *from = &view.sampling;
    bool gives_integers = from->readMode == cudaReadModeElementType && view.format.kind != CHANNEL_FLOAT;
    *how = (CUDA_TEXTURE_DESC){
        .filterMode = (CUfilter_mode)from->filterMode,
        .flags = (gives_integers ? CU_TRSF_READ_AS_INTEGER : 0) | (from->sRGB ? CU_TRSF_SRGB : 0) |
                 (from->normalizedCoords ? CU_TRSF_NORMALIZED_COORDINATES : 0) |
                 (from->disableTrilinearOptimization ? CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION : 0) |
                 (from->seamlessCubemap ? CU_TRSF_SEAMLESS_CUBEMAP : 0),
        .maxAnisotropy = from->maxAnisotropy,
        .mipmapFilterMode = (CUfilter_mode)from->mipmapFilterMode,
        .mipmapLevelBias = from->mipmapLevelBias,
        .minMipmapLevelClamp = from->minMipmapLevelClamp,
        .maxMipmapLevelClamp = from->maxMipmapLevelClamp,
    };
    memcpy(how->addressMode, from->addressMode, sizeof how->addressMode);
    memcpy(how->borderColor, from->borderColor, sizeof how->borderColor);
    return STATUS_OK;
}

enum status textures_longest(size_t *texels, CUarray_format format, unsigned channels, CUdevice device)
{
    struct cudaChannelFormatDesc bits;
    TRY(translate_format(&bits, format, channels));
    return api_DeviceGetTexture1DLinearMaxWidth(texels, &bits, device);
}
