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
    if (result == CUDA_ERROR_CONTEXT_ALREADY_CURRENT)
        RETURN_THROUGH(text, "context already current");
    if (result == CUDA_ERROR_KEY_ROTATION)
        RETURN_THROUGH(text, "an error happened during the key rotation sequence");
    RETURN_THROUGH(
        text, (caller.dialect == IMAGE_MUSA ? musaGetErrorString : cudaGetErrorString)((cudaError_t)result));
}

static enum status current_context(CUcontext *context)
{
    RETURN_THROUGH(context, contexts_current());
}

/* The runtime API has more telling codes for some mistakes, which this one lacks. */
static enum status translate(enum status status)
{
    switch ((int)status) {
    case STATUS_OK:
#define RESULT(word, code) case code:
#include <cuda/tables/driver_results.def>
#undef RESULT
        return status;
    case STATUS_InvalidDeviceFunction: return STATUS_InvalidResourceHandle;
    case STATUS_InvalidSymbol: return STATUS_SymbolNotFound;
    case STATUS_InsufficientDriver: return STATUS_NoDevice;
    default: return STATUS_InvalidValue;
    }
}

static CUresult finish(enum status status)
{
    status = translate(status);
    if (status != STATUS_OK && status != STATUS_NotReady)
        OBSERVE(fail, caller.spelling, status);
    OBSERVE(leave);
    return (CUresult)status;
}

/* Either API may have opened the devices. */
static enum status check_open(void)
{
    return device_was_opened() ? device_open() : STATUS_InitializationError;
}

static enum status check_then(enum status (*check)(void))
{
    TRY(check_open());
    return check();
}

/* A stream that was created knows its context, so a thread needs none to use it. */
static enum status check_stream(CUstream stream)
{
    TRY(check_open());
    if (contexts_current() || !stream || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD)
        return contexts_check();
    struct stream *found;
    TRY(stream_find(&found, stream));
    context_select(found->handle.context);
    return device_check();
}

#define ENTRY(symbol, dialect, per_thread, spelling, check, parameters, ...) \
    EXPORT CUresult symbol parameters                                        \
    {                                                                        \
        caller = (struct caller){dialect, per_thread, true, spelling, NULL}; \
        OBSERVE(enter, spelling);                                            \
        enum status checked = check;                                         \
        return finish(checked ? checked : (__VA_ARGS__));                    \
    }

#define ONCE(check, symbol, dialect, spelling, ...) \
    ENTRY(symbol, dialect, false, spelling, check, __VA_ARGS__)
#define TWICE(check, symbol, dialect, spelling, ...)            \
    ENTRY(symbol, dialect, false, spelling, check, __VA_ARGS__) \
    ENTRY(symbol##_ptsz, dialect, true, spelling, check, __VA_ARGS__)

#define DEFINE_EARLY(...) ONCE(STATUS_OK, __VA_ARGS__)
#define DEFINE_PLAIN(...) ONCE(check_open(), __VA_ARGS__)
#define DEFINE_DEVICE(...) ONCE(check_then(device_check), __VA_ARGS__)
#define DEFINE_CONTEXT(...) ONCE(check_then(contexts_check), __VA_ARGS__)
#define DEFINE_BLOCKING(...) TWICE(check_then(contexts_check), __VA_ARGS__)
#define DEFINE_STREAM(...) TWICE(check_stream(stream), __VA_ARGS__)
#define DEFINE_LAUNCH(...) TWICE(check_stream(config ? config->hStream : NULL), __VA_ARGS__)

#define DEFINE(kind, symbol, name, ...)                                     \
    DEFINE_##kind(cudaDriver_##symbol, IMAGE_CUDA, "cu" #name, __VA_ARGS__) \
        DEFINE_##kind(musaDriver_##symbol, IMAGE_MUSA, "mu" #name, __VA_ARGS__)
#define CALL(kind, name, revision, since, ...) DEFINE(kind, name, name, __VA_ARGS__)
#define FORM(kind, name, revision, since, ...) DEFINE(kind, name##_##revision, name, __VA_ARGS__)

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,misc-use-internal-linkage,readability-non-const-parameter)
#include <cuda/tables/driver_calls.def>
// NOLINTEND(misc-unused-parameters,misc-use-internal-linkage,readability-non-const-parameter)
