// NVML knows the runtime's device by its slot, and has no sensors.
// RUN: %nvcc %s -lnvidia-ml -o %t && %t
#include "Inputs/check.h"

#include <nvml.h>

int main()
{
    char slot[NVML_DEVICE_PCI_BUS_ID_BUFFER_SIZE], name[256];
    cudaDeviceProp properties;
    nvmlDevice_t device;
    unsigned value = 0;
    OK(cudaGetDeviceProperties(&properties, 0));
    OK(cudaDeviceGetPCIBusId(slot, sizeof slot, 0));
    EQUAL(nvmlInit(), NVML_SUCCESS);
    EQUAL(nvmlDeviceGetHandleByPciBusId(slot, &device), NVML_SUCCESS);
    EQUAL(nvmlDeviceGetName(device, name, sizeof name), NVML_SUCCESS);
    EQUAL(strcmp(name, properties.name), 0);
    EQUAL(nvmlDeviceGetClockInfo(device, NVML_CLOCK_MEM, &value), NVML_SUCCESS);
    EQUAL(value > 0, true);
    EQUAL(nvmlDeviceGetTemperature(device, NVML_TEMPERATURE_GPU, &value) == NVML_SUCCESS, !strstr(name, "Heddle"));
    EQUAL(nvmlShutdown(), NVML_SUCCESS);
    return finish();
}
