/* What a library needs of the runtime beyond the vendors' API. On a CPU its work is native code, which the
 * kernels' own workers run in stream order. On a GPU it needs the driver's stream. Statuses are
 * cudaError_t's.
 */
#ifndef HEDDLE_ROUTINES_H
#define HEDDLE_ROUTINES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct heddle_routine {
    const char *name; /* lasts as long as the process */
    /* Called once for each unit, on any threads. It returns false if memory ran out. That, or a fault,
     * becomes the device's sticky error. */
    bool (*run)(const void *arguments, uint64_t unit);
    uint64_t units;
    const void *arguments; /* copied at the launch, as a kernel's are */
    size_t argument_bytes;
};

int heddle_launch_routine(void *stream, const struct heddle_routine *routine);

/* Runs of `width` bytes of the device's memory, each `pitch` bytes after the last. */
struct heddle_patch {
    const void *start;
    size_t width, height, pitch;
    bool is_written;
};

/* A routine uses the device's memory through the address that this returns, so that the checker can follow.
 */
void *heddle_reach(struct heddle_patch patch);

/* For code that needs its caller's thread, or whose results its caller needs at once, as PyTorch's operators
 * do. Waits for the stream, and calls `run` as the device's work. If that would concern a capture it does
 * nothing, and returns cudaErrorStreamCaptureUnsupported. */
int heddle_run_here(void *stream, const char *name, void (*run)(void *data), void *data);

/* The heddle_reach of such code. It returns null for a patch that the checker has reported. */
void *heddle_locate(struct heddle_patch patch);

/* For the work, in any context, that may still use what is about to be freed. */
void heddle_wait_for_device(int device);

bool heddle_device_is_cpu(void);
/* Gives the CUstream behind a stream of a GPU, and makes its context current; `native` may be null. During
 * a capture it is a stream that the driver is capturing, until the program next uses its own. */
int heddle_native_stream(void *stream, void **native);

#ifdef __cplusplus
}
#endif

#endif
