/* deviceQuery and musaInfo: a device's properties, one to a line, under the labels that scripts look for. */
#include "cli/cli.h"
#include "cli/device.h"
#include "cli/query/tools.h"

#include <stdio.h>
#include <stdlib.h>

G_GNUC_PRINTF(4, 5) static void print_line(int indent, int width, const char *label, const char *format, ...)
{
    printf("%*s%s:%*s", indent, "", label, MAX(width - (int)strlen(label), 1), "");
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
}

static const char *yes_or_no(int value)
{
    return value ? "Yes" : "No";
}

#define LINE(...) print_line(2, 47, __VA_ARGS__)

static void print_for_cuda(const struct device *device)
{
    const struct cudaDeviceProp *p = &device->properties;
    printf("\nDevice %d: \"%s\"\n", device->index, p->name);
    LINE("CUDA Driver Version / Runtime Version", "%s / %s", device->driver_version, device->runtime_version);
    LINE("CUDA Capability Major/Minor version number", "%s", device->capability);
    LINE("Total amount of global memory", "%zu MBytes (%zu bytes)", mebibytes(p->totalGlobalMem),
         p->totalGlobalMem);
    LINE("Multiprocessors", "%d", p->multiProcessorCount);
    LINE("GPU Max Clock rate", "%d MHz", p->clockRate / 1000);
    LINE("L2 Cache Size", "%d bytes", p->l2CacheSize);
    LINE("Total amount of constant memory", "%zu bytes", p->totalConstMem);
    LINE("Total amount of shared memory per block", "%zu bytes", p->sharedMemPerBlock);
    LINE("Total shared memory per multiprocessor", "%zu bytes", p->sharedMemPerMultiprocessor);
    LINE("Total number of registers available per block", "%d", p->regsPerBlock);
    LINE("Warp size", "%d", p->warpSize);
    LINE("Maximum number of threads per multiprocessor", "%d", p->maxThreadsPerMultiProcessor);
    LINE("Maximum number of threads per block", "%d", p->maxThreadsPerBlock);
    LINE("Max dimension size of a thread block (x,y,z)", "(%d, %d, %d)", p->maxThreadsDim[0],
         p->maxThreadsDim[1], p->maxThreadsDim[2]);
    LINE("Max dimension size of a grid size    (x,y,z)", "(%d, %d, %d)", p->maxGridSize[0], p->maxGridSize[1],
         p->maxGridSize[2]);
    LINE("Maximum memory pitch", "%zu bytes", p->memPitch);
    LINE("Concurrent copy and kernel execution", "%s", yes_or_no(p->asyncEngineCount));
    LINE("Run time limit on kernels", "%s", yes_or_no(p->kernelExecTimeoutEnabled));
    LINE("Integrated GPU sharing Host Memory", "%s", yes_or_no(p->integrated));
    LINE("Support host page-locked memory mapping", "%s", yes_or_no(p->canMapHostMemory));
    LINE("Device supports Unified Addressing (UVA)", "%s", yes_or_no(p->unifiedAddressing));
    LINE("Device supports Managed Memory", "%s", yes_or_no(p->managedMemory));
    LINE("Supports Cooperative Kernel Launch", "%s", yes_or_no(p->cooperativeLaunch));
}

int tool_device_query(char **arguments)
{
    cli_parse(arguments, "Shows the properties that CUDA programs see.", NULL);
    g_autoptr(GArray) devices = device_list(DEVICE_CUDA);
    printf("Detected %u CUDA Capable device(s)\n", devices->len);
    EACH_DEVICE (device, devices)
        print_for_cuda(device);
    const struct device *first = &g_array_index(devices, struct device, 0);
    printf("\ndeviceQuery, CUDA Driver = Heddle, CUDA Driver Version = %s, CUDA Runtime Version = %s, "
           "NumDevs = %u\nResult = PASS\n",
           first->driver_version, first->runtime_version, devices->len);
    return EXIT_SUCCESS;
}

