/* Copies and fills, of ranges, planes, volumes and symbols. Each becomes one struct transfer. */
#include "api/arrays.h"
#include "runtime/graph/capture.h"
#include "runtime/graph/dispatch.h"
#include "runtime/graph/work.h"
#include "runtime/memory.h"
#include "runtime/module.h"

enum { SYNCHRONOUS = 0, ASYNCHRONOUS = TRANSFER_ASYNCHRONOUS };

static enum status submit(struct transfer transfer, unsigned flags, cudaStream_t stream)
{
    if (caller.draft)
        return work_describe_transfer(caller.draft, transfer, flags);
    struct stream *found;
    TRY(api_find_stream(&found, stream));
    return dispatch_transfer(transfer, flags, found);
}

static enum status copy(struct transfer transfer, enum cudaMemcpyKind kind, unsigned flags,
                        cudaStream_t stream)
{
    static const unsigned directions[cudaMemcpyDefault + 1] = {
        [cudaMemcpyHostToHost] = TRANSFER_TO_HOST | TRANSFER_FROM_HOST,
        [cudaMemcpyHostToDevice] = TRANSFER_TO_DEVICE | TRANSFER_FROM_HOST,
        [cudaMemcpyDeviceToHost] = TRANSFER_TO_HOST | TRANSFER_FROM_DEVICE,
        [cudaMemcpyDeviceToDevice] = TRANSFER_TO_DEVICE | TRANSFER_FROM_DEVICE,
    };
    if ((unsigned)kind >= COUNT_OF(directions))
        return transfer.width == 0 ? STATUS_OK : STATUS_InvalidMemcpyDirection;
    return submit(transfer, flags | directions[kind], stream);
}

enum status api_Memcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind)
{
    return copy(transfer_of_bytes(to, from, bytes), kind, SYNCHRONOUS, NULL);
}

enum status api_MemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    return copy(transfer_of_bytes(to, from, bytes), kind, ASYNCHRONOUS, stream);
}

/* Each attribute serves the copies from its index to the next one's. */
enum status api_MemcpyBatchAsync(void *const *to, const void *const *from, const size_t *bytes, size_t count,
                                 struct cudaMemcpyAttributes *attributes, size_t *firsts,
                                 size_t attribute_count, cudaStream_t stream)
{
    REQUIRE(to && from && bytes && attributes && firsts && attribute_count > 0 && firsts[0] == 0,
            InvalidValue);
    struct stream *found;
    TRY(api_find_stream(&found, stream));
    REQUIRE(found->kind != QUEUE_LEGACY, InvalidValue);
    bool must_read_now = false;
    for (size_t i = 0; i < attribute_count; i++) {
        enum cudaMemcpySrcAccessOrder order = attributes[i].srcAccessOrder;
        REQUIRE(order >= cudaMemcpySrcAccessOrderStream && order <= cudaMemcpySrcAccessOrderAny &&
                    firsts[i] < count && (i == 0 || firsts[i] > firsts[i - 1]),
                InvalidValue);
        must_read_now |= order == cudaMemcpySrcAccessOrderDuringApiCall;
    }
    for (size_t i = 0, next = 0; i < count; i++) {
        next += next < attribute_count && firsts[next] == i;
        /* A pageable source is read at once, so the stream must have got this far. */
        if (attributes[next - 1].srcAccessOrder == cudaMemcpySrcAccessOrderStream &&
            !memory_find(from[i], &(struct allocation){0}))
            TRY(dispatch_stream_wait(found, BLOCK));
        TRY(api_MemcpyAsync(to[i], from[i], bytes[i], cudaMemcpyDefault, stream));
    }
    return must_read_now ? dispatch_stream_wait(found, BLOCK) : STATUS_OK;
}

enum status api_MemcpyPeerAsync(void *to, int to_device, const void *from, int from_device, size_t bytes,
                                cudaStream_t stream)
{
    TRY(api_check_device(to_device));
    TRY(api_check_device(from_device));
    struct stream *found;
    TRY(api_find_stream(&found, stream));
    if (capture_concerns(found)) /* CUDA captures a copy between devices only under its plain name */
        return capture_refuse(found);
    return api_MemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
}

