#include "runtime/nvidia/driver.h"

#include "common/log.h"
#include "runtime/support.h"

#include <dlfcn.h>

enum { LEAST_VERSION = 11080 }; /* the first to read PTX 7.8 */

struct driver driver;

/* Returns the first symbol that is missing, or NULL. */
static const char *find_functions(void *library)
{
    static const struct {
        const char *symbol;
        void *slot;
    } functions[] = {
#define FUNCTION(name, suffix, parameters) {"cu" #name suffix, &driver.name},
#include "runtime/nvidia/driver.def"
#undef FUNCTION
    };
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        void *address = dlsym(library, functions[i].symbol);
        if (!address)
            return functions[i].symbol;
        memcpy(functions[i].slot, &address, sizeof address);
    }
    return NULL;
}

static enum status start(bool quietly)
{
    enum status status = driver.Init(0);
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (status == STATUS_NoDevice && visible)
        log_always("the NVIDIA driver finds no card among CUDA_VISIBLE_DEVICES=%s", visible);
    else if (status == STATUS_NoDevice && !quietly)
        log_always("the NVIDIA driver is installed, but it finds no card");
    else if (status && status != STATUS_NoDevice)
        log_always("the NVIDIA driver does not start: it gives error %d; nvidia-smi may tell why", status);
    return status;
}

enum status driver_open(bool quietly)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (library && dlsym(library, "cudaDriver_Init")) {
        if (!quietly)
            log_always(
                "this process has Heddle's libcuda.so.1 in place of NVIDIA's, so it can use only the CPU");
        return STATUS_InsufficientDriver;
    }
    const char *missing = library ? find_functions(library) : NULL;
    int version = 0;
    if (!driver.DriverGetVersion || driver.DriverGetVersion(&version)) {
        if (!quietly)
            log_always("there is no NVIDIA driver: %s", library ? "libcuda.so.1 is only a stub" : dlerror());
        return STATUS_InsufficientDriver;
    }
    if (version < LEAST_VERSION) {
        log_always(
            "the NVIDIA driver is too old: it is for CUDA %d.%d, and Heddle needs 11.8 (driver 520) or later",
            version / 1000, version % 100 / 10);
        return STATUS_InsufficientDriver;
    }
    if (missing) {
        log_always("the NVIDIA driver lacks %s", missing);
        return STATUS_InsufficientDriver;
    }
    return start(quietly);
}
