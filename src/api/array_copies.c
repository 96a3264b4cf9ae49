/* Copies to and from arrays, as copies between the addresses that arrays have. */
#include "api/arrays.h"

static bool fits(size_t start, size_t length, size_t limit)
{
    return start <= limit && length <= limit - start;
}

/* The corner's x and the extent's width count bytes. */
static enum status find_volume(struct cudaPitchedPtr *volume, cudaArray_const_t handle, struct cudaPos corner,
                               struct cudaExtent extent)
{
    REQUIRE(array_exists(handle), InvalidResourceHandle);
    const struct array *array = (const struct array *)handle;
    size_t row = array->box.row_pitch;
    REQUIRE(fits(corner.x, extent.width, row) && fits(corner.y, extent.height, array_side(array, 1)) &&
                fits(corner.z, extent.depth, array_side(array, 2)),
            InvalidValue);
    *volume = (struct cudaPitchedPtr){array->box.start, row, row, array_side(array, 1)};
    return STATUS_OK;
}

static enum status check_direction(enum cudaMemcpyKind kind, bool to_array, bool from_array)
{
    bool is_right = kind == cudaMemcpyDefault || kind == cudaMemcpyDeviceToDevice ||
                    (kind == cudaMemcpyHostToDevice && !from_array) ||
                    (kind == cudaMemcpyDeviceToHost && !to_array);
    return is_right ? STATUS_OK : STATUS_InvalidMemcpyDirection;
}

static size_t bytes_in_texel(cudaArray_const_t array)
{
    return array && array_exists(array) ? texel_bytes(((const struct array *)array)->shape.format) : 0;
}

static enum status replace_array(cudaArray_t *array, struct cudaPitchedPtr *volume, struct cudaPos *corner,
                                 struct cudaExtent extent)
{
    if (!*array)
        return STATUS_OK;
    REQUIRE(!volume->ptr, InvalidValue);
    TRY(find_volume(volume, *array, *corner, extent));
    size_t texel = texel_bytes(((const struct array *)*array)->shape.format);
    REQUIRE(corner->x % texel == 0 && extent.width % texel == 0, InvalidValue);
    *array = NULL;
    return STATUS_OK;
}

enum status api_replace_arrays(struct cudaMemcpy3DParms *copy, bool counts_texels)
{
    if (!copy->srcArray && !copy->dstArray)
        return STATUS_OK;
    TRY(check_direction(copy->kind, copy->dstArray, copy->srcArray));
    size_t to = bytes_in_texel(copy->dstArray), from = bytes_in_texel(copy->srcArray);
    REQUIRE(!to || !from || to == from, InvalidValue);
    size_t *in_texels[] = {&copy->extent.width, &copy->srcPos.x, &copy->dstPos.x};
    for (size_t i = 0; counts_texels && i < COUNT_OF(in_texels); i++)
        REQUIRE(!__builtin_mul_overflow(*in_texels[i], MAX(to, from), in_texels[i]), InvalidValue);
    TRY(replace_array(&copy->dstArray, &copy->dstPtr, &copy->dstPos, copy->extent));
    return replace_array(&copy->srcArray, &copy->srcPtr, &copy->srcPos, copy->extent);
}

/* One end of a copy in two dimensions: a place in an array, or else plain memory. */
struct end {
    bool is_array;
    const void *memory;
    size_t x, y, pitch;
};

struct copy_mode {
    enum cudaMemcpyKind kind;
    bool asynchronous;
    cudaStream_t stream;
};

#define IN_ARRAY(array, x, y) ((struct end){true, array, x, y, 0})
#define IN_MEMORY(memory, pitch) ((struct end){false, memory, 0, 0, pitch})
#define AT_ONCE(kind) ((struct copy_mode){kind, false, NULL})
#define IN_STREAM(kind, stream) ((struct copy_mode){kind, true, stream})

static enum status find_plane(struct box *box, struct end end, size_t width, size_t height)
{
    struct cudaPitchedPtr volume = {.ptr = (void *)end.memory, .pitch = end.pitch};
    if (end.is_array)
        TRY(find_volume(&volume, end.memory, (struct cudaPos){end.x, end.y, 0},
                        (struct cudaExtent){width, height, 1}));
    *box = (struct box){(char *)volume.ptr + end.y * volume.pitch + end.x,
                        height > 1 ? volume.pitch : MAX(width, volume.pitch), 0};
    return STATUS_OK;
}

