/* NVML's queries. Where a program would run on a card, NVIDIA's library answers them. */
#ifndef HEDDLE_NVML_H
#define HEDDLE_NVML_H

#define NVML_DEVICE_NAME_BUFFER_SIZE 64
#define NVML_DEVICE_NAME_V2_BUFFER_SIZE 96
#define NVML_DEVICE_UUID_BUFFER_SIZE 80
#define NVML_DEVICE_UUID_V2_BUFFER_SIZE 96
#define NVML_DEVICE_PCI_BUS_ID_BUFFER_SIZE 32
#define NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE 80
#define NVML_SYSTEM_NVML_VERSION_BUFFER_SIZE 80

typedef enum {
    NVML_SUCCESS = 0,
    NVML_ERROR_UNINITIALIZED = 1,
    NVML_ERROR_INVALID_ARGUMENT = 2,
    NVML_ERROR_NOT_SUPPORTED = 3,
    NVML_ERROR_NO_PERMISSION = 4,
    NVML_ERROR_NOT_FOUND = 6,
    NVML_ERROR_INSUFFICIENT_SIZE = 7,
    NVML_ERROR_DRIVER_NOT_LOADED = 9,
    NVML_ERROR_FUNCTION_NOT_FOUND = 13,
    NVML_ERROR_UNKNOWN = 999
} nvmlReturn_t;

typedef enum { NVML_CLOCK_GRAPHICS, NVML_CLOCK_SM, NVML_CLOCK_MEM, NVML_CLOCK_VIDEO } nvmlClockType_t;
typedef enum { NVML_FEATURE_DISABLED, NVML_FEATURE_ENABLED } nvmlEnableState_t;
typedef enum { NVML_TEMPERATURE_GPU } nvmlTemperatureSensors_t;

typedef enum {
    NVML_COMPUTEMODE_DEFAULT,
    NVML_COMPUTEMODE_EXCLUSIVE_THREAD,
    NVML_COMPUTEMODE_PROHIBITED,
    NVML_COMPUTEMODE_EXCLUSIVE_PROCESS
} nvmlComputeMode_t;

typedef struct nvmlDevice_st *nvmlDevice_t;

typedef struct {
    unsigned long long total, free, used;
} nvmlMemory_t;

typedef struct {
    unsigned version;
    unsigned long long total, reserved, free, used;
} nvmlMemory_v2_t;

typedef struct {
    char busIdLegacy[16];
    unsigned domain, bus, device, pciDeviceId, pciSubSystemId;
    char busId[NVML_DEVICE_PCI_BUS_ID_BUFFER_SIZE];
} nvmlPciInfo_t;

typedef struct {
    unsigned gpu, memory;
} nvmlUtilization_t;

#define nvmlMemory_v2 (unsigned)(sizeof(nvmlMemory_v2_t) | 2 << 24)
#define nvmlDeviceGetHandleByPciBusId nvmlDeviceGetHandleByPciBusId_v2
#define nvmlDeviceGetPciInfo nvmlDeviceGetPciInfo_v3
#define HEDDLE_NVML_WITH_DEVICE(...) (nvmlDevice_t device, __VA_ARGS__)

#ifdef __cplusplus
extern "C" {
#endif

const char *nvmlErrorString(nvmlReturn_t result) __asm__("cudaManagement_ErrorString");

#pragma push_macro("EARLY")
#pragma push_macro("PLAIN")
#pragma push_macro("QUERY")
#undef EARLY
#undef PLAIN
#undef QUERY
#define EARLY(name, parameters, ...) nvmlReturn_t nvml##name parameters __asm__("cudaManagement_" #name);
#define PLAIN EARLY
#define QUERY(name, parameters, ...) EARLY(DeviceGet##name, HEDDLE_NVML_WITH_DEVICE parameters, )
#include "tables/nvml_calls.def"
#pragma pop_macro("EARLY")
#pragma pop_macro("PLAIN")
#pragma pop_macro("QUERY")

#ifdef __cplusplus
}
#endif

#endif
