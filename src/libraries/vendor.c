#include "libraries/vendor.h"

#include <dlfcn.h>
#include <stdio.h>

static struct library {
    const char *stem, *package;
    int newest, oldest; /* of its sonames */
    bool was_sought;
    void *handle;
} libraries[VENDORS] = {
    [VENDOR_BLAS] = {.stem = "cublas", .package = "libcublas", .newest = 13, .oldest = 12},
    [VENDOR_LT] = {.stem = "cublasLt", .package = "libcublas", .newest = 13, .oldest = 12},
    [VENDOR_FFT] = {.stem = "cufft", .package = "libcufft", .newest = 12, .oldest = 11},
    [VENDOR_RAND] = {.stem = "curand", .package = "libcurand", .newest = 10, .oldest = 10},
};

/* The vendor's libraries call one another by the names that ours export, hence the deep binding. */
static void *open_library(const struct library *library)
{
    static const char *const folders[] = {"", "/usr/local/cuda/lib64/"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        for (int version = library->newest; version >= library->oldest; version--) {
            char path[64];
            snprintf(path, sizeof path, "%slib%s.so.%d", folders[i], library->stem, version);
            void *handle = dlopen(path, RTLD_LAZY | RTLD_LOCAL | RTLD_DEEPBIND);
            if (handle)
                return handle;
        }
    log_always("on a GPU this program needs NVIDIA's lib%s.so.%d, which is not on the library path: install "
               "NVIDIA's package %s-13-0, or set HEDDLE_DEVICE=cpu",
               library->stem, library->newest, library->package);
    return NULL;
}

void *vendor_find(enum vendor vendor, const char *name, void *_Atomic *cache)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (*cache)
        return *cache;
    HOLD(&lock);
    struct library *library = &libraries[vendor];
    if (!library->was_sought)
        library->handle = open_library(library);
    library->was_sought = true;
    REQUIRE(library->handle, NULL);
    *cache = dlsym(library->handle, name);
    if (!*cache)
        log_always("NVIDIA's lib%s lacks %s: install a later %s", library->stem, name, library->package);
    return *cache;
}

bool vendor_enter(void)
{
    return heddle_native_stream(NULL, NULL) == cudaSuccess;
}

bool vendor_stream(cudaStream_t *native, cudaStream_t stream)
{
    return heddle_native_stream(stream, (void **)native) == cudaSuccess;
}

/* In a capture, asking is what makes a node of the call. */
void vendor_return_stream(const cudaStream_t *stream)
{
    enum cudaStreamCaptureStatus capture;
    cudaStreamIsCapturing(*stream, &capture);
}
