/* What CNRT tells of the device and its memory. */
#include "api/cnrt.h"
#include "common/bang.h"
#include "runtime/memory.h"
#include "runtime/module.h"

enum status mlu_get_properties(cnrtDeviceProp_t *properties, int device)
{
    REQUIRE(properties, InvalidValue);
    TRY(api_check_device(device));
    ON_DEVICE(device);
    const struct hardware *about = device_hardware();
    int card = (int)modules_architecture(IMAGE_BANG);
    card = card ? card : BANG_DEFAULT_ARCHITECTURE;
    *properties = (cnrtDeviceProp_t){
        .totalGlobalMemSize = about->memory_bytes,
#define ATTRIBUTE(name, number, field, value) .field = (value),
#include <neuware/tables/cnrt_attributes.def>
#undef ATTRIBUTE
    };
    memcpy(properties->name, about->name, sizeof properties->name);
    return STATUS_OK;
}

enum status mlu_get_attribute(int *value, cnrtDeviceAttr_t attribute, int device)
{
    cnrtDeviceProp_t properties;
    TRY(mlu_get_properties(&properties, device));
    switch (attribute) {
#define ATTRIBUTE(name, number, field, unused) \
    case cnrtAttr##name: RETURN_THROUGH(value, properties.field);
#include <neuware/tables/cnrt_attributes.def>
#undef ATTRIBUTE
    }
    return STATUS_InvalidValue;
}

enum status mlu_describe_pointer(cnrtPointerAttributes_t *attributes, const void *pointer)
{
    REQUIRE(attributes, InvalidValue);
    *attributes = (cnrtPointerAttributes_t){.type = cnrtMemTypeUnregistered};
    struct allocation found;
    if (!memory_find(pointer, &found))
        return STATUS_OK;
    if (found.kind == MEMORY_PINNED)
        *attributes = (cnrtPointerAttributes_t){cnrtMemTypeHost, .hostPointer = (void *)pointer};
    else
        *attributes = (cnrtPointerAttributes_t){cnrtMemTypeDevice, .devicePointer = (void *)pointer,
                                                .deviceBasePointer = found.start};
    attributes->size = found.bytes;
    return STATUS_OK;
}