static enum status copy_plane(struct end to, struct end from, size_t width, size_t height,
                              struct copy_mode how)
{
    TRY(check_direction(how.kind, to.is_array, from.is_array));
    if (width == 0 || height == 0)
        return STATUS_OK;
    struct box a, b;
    TRY(find_plane(&a, to, width, height));
    TRY(find_plane(&b, from, width, height));
    return how.asynchronous
               ? api_Memcpy2DAsync(a.start, a.row_pitch, b.start, b.row_pitch, width, height, how.kind,
                                   how.stream)
               : api_Memcpy2D(a.start, a.row_pitch, b.start, b.row_pitch, width, height, how.kind);
}

/* The length of its rows, or 0 for plain memory, which has none. */
static enum status measure_rows(size_t *row, struct end end)
{
    *row = 0;
    if (!end.is_array)
        return STATUS_OK;
    REQUIRE(array_exists(end.memory), InvalidResourceHandle);
    *row = ((const struct array *)end.memory)->box.row_pitch;
    REQUIRE(end.x < *row, InvalidValue);
    return STATUS_OK;
}

static void advance(struct end *end, size_t row, size_t bytes)
{
    end->x += bytes;
    if (end->is_array) {
        end->y += end->x / row;
        end->x %= row;
    }
}

/* These retired copies run on from the end of one row into the next, as far as they can. */
static enum status copy_range(struct end to, struct end from, size_t bytes, struct copy_mode how)
{
    size_t to_row, from_row;
    TRY(measure_rows(&to_row, to));
    TRY(measure_rows(&from_row, from));
    while (bytes > 0) {
        size_t width = MIN(bytes, MIN(to_row ? to_row - to.x : bytes, from_row ? from_row - from.x : bytes));
        bool is_whole = (!to_row || to_row == width) && (!from_row || from_row == width);
        size_t height = is_whole ? bytes / width : 1;
        to.pitch = from.pitch = width;
        TRY(copy_plane(to, from, width, height, how));
        advance(&to, to_row, width * height);
        advance(&from, from_row, width * height);
        bytes -= width * height;
    }
    return STATUS_OK;
}

enum status api_Memcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                size_t width, size_t height, enum cudaMemcpyKind kind)
{
    return copy_plane(IN_ARRAY(to, x, y), IN_MEMORY(from, pitch), width, height, AT_ONCE(kind));
}

enum status api_Memcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                     size_t width, size_t height, enum cudaMemcpyKind kind,
                                     cudaStream_t stream)
{
    return copy_plane(IN_ARRAY(to, x, y), IN_MEMORY(from, pitch), width, height, IN_STREAM(kind, stream));
}

enum status api_Memcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t from, size_t x, size_t y,
                                  size_t width, size_t height, enum cudaMemcpyKind kind)
{
    return copy_plane(IN_MEMORY(to, pitch), IN_ARRAY(from, x, y), width, height, AT_ONCE(kind));
}

enum status api_Memcpy2DFromArrayAsync(void *to, size_t pitch, cudaArray_const_t from, size_t x, size_t y,
                                       size_t width, size_t height, enum cudaMemcpyKind kind,
                                       cudaStream_t stream)
{
    return copy_plane(IN_MEMORY(to, pitch), IN_ARRAY(from, x, y), width, height, IN_STREAM(kind, stream));
}

enum status api_Memcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                                     size_t from_x, size_t from_y, size_t width, size_t height,
                                     enum cudaMemcpyKind kind)
{
    return copy_plane(IN_ARRAY(to, to_x, to_y), IN_ARRAY(from, from_x, from_y), width, height, AT_ONCE(kind));
}

enum status api_MemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t bytes,
                              enum cudaMemcpyKind kind)
{
    return copy_range(IN_ARRAY(to, x, y), IN_MEMORY(from, 0), bytes, AT_ONCE(kind));
}

enum status api_MemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from, size_t bytes,
                                   enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return copy_range(IN_ARRAY(to, x, y), IN_MEMORY(from, 0), bytes, IN_STREAM(kind, stream));
}

enum status api_MemcpyFromArray(void *to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                enum cudaMemcpyKind kind)
{
    return copy_range(IN_MEMORY(to, 0), IN_ARRAY(from, x, y), bytes, AT_ONCE(kind));
}

enum status api_MemcpyFromArrayAsync(void *to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                     enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return copy_range(IN_MEMORY(to, 0), IN_ARRAY(from, x, y), bytes, IN_STREAM(kind, stream));
}

enum status api_MemcpyArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                                   size_t from_x, size_t from_y, size_t bytes, enum cudaMemcpyKind kind)
{
    return copy_range(IN_ARRAY(to, to_x, to_y), IN_ARRAY(from, from_x, from_y), bytes, AT_ONCE(kind));
}
