/* The driver API's functions by name and release, for programs that find them while they run. */
#include "api/driver/driver.h"

#include "common/log.h"

#include <dlfcn.h>
#include <stdio.h>

static const struct form {
    const char *name, *symbol; /* both without their prefix */
    int since;
} forms[] = {
#define CALL(kind, name, revision, since, ...) {#name, #name, since},
#define FORM(kind, name, revision, since, ...) {#name, #name "_" #revision, since},
#include <cuda/tables/driver_calls.def>
};

static CUresult refuse(const char *name)
{
    log_always("%s is not supported", name);
    return CUDA_ERROR_NOT_SUPPORTED;
}

#define REFUSED(name)                   \
    static CUresult refuse_##name(void) \
    {                                   \
        return refuse(#name);           \
    }
#include "api/driver/refused.def"
#undef REFUSED

static void *find_refusal(const char *wanted)
{
#define REFUSED(name)               \
    if (strcmp(wanted, #name) == 0) \
        return (void *)refuse_##name;
#include "api/driver/refused.def"
#undef REFUSED
    return NULL;
}

/* The latest form that the release had. */
static CUdriverProcAddressQueryResult find_form(const struct form **found, const char *name, int version)
{
    *found = NULL;
    if (strncmp(name, caller.dialect == IMAGE_MUSA ? "mu" : "cu", 2) != 0)
        return CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    bool is_known = false;
    for (const struct form *form = forms; form < forms + COUNT_OF(forms); form++) {
        if (strcmp(form->name, name + 2) != 0)
            continue;
        is_known = true;
        if (form->since <= version && (!*found || form->since > (*found)->since))
            *found = form;
    }
    return *found     ? CU_GET_PROC_ADDRESS_SUCCESS
           : is_known ? CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT
                      : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
}

/* This library is linked with -Bsymbolic, so it is the first that is searched. */
static void *find_symbol(const struct form *form, const char *suffix)
{
    char symbol[128];
    snprintf(symbol, sizeof symbol, "%sDriver_%s%s", caller.dialect == IMAGE_MUSA ? "musa" : "cuda",
             form->symbol, suffix);
    return dlsym(RTLD_DEFAULT, symbol);
}

enum status addresses_find(void **function, CUdriverProcAddressQueryResult *outcome, const char *name,
                           int version, cuuint64_t flags)
{
    REQUIRE(function && name && flags <= CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, InvalidValue);
    const struct form *form;
    CUdriverProcAddressQueryResult result = find_form(&form, name, version);
    bool is_per_thread = flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
    *function = form && is_per_thread ? find_symbol(form, "_ptsz") : NULL;
    if (!*function)
        *function = form ? find_symbol(form, "") : find_refusal(name);
    if (outcome)
        *outcome = *function ? CU_GET_PROC_ADDRESS_SUCCESS : result;
    return STATUS_OK;
}

enum status addresses_require(void **function, const char *name, int version, cuuint64_t flags)
{
    TRY(addresses_find(function, NULL, name, version, flags));
    return *function ? STATUS_OK : STATUS_SymbolNotFound;
}

enum status api_GetDriverEntryPointByVersion(const char *name, void **function, unsigned version,
                                             unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *outcome)
{
    int latest;
    TRY(api_DriverGetVersion(&latest));
    REQUIRE(version <= (unsigned)latest, InvalidValue);
    if (flags == cudaEnableDefault && caller.per_thread)
        flags = cudaEnablePerThreadDefaultStream;
    return addresses_find(function, (CUdriverProcAddressQueryResult *)outcome, name,
                          caller.dialect == IMAGE_MUSA ? CUDA_VERSION : (int)version, flags);
}

enum status api_GetDriverEntryPoint(const char *name, void **function, unsigned long long flags,
                                    enum cudaDriverEntryPointQueryResult *outcome)
{
    int version;
    TRY(api_RuntimeGetVersion(&version));
    return api_GetDriverEntryPointByVersion(name, function, version, flags, outcome);
}

/* Only NVIDIA's own libraries ask for these. Their callers often ignore errors, and would go on to read
 * results that no kernel has written, so the device fails as if a kernel had. */
enum status addresses_refuse_table(const void **table)
{
    REQUIRE(table, InvalidValue);
    *table = NULL;
    TRY(device_open());
    if (device_check() == STATUS_OK)
        log_always(
            "this process has called code that holds one of NVIDIA's own libraries, such as its static "
            "runtime, which works only with NVIDIA's driver; build that code from source with Heddle's nvcc");
    device_notice(STATUS_NoKernelImageForDevice);
    return STATUS_NotSupported;
}