enum status api_MemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t bytes)
{
    TRY(api_check_device(to_device));
    TRY(api_check_device(from_device));
    return api_Memcpy(to, from, bytes, cudaMemcpyDeviceToDevice);
}

static enum status copy_plane(struct box to, struct box from, size_t width, size_t height,
                              enum cudaMemcpyKind kind, unsigned flags, cudaStream_t stream)
{
    if (height > 0 && (width > to.row_pitch || width > from.row_pitch))
        return height == 1 ? STATUS_InvalidValue : STATUS_InvalidPitchValue;
    return copy((struct transfer){to, from, width, height, .depth = 1}, kind, flags, stream);
}

enum status api_Memcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                         size_t height, enum cudaMemcpyKind kind)
{
    return copy_plane((struct box){to, to_pitch, 0}, (struct box){(char *)from, from_pitch, 0}, width, height,
                      kind, SYNCHRONOUS, NULL);
}

enum status api_Memcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                              size_t height, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return copy_plane((struct box){to, to_pitch, 0}, (struct box){(char *)from, from_pitch, 0}, width, height,
                      kind, ASYNCHRONOUS, stream);
}

static enum status find_box(struct box *box, struct cudaPitchedPtr volume, struct cudaPos corner,
                            struct cudaExtent extent)
{
    *box = (struct box){.row_pitch = volume.pitch};
    if (extent.width == 0 || extent.height == 0 || extent.depth == 0)
        return STATUS_OK;
    bool is_plane = extent.depth == 1 && corner.z == 0;
    REQUIRE(volume.ptr && !__builtin_mul_overflow(volume.pitch, volume.ysize, &box->slice_pitch),
            InvalidValue);
    if (extent.height > 1 || !is_plane) {
        REQUIRE(extent.width <= volume.pitch, InvalidPitchValue);
        REQUIRE(corner.x <= volume.pitch - extent.width, InvalidValue);
    }
    REQUIRE(is_plane || (extent.height <= volume.ysize && corner.y <= volume.ysize - extent.height),
            InvalidValue);
    box->start = (char *)volume.ptr + corner.z * box->slice_pitch + corner.y * box->row_pitch + corner.x;
    return STATUS_OK;
}

static enum status copy_volume(const struct cudaMemcpy3DParms *what, unsigned flags, cudaStream_t stream)
{
    REQUIRE(what, InvalidValue);
    struct cudaMemcpy3DParms plain = *what;
    TRY(api_replace_arrays(&plain, true));
    what = &plain;
    struct cudaExtent extent = what->extent;
    struct transfer transfer = {.width = extent.width, .height = extent.height, .depth = extent.depth};
    TRY(find_box(&transfer.to, what->dstPtr, what->dstPos, extent));
    TRY(find_box(&transfer.from, what->srcPtr, what->srcPos, extent));
    return copy(transfer, what->kind, flags, stream);
}

enum status api_Memcpy3D(const struct cudaMemcpy3DParms *copy)
{
    return copy_volume(copy, SYNCHRONOUS, NULL);
}

enum status api_Memcpy3DAsync(const struct cudaMemcpy3DParms *copy, cudaStream_t stream)
{
    return copy_volume(copy, ASYNCHRONOUS, stream);
}

static enum status copy_peer_volume(const struct cudaMemcpy3DPeerParms *copy, unsigned flags,
                                    cudaStream_t stream)
{
    REQUIRE(copy, InvalidValue);
    TRY(api_check_device(copy->srcDevice));
    TRY(api_check_device(copy->dstDevice));
    struct cudaMemcpy3DParms local = {copy->srcArray, copy->srcPos, copy->srcPtr, copy->dstArray,
                                      copy->dstPos,   copy->dstPtr, copy->extent, cudaMemcpyDeviceToDevice};
    return copy_volume(&local, flags, stream);
}

enum status api_Memcpy3DPeerAsync(const struct cudaMemcpy3DPeerParms *copy, cudaStream_t stream)
{
    return copy_peer_volume(copy, ASYNCHRONOUS, stream);
}