#undef LINE
#define LINE(...) print_line(0, 33, __VA_ARGS__)
#define NUMBER(field) LINE(#field, "%lld", (long long)p->field)

static const double KIB = 1024, GIB = 1024 * 1024 * 1024;

static void print_extent(const char *name, const char *const *axes, const int *values, int count)
{
    for (int i = 0; i < count; i++) {
        g_autofree char *label = g_strconcat(name, ".", axes[i], NULL);
        LINE(label, "%d", values[i]);
    }
}

static void print_peers(const char *label, const struct device *device, const GArray *devices, int wanted)
{
    g_autoptr(GString) list = g_string_new(NULL);
    EACH_DEVICE (other, devices) {
        int can = 0;
        cudaDeviceCanAccessPeer(&can, device->index, other->index);
        if (can == wanted)
            g_string_append_printf(list, "device#%d ", other->index);
    }
    LINE(label, "%s", g_strchomp(list->str));
}

static void print_for_musa(const struct device *device, const GArray *devices)
{
    static const char *const xyz[] = {"x", "y", "z"}, *const sides[] = {"width", "height", "depth"};
    const struct cudaDeviceProp *p = &device->properties;
    g_autofree char *rule = g_strnfill(80, '-');
    printf("%s\n%-34s%d\n", rule, "device#", device->index);
    LINE("Name", "%s", p->name);
    LINE("Driver Version", "%s", device->driver_version);
    LINE("Runtime Version", "%s", device->runtime_version);
    LINE("compute capability", "%s", device->capability);
    NUMBER(major);
    NUMBER(minor);
    NUMBER(pciBusID);
    NUMBER(pciDeviceID);
    NUMBER(pciDomainID);
    NUMBER(multiProcessorCount);
    NUMBER(maxThreadsPerMultiProcessor);
    NUMBER(isMultiGpuBoard);
    LINE("clockRate", "%d Mhz", p->clockRate / 1000);
    LINE("memoryClockRate", "%d Mhz", p->memoryClockRate / 1000);
    NUMBER(memoryBusWidth);
    LINE("totalGlobalMem", "%.2f GB", p->totalGlobalMem / GIB);
    LINE("sharedMemPerMultiprocessor", "%.2f KB", p->sharedMemPerMultiprocessor / KIB);
    NUMBER(totalConstMem);
    LINE("sharedMemPerBlock", "%.2f KB", p->sharedMemPerBlock / KIB);
    NUMBER(canMapHostMemory);
    NUMBER(regsPerBlock);
    NUMBER(warpSize);
    NUMBER(l2CacheSize);
    NUMBER(computeMode);
    NUMBER(maxThreadsPerBlock);
    print_extent("maxThreadsDim", xyz, p->maxThreadsDim, 3);
    print_extent("maxGridSize", xyz, p->maxGridSize, 3);
    NUMBER(concurrentKernels);
    NUMBER(cooperativeLaunch);
    NUMBER(cooperativeMultiDeviceLaunch);
    LINE("isIntegrated", "%d", p->integrated);
    NUMBER(maxTexture1D);
    print_extent("maxTexture2D", sides, p->maxTexture2D, 2);
    print_extent("maxTexture3D", sides, p->maxTexture3D, 3);
    print_peers("peers", device, devices, true);
    print_peers("non-peers", device, devices, false);
    LINE("memInfo.total", "%.2f GB", device->total_bytes / GIB);
    LINE("memInfo.free", "%.2f GB", device->free_bytes / GIB);
}

int tool_musa_info(char **arguments)
{
    cli_parse(arguments, "Shows the properties that MUSA programs see.", NULL);
    g_autoptr(GArray) devices = device_list(DEVICE_MUSA);
    puts("compiler: mcc");
    EACH_DEVICE (device, devices)
        print_for_musa(device, devices);
    return EXIT_SUCCESS;
}
