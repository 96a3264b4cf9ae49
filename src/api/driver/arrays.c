/* Arrays, textures, surfaces and copies of several dimensions, restated in the runtime API's structs. */
#include "api/arrays.h"
#include "api/driver/driver.h"
#include "runtime/memory.h"

static enum status translate_format(struct cudaChannelFormatDesc *channels, CUarray_format format,
                                    unsigned count)
{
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

static enum status translate_resource(struct cudaResourceDesc *to, const CUDA_RESOURCE_DESC *from)
{
    REQUIRE(from && from->flags == 0, InvalidValue);
    *to = (struct cudaResourceDesc){.resType = (enum cudaResourceType)from->resType};
    switch (from->resType) {
    case CU_RESOURCE_TYPE_ARRAY:
        to->res.array.array = (cudaArray_t)from->res.array.hArray;
        return to->res.array.array ? STATUS_OK : STATUS_InvalidValue;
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

static enum status translate_end(cudaArray_t *array, struct cudaPitchedPtr *memory, size_t x,
                                 CUmemorytype type, const void *host, CUdeviceptr device)
{
    REQUIRE(type >= CU_MEMORYTYPE_HOST && type <= CU_MEMORYTYPE_UNIFIED, InvalidValue);
    if (type == CU_MEMORYTYPE_ARRAY)
        return array_exists(*array) ? STATUS_OK : *array ? STATUS_InvalidResourceHandle : STATUS_InvalidValue;
    REQUIRE(x <= memory->pitch && memory->xsize <= memory->pitch - x, InvalidValue);
    REQUIRE(type != CU_MEMORYTYPE_DEVICE || memory_find((void *)device, &(struct allocation){0}),
            InvalidValue);
    *array = NULL;
    memory->ptr = type == CU_MEMORYTYPE_HOST ? (void *)host : (void *)device;
    return STATUS_OK;
}

/* A pitch or a height of 0 is that of the copy. */
enum status arrays_copy(const CUDA_MEMCPY3D *copy, const CUstream *stream)
{
    REQUIRE(copy, InvalidValue);
    size_t width = copy->WidthInBytes, height = copy->Height;
    if (width == 0 || height == 0 || copy->Depth == 0)
        return STATUS_OK;
    struct cudaMemcpy3DParms c = {
        .srcArray = (cudaArray_t)copy->srcArray,
        .srcPos = {copy->srcXInBytes, copy->srcY, copy->srcZ},
        .srcPtr = {NULL, copy->srcPitch ? copy->srcPitch : copy->srcXInBytes + width, width,
                   copy->srcHeight ? copy->srcHeight : copy->srcY + height},
        .dstArray = (cudaArray_t)copy->dstArray,
        .dstPos = {copy->dstXInBytes, copy->dstY, copy->dstZ},
        .dstPtr = {NULL, copy->dstPitch ? copy->dstPitch : copy->dstXInBytes + width, width,
                   copy->dstHeight ? copy->dstHeight : copy->dstY + height},
        .extent = {width, height, copy->Depth},
        .kind = cudaMemcpyDefault,
    };
    TRY(translate_end(&c.srcArray, &c.srcPtr, c.srcPos.x, copy->srcMemoryType, copy->srcHost,
                      copy->srcDevice));
    TRY(translate_end(&c.dstArray, &c.dstPtr, c.dstPos.x, copy->dstMemoryType, copy->dstHost,
                      copy->dstDevice));
    TRY(api_replace_arrays(&c, false));
    return stream ? api_Memcpy3DAsync(&c, *stream) : api_Memcpy3D(&c);
}

enum status arrays_copy_flat(const CUDA_MEMCPY2D *copy, const CUstream *stream)
{
    REQUIRE(copy, InvalidValue);
#define SAME(field) .field = copy->field
#define END(end)                                                                                  \
    SAME(end##XInBytes), SAME(end##Y), SAME(end##MemoryType), SAME(end##Host), SAME(end##Device), \
        SAME(end##Array), SAME(end##Pitch)
    return arrays_copy(&(CUDA_MEMCPY3D){END(src), END(dst), SAME(WidthInBytes), SAME(Height), .Depth = 1},
                       stream);
}
