/* The calls on memory that the runtime API lacks. */
#include "api/driver/driver.h"

#include "runtime/graph/dispatch.h"
#include "runtime/memory.h"

enum status pointers_allocate_rows(CUdeviceptr *address, size_t *pitch, size_t width, size_t height,
                                   unsigned element_bytes)
{
    REQUIRE(width && height && (element_bytes == 4 || element_bytes == 8 || element_bytes == 16),
            InvalidValue);
    return api_MallocPitch((void **)address, pitch, width, height);
}

enum status pointers_copy_between(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                                  CUcontext from_context, size_t bytes)
{
    REQUIRE((!to_context || contexts_number(to_context) >= 0) &&
                (!from_context || contexts_number(from_context) >= 0),
            DeviceUninitialized);
    return api_Memcpy((void *)to, (void *)from, bytes, cudaMemcpyDeviceToDevice);
}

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
    struct allocation known;
    REQUIRE(memory_find((void *)address, &known), InvalidValue);
    TRY(api_PointerGetAttributes(&about, (void *)address));
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
        RETURN_THROUGH((CUcontext *)value, known.pool ? NULL : contexts_handle(known.context));
    case CU_POINTER_ATTRIBUTE_MAPPED: RETURN_THROUGH((unsigned *)value, true);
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
    REQUIRE((to % size == 0 || count == 0) && count <= SIZE_MAX / size, InvalidValue);
    struct transfer fill = transfer_of_bytes((void *)to, NULL, size * count);
    bool is_one_byte = value == (uint8_t)value * (size == 2 ? 0x0101U : 0x01010101U);
    transfer_set_pattern(&fill, value, is_one_byte ? 1 : size);
    struct stream *found;
    TRY(api_find_stream(&found, stream ? *stream : NULL));
    return dispatch_transfer(fill, TRANSFER_FILL | TRANSFER_TO_DEVICE | (stream ? TRANSFER_ASYNCHRONOUS : 0),
                             found);
}
