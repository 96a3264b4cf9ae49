/* The copies and fills that the runtime API lacks, or describes otherwise. */
#include "api/arrays.h"
#include "api/driver/driver.h"
#include "runtime/graph/dispatch.h"
#include "runtime/memory.h"

static enum status check_contexts(CUcontext to, CUcontext from)
{
    REQUIRE((!to || contexts_number(to) >= 0) && (!from || contexts_number(from) >= 0), DeviceUninitialized);
    return STATUS_OK;
}

enum status copies_between(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context,
                           size_t bytes, const CUstream *stream)
{
    TRY(check_contexts(to_context, from_context));
    return stream ? api_MemcpyAsync((void *)to, (void *)from, bytes, cudaMemcpyDeviceToDevice, *stream)
                  : api_Memcpy((void *)to, (void *)from, bytes, cudaMemcpyDeviceToDevice);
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
enum status copies_translate(struct cudaMemcpy3DParms *same, const CUDA_MEMCPY3D *copy)
{
    REQUIRE(copy, InvalidValue);
    size_t width = copy->WidthInBytes, height = copy->Height;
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
    RETURN_THROUGH(same, c);
}

enum status copies_volume(const CUDA_MEMCPY3D *copy, const CUstream *stream)
{
    if (copy && (copy->WidthInBytes == 0 || copy->Height == 0 || copy->Depth == 0))
        return STATUS_OK;
    struct cudaMemcpy3DParms same;
    TRY(copies_translate(&same, copy));
    return stream ? api_Memcpy3DAsync(&same, *stream) : api_Memcpy3D(&same);
}

enum status copies_plane(const CUDA_MEMCPY2D *copy, const CUstream *stream)
{
    REQUIRE(copy, InvalidValue);
#define SAME(field) .field = copy->field
#define END(end)                                                                                  \
    SAME(end##XInBytes), SAME(end##Y), SAME(end##MemoryType), SAME(end##Host), SAME(end##Device), \
        SAME(end##Array), SAME(end##Pitch)
    return copies_volume(&(CUDA_MEMCPY3D){END(src), END(dst), SAME(WidthInBytes), SAME(Height), .Depth = 1},
                         stream);
}

enum status copies_volume_between(const CUDA_MEMCPY3D_PEER *copy, const CUstream *stream)
{
    CUDA_MEMCPY3D same; /* but that the places of the contexts are unused */
    REQUIRE(copy, InvalidValue);
    TRY(check_contexts(copy->dstContext, copy->srcContext));
    return copies_volume(memcpy(&same, copy, sizeof same), stream);
}

enum status copies_fill(CUdeviceptr to, size_t pitch, uint32_t value, size_t size, size_t width,
                        size_t height, const CUstream *stream)
{
    REQUIRE((to % size == 0 || width == 0) && width <= SIZE_MAX / size, InvalidValue);
    REQUIRE(height <= 1 || (pitch >= width * size && pitch % size == 0), InvalidValue);
    struct transfer fill = {
        .to = {(char *)to, pitch, 0}, .width = width * size, .height = height, .depth = 1};
    bool is_one_byte = value == (uint8_t)value * (size == 2 ? 0x0101U : 0x01010101U);
    transfer_set_pattern(&fill, value, is_one_byte ? 1 : size);
    struct stream *found;
    TRY(api_find_stream(&found, stream ? *stream : NULL));
    return dispatch_transfer(fill, TRANSFER_FILL | TRANSFER_TO_DEVICE | (stream ? TRANSFER_ASYNCHRONOUS : 0),
                             found);
}