enum status api_Memcpy3DPeer(const struct cudaMemcpy3DPeerParms *copy)
{
    return copy_peer_volume(copy, SYNCHRONOUS, NULL);
}

static enum status fill(struct cudaPitchedPtr to, int value, struct cudaExtent extent, unsigned flags,
                        cudaStream_t stream)
{
    struct transfer transfer = {
        .width = extent.width, .height = extent.height, .depth = extent.depth, .value = value};
    REQUIRE(find_box(&transfer.to, to, (struct cudaPos){0}, extent) == STATUS_OK, InvalidValue);
    return submit(transfer, flags | TRANSFER_FILL | TRANSFER_TO_DEVICE, stream);
}

enum status api_Memset3D(struct cudaPitchedPtr to, int value, struct cudaExtent extent)
{
    return fill(to, value, extent, SYNCHRONOUS, NULL);
}

enum status api_Memset3DAsync(struct cudaPitchedPtr to, int value, struct cudaExtent extent,
                              cudaStream_t stream)
{
    return fill(to, value, extent, ASYNCHRONOUS, stream);
}

enum status api_Memset2D(void *to, size_t pitch, int value, size_t width, size_t height)
{
    return api_Memset3D((struct cudaPitchedPtr){to, pitch, width, height}, value,
                        (struct cudaExtent){width, height, 1});
}

enum status api_Memset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream)
{
    return api_Memset3DAsync((struct cudaPitchedPtr){to, pitch, width, height}, value,
                             (struct cudaExtent){width, height, 1}, stream);
}

enum status api_Memset(void *to, int value, size_t bytes)
{
    return api_Memset2D(to, bytes, value, bytes, 1);
}

enum status api_MemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream)
{
    return api_Memset2DAsync(to, bytes, value, bytes, 1, stream);
}

/* `usual` is the direction that names the host as the other end. */
static enum status find_in_symbol(void **address, const void *symbol, size_t bytes, size_t offset,
                                  enum cudaMemcpyKind kind, enum cudaMemcpyKind usual)
{
    size_t size;
    *address = NULL;
    if (bytes == 0)
        return STATUS_OK;
    TRY(module_find_variable(address, &size, symbol));
    REQUIRE(offset <= size && bytes <= size - offset, InvalidValue);
    REQUIRE(kind == usual || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
            InvalidMemcpyDirection);
    *address = (char *)*address + offset;
    return STATUS_OK;
}

enum status api_MemcpyToSymbol(const void *symbol, const void *from, size_t bytes, size_t offset,
                               enum cudaMemcpyKind kind)
{
    void *to;
    TRY(find_in_symbol(&to, symbol, bytes, offset, kind, cudaMemcpyHostToDevice));
    return api_Memcpy(to, from, bytes, kind);
}

enum status api_MemcpyToSymbolAsync(const void *symbol, const void *from, size_t bytes, size_t offset,
                                    enum cudaMemcpyKind kind, cudaStream_t stream)
{
    void *to;
    TRY(find_in_symbol(&to, symbol, bytes, offset, kind, cudaMemcpyHostToDevice));
    return api_MemcpyAsync(to, from, bytes, kind, stream);
}

enum status api_MemcpyFromSymbol(void *to, const void *symbol, size_t bytes, size_t offset,
                                 enum cudaMemcpyKind kind)
{
    void *from;
    TRY(find_in_symbol(&from, symbol, bytes, offset, kind, cudaMemcpyDeviceToHost));
    return api_Memcpy(to, from, bytes, kind);
}

enum status api_MemcpyFromSymbolAsync(void *to, const void *symbol, size_t bytes, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream)
{
    void *from;
    TRY(find_in_symbol(&from, symbol, bytes, offset, kind, cudaMemcpyDeviceToHost));
    return api_MemcpyAsync(to, from, bytes, kind, stream);
}

enum status api_GetSymbolAddress(void **pointer, const void *symbol)
{
    REQUIRE(pointer, InvalidValue);
    return module_find_variable(pointer, &(size_t){0}, symbol);
}

enum status api_GetSymbolSize(size_t *bytes, const void *symbol)
{
    REQUIRE(bytes, InvalidValue);
    return module_find_variable(&(void *){0}, bytes, symbol);
}
