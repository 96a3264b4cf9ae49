/* The queries and fills that the runtime API has no twin of. */
#include "api/driver/driver.h"

#include "runtime/memory.h"

enum status pointers_range(CUdeviceptr *start, size_t *bytes, CUdeviceptr address)
{
    struct allocation found;
    REQUIRE(memory_find((void *)address, &found), SymbolNotFound);
    if (start)
        *start = (uintptr_t)found.start;
    if (bytes)
        *bytes = found.bytes;
    return STATUS_OK;
}

enum status pointers_attribute(void *value, CUpointer_attribute attribute, CUdeviceptr address)
{
    struct cudaPointerAttributes about;
    TRY(api_PointerGetAttributes(&about, (void *)address));
    REQUIRE(about.type != cudaMemoryTypeUnregistered, InvalidValue);
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        RETURN_THROUGH((unsigned *)value,
                       about.type == cudaMemoryTypeHost ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: RETURN_THROUGH((void **)value, about.devicePointer);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
        REQUIRE(about.hostPointer, InvalidValue);
        RETURN_THROUGH((void **)value, about.hostPointer);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        RETURN_THROUGH((unsigned *)value, about.type == cudaMemoryTypeManaged);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: RETURN_THROUGH((int *)value, about.device);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: return pointers_range(value, NULL, address);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE: return pointers_range(NULL, value, address);
    }
    return STATUS_InvalidValue;
}

static enum status fill_rows(char *to, size_t pitch, int byte, size_t width, size_t height,
                             const CUstream *stream)
{
    return stream ? api_Memset2DAsync(to, pitch, byte, width, height, *stream)
                  : api_Memset2D(to, pitch, byte, width, height);
}

/* All of it gets the lowest byte, and then each other byte that differs is a column of its own. */
enum status pointers_fill(CUdeviceptr to, uint32_t value, size_t size, size_t count, const CUstream *stream)
{
    REQUIRE(to % size == 0 && count <= SIZE_MAX / size, InvalidValue);
    TRY(fill_rows((char *)to, size * count, (uint8_t)value, size * count, 1, stream));
    for (size_t i = 1; i < size; i++)
        if ((uint8_t)(value >> 8 * i) != (uint8_t)value)
            TRY(fill_rows((char *)to + i, size, (uint8_t)(value >> 8 * i), 1, count, stream));
    return STATUS_OK;
}
