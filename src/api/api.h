/* CUDA's and MUSA's runtime API. entries.c exports each row of the table of calls in both spellings, and
 * sends it to api_NAME, which checks the arguments and calls the core. */
#ifndef HEDDLE_API_H
#define HEDDLE_API_H

#include "runtime/device.h"
#include "runtime/stream.h"

#include <cuda/cuda_runtime_api.h>

#define EXPORT __attribute__((visibility("default")))

/* How the call in progress on this thread was spelled. */
struct caller {
    enum image_dialect dialect;
    bool per_thread; /* stream 0 is the thread's own */
    bool is_driver;
    const char *spelling;
    struct work *draft; /* if set, a copy or a fill is described here and not done */
};

extern _Thread_local struct caller caller;

#define DECLARE_PLAIN(name, parameters) enum status api_##name parameters;
#define DECLARE_EARLY DECLARE_PLAIN
#define DECLARE_DEVICE DECLARE_PLAIN
#define DECLARE_STREAM DECLARE_PLAIN
#define DECLARE_REFUSED(name, parameters)
#define FAMILY(title)
#define CALL(kind, name, parameters, arguments) DECLARE_##kind(name, parameters)
#include <cuda/tables/calls.def>
#undef CALL

/* Keeps an error as the thread's last. */
cudaError_t api_finish(enum status status);
/* Only the build in which allocations fail on purpose has this. */
__attribute__((weak, visibility("hidden"))) void api_note_error(enum status status);
enum status api_check_device(int device);
enum status api_find_stream(struct stream **stream, cudaStream_t handle);

/* Sets *result, unless the program gave no place for it. */
#define RETURN_THROUGH(result, value)  \
    do {                               \
        REQUIRE(result, InvalidValue); \
        *(result) = (value);           \
        return STATUS_OK;              \
    } while (0)

#endif
