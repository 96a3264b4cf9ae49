/* The exported functions, and each thread's last error. */
#include "api/contexts.h"
#include "common/log.h"
#include "runtime/observer.h"

#include <stdatomic.h>

_Thread_local struct caller caller;
static _Thread_local enum status last_error;

cudaError_t api_finish(enum status status)
{
    if (status != STATUS_OK && status != STATUS_NotReady) {
        last_error = status;
        if (api_note_error)
            api_note_error(status);
        OBSERVE(fail, caller.spelling, status);
    }
    OBSERVE(leave);
    return (cudaError_t)status;
}

#define ENTRY(symbol, dialect, per_thread, check, name, parameters, arguments) \
    EXPORT cudaError_t symbol parameters                                       \
    {                                                                          \
        caller = (struct caller){dialect, per_thread, false, #symbol, NULL};   \
        OBSERVE(enter, #symbol);                                               \
        enum status checked = check;                                           \
        return api_finish(checked ? checked : api_##name arguments);           \
    }

#define DEFINE_EARLY(symbol, dialect, ...) ENTRY(symbol, dialect, false, STATUS_OK, __VA_ARGS__)
#define DEFINE_PLAIN(symbol, dialect, ...) ENTRY(symbol, dialect, false, device_open(), __VA_ARGS__)
#define DEFINE_DEVICE(symbol, dialect, ...) \
    ENTRY(symbol, dialect, false, contexts_check_or_start(), __VA_ARGS__)
#define DEFINE_STREAM(symbol, dialect, ...)     \
    DEFINE_DEVICE(symbol, dialect, __VA_ARGS__) \
    ENTRY(symbol##_ptsz, dialect, true, contexts_check_or_start(), __VA_ARGS__)
#define DEFINE_REFUSED(symbol, dialect, name, parameters, arguments) \
    EXPORT cudaError_t symbol parameters                             \
    {                                                                \
        static atomic_bool said;                                     \
        caller.spelling = #symbol;                                   \
        if (!atomic_exchange(&said, true))                           \
            log_always("%s is not supported", #symbol);              \
        return api_finish(STATUS_NotSupported);                      \
    }

#define CALL(kind, name, parameters, arguments)                        \
    DEFINE_##kind(cuda##name, IMAGE_CUDA, name, parameters, arguments) \
        DEFINE_##kind(musa##name, IMAGE_MUSA, name, parameters, arguments)

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,misc-use-internal-linkage)
#include <cuda/tables/calls.def>
// NOLINTEND(misc-unused-parameters,misc-use-internal-linkage)
#pragma GCC diagnostic pop

EXPORT cudaError_t cudaPeekAtLastError(void)
{
    OBSERVE(read_error);
    return (cudaError_t)last_error;
}

EXPORT cudaError_t cudaGetLastError(void)
{
    OBSERVE(read_error);
    enum status status = last_error;
    last_error = STATUS_OK;
    return (cudaError_t)status;
}

EXPORT __attribute__((alias("cudaPeekAtLastError"))) cudaError_t musaPeekAtLastError(void);
EXPORT __attribute__((alias("cudaGetLastError"))) cudaError_t musaGetLastError(void);
