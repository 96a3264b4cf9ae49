/* The queries and fills that the runtime API has no twin of. */
#include "api/driver/driver.h"

#include "runtime/memory.h"
#include "runtime/transfer.h"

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

enum status pointers_fill(CUdeviceptr to, uint32_t value, size_t size, size_t count, const CUstream *stream)
{
    REQUIRE(to % size == 0 && count <= SIZE_MAX / size, InvalidValue);
    struct transfer fill = transfer_of_bytes((void *)to, NULL, size * count);
    bool is_one_byte = value == (uint8_t)value * (size == 2 ? 0x0101U : 0x01010101U);
    transfer_set_pattern(&fill, value, is_one_byte ? 1 : size);
    struct stream *found;
    TRY(api_find_stream(&found, stream ? *stream : NULL));
    return transfer_submit(fill, TRANSFER_FILL | TRANSFER_TO_DEVICE | (stream ? TRANSFER_ASYNCHRONOUS : 0),
                           found);
}
