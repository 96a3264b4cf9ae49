/* The exported functions of the driver API. They leave the runtime API's last error alone. */
#include "api/driver/driver.h"
#include "runtime/observer.h"

const char *musaGetErrorString(cudaError_t status);

static enum status results_name(CUresult result, const char **name)
{
    bool is_musa = caller.dialect == IMAGE_MUSA;
    REQUIRE(name, InvalidValue);
    *name = NULL;
    switch (result) {
    case CUDA_SUCCESS: *name = is_musa ? "MUSA_SUCCESS" : "CUDA_SUCCESS"; break;
#define RESULT(word, code) \
    case code: *name = is_musa ? "MUSA_ERROR_" #word : "CUDA_ERROR_" #word; break;
#include <cuda/tables/driver_results.def>
#undef RESULT
    }
    return *name ? STATUS_OK : STATUS_InvalidValue;
}

static enum status results_text(CUresult result, const char **text)
{
    TRY(results_name(result, text));
    RETURN_THROUGH(
        text, (caller.dialect == IMAGE_MUSA ? musaGetErrorString : cudaGetErrorString)((cudaError_t)result));
}

static void begin(enum image_dialect dialect, const char *spelling)
{
    uses_runtime |= caller.spelling != NULL;
    caller = (struct caller){.dialect = dialect, .spelling = spelling};
}

static CUresult finish(enum status status)
{
    if (status != STATUS_OK && status != STATUS_NotReady)
        OBSERVE(fail, caller.spelling, status);
    caller.spelling = NULL;
    return (CUresult)status;
}

#define CHECK_EARLY STATUS_OK
#define CHECK_PLAIN device_open()
#define CHECK_CONTEXT contexts_check()

#define ENTRY(symbol, dialect, spelling, check, parameters, ...) \
    EXPORT CUresult symbol parameters                            \
    {                                                            \
        begin(dialect, spelling);                                \
        enum status checked = check;                             \
        return finish(checked ? checked : (__VA_ARGS__));        \
    }

#define CALL(kind, name, parameters, ...)                                                   \
    ENTRY(cudaDriver_##name, IMAGE_CUDA, "cu" #name, CHECK_##kind, parameters, __VA_ARGS__) \
    ENTRY(musaDriver_##name, IMAGE_MUSA, "mu" #name, CHECK_##kind, parameters, __VA_ARGS__)

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,misc-use-internal-linkage,readability-non-const-parameter)
#include <cuda/tables/driver_calls.def>
// NOLINTEND(misc-unused-parameters,misc-use-internal-linkage,readability-non-const-parameter)
