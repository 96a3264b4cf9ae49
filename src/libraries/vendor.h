/* On a GPU, NVIDIA's own libraries do the work. They share the runtime's context and memory, but know streams
 * only by the driver's handles. */
#ifndef HEDDLE_LIBRARIES_VENDOR_H
#define HEDDLE_LIBRARIES_VENDOR_H

#include "libraries/support.h"

enum vendor { VENDOR_BLAS, VENDOR_LT, VENDOR_FFT, VENDOR_RAND, VENDORS };

/* Returns null, and has said what is missing, if the library or the function is. */
void *vendor_find(enum vendor vendor, const char *name, void *_Atomic *cache);

/* Calls the vendor's function of the same name as ours, or else gives `missing`. */
#define HAND_OVER(vendor, missing, name, ...)                            \
    ({                                                                   \
        static void *_Atomic cache;                                      \
        __typeof__(name) *function = vendor_find(vendor, #name, &cache); \
        function ? function(__VA_ARGS__) : (missing);                    \
    })

/* Makes the current device's context the thread's. */
bool vendor_enter(void);

/* Makes the context current as vendor_enter does, and declares `native`: the driver's stream for one of
 * ours, to the end of the block. */
#define BORROW_STREAM(stream, failure)                                               \
    __attribute__((cleanup(vendor_return_stream))) cudaStream_t borrowed = (stream); \
    cudaStream_t native;                                                             \
    REQUIRE(vendor_stream(&native, borrowed), failure)
bool vendor_stream(cudaStream_t *native, cudaStream_t stream);
void vendor_return_stream(const cudaStream_t *stream);

#endif
