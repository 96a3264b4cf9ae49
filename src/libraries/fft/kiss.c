#include "libraries/fft/kiss.h"

#include "libraries/support.h"

#include <dlfcn.h>

static struct kiss *(*allocate)(int length, int is_inverse, void *memory, size_t *bytes);
static void (*transform)(struct kiss *kiss, const float complex *from, float complex *to);

static void load(void)
{
    void *library = dlopen("libkissfft-float.so.131", RTLD_LAZY | RTLD_LOCAL);
    if (!library) {
        log_always("FFTs on a CPU need KISS FFT: install the package libkissfft-float131 (%s)", dlerror());
        return;
    }
    allocate = dlsym(library, "kiss_fft_alloc");
    transform = dlsym(library, "kiss_fft");
}

bool kiss_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return allocate && transform;
}

struct kiss *kiss_create(int length)
{
    return allocate(length, false, NULL, NULL);
}

void kiss_transform(struct kiss *kiss, const float complex *from, float complex *to)
{
    transform(kiss, from, to);
}
