/* The calls on memory that the runtime API lacks. */
#include "api/driver/driver.h"

#include "runtime/ipc.h"
#include "runtime/pool.h"

enum status pointers_allocate_rows(CUdeviceptr *address, size_t *pitch, size_t width, size_t height,
                                   unsigned element_bytes)
{
    REQUIRE(width && height && (element_bytes == 4 || element_bytes == 8 || element_bytes == 16),
            InvalidValue);
    return api_MallocPitch((void **)address, pitch, width, height);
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

/* An attribute's value, and the bytes that it takes in the program: none if there is no such attribute. */
struct answer {
    uint64_t value;
    size_t bytes;
};

#define NARROW(value) ((struct answer){(uint32_t)(value), sizeof(uint32_t)})
#define WIDE(value) ((struct answer){(uint64_t)(value), sizeof(uint64_t)})

static enum rights rights_to(const struct allocation *known)
{
    if (known->backing)
        return allocation_rights(known, device_current());
    return allocation_is_reachable(known) ? RIGHTS_ALL : RIGHTS_NONE;
}

static bool has_file(const struct allocation *known)
{
    struct physical physical;
    if (known->backing)
        return backing_describe(&physical, known->backing) == STATUS_OK && physical.is_exportable;
    return known->pool && pool_token(known->pool);
}

/* `known` is all zeros for memory that the device does not know. */
static struct answer answer_for(const struct allocation *known, CUpointer_attribute attribute,
                                CUdeviceptr address)
{
    bool is_known = known->bytes > 0, is_managed = allocation_is_managed(known);
    bool is_hosts = known->kind == MEMORY_PINNED || known->kind == MEMORY_REGISTERED;
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
        return WIDE(is_known && !known->pool && !known->backing ? contexts_handle(known->context) : NULL);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        return NARROW(!is_known ? 0 : is_hosts ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: return WIDE(is_known ? address : 0);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER: return WIDE(!is_known || is_hosts || is_managed ? address : 0);
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS: return NARROW(known->makes_copies_wait || is_managed);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
    case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID: return WIDE((uint64_t)known->kind << 32 | known->number);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: return NARROW(is_managed);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        return NARROW(is_known ? context_device(known->context) : CU_DEVICE_INVALID);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR: return WIDE(known->start);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE: return WIDE(known->bytes);
    case CU_POINTER_ATTRIBUTE_MAPPED: return NARROW(is_known);
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS: return NARROW(is_known ? rights_to(known) : RIGHTS_NONE);
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: return WIDE(known->pool);
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES: return WIDE(has_file(known));
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE: return NARROW(ipc_can_export(known));
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE: return NARROW(false);
    default: return (struct answer){0};
    }
}

static enum status store(void *value, struct answer answer)
{
    REQUIRE(answer.bytes, InvalidValue);
    if (answer.bytes == sizeof(uint32_t))
        RETURN_THROUGH((uint32_t *)value, answer.value);
    RETURN_THROUGH((uint64_t *)value, answer.value);
}

enum status pointers_attribute(void *value, CUpointer_attribute attribute, CUdeviceptr address)
{
    struct allocation known;
    REQUIRE(memory_find((void *)address, &known), InvalidValue);
    struct answer answer = answer_for(&known, attribute, address);
    REQUIRE(attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER || answer.value, InvalidValue);
    return store(value, answer);
}

/* Unlike the call for one, it takes any address. */
enum status pointers_attributes(unsigned count, const CUpointer_attribute *attributes, void **values,
                                CUdeviceptr address)
{
    REQUIRE(count > 0 && attributes && values, InvalidValue);
    struct allocation known = {0};
    memory_find((void *)address, &known);
    for (unsigned i = 0; i < count; i++)
        TRY(store(values[i], answer_for(&known, attributes[i], address)));
    return STATUS_OK;
}

enum status pointers_set_attribute(const void *value, CUpointer_attribute attribute, CUdeviceptr address)
{
    REQUIRE(value && attribute == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, InvalidValue);
    return memory_make_copies_wait((void *)address, *(const unsigned *)value);
}
