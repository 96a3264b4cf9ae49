/* The runtime's workers each call OpenBLAS for a part of the work, so it must start no threads. It may also
 * need to be told the processor. It reads both from the environment as it loads. */
#include "libraries/blas/openblas.h"

#include "common/processor.h"
#include "libraries/support.h"

#include <dlfcn.h>
#include <unistd.h>

static void *library;
static int (*thread_count)(void);

/* Of two settings the first counts, so the user may still choose the core. Unlike setenv, lending an array
 * cannot pull the environment from under a thread that is reading it; for that the array is never freed. */
static void load(void)
{
    __attribute__((used)) static char **lent;
    char **own = environ;
    size_t count = 0;
    while (own && own[count])
        count++;
    lent = calloc(count + 3, sizeof *lent);
    if (!lent)
        return;
    lent[0] = "OPENBLAS_NUM_THREADS=1";
    for (size_t i = 0; i < count; i++)
        lent[i + 1] = own[i];
    lent[count + 1] = processor_openblas_setting();
    environ = lent;
    library = dlopen("libopenblas.so.0", RTLD_LAZY | RTLD_LOCAL);
    environ = own;
    if (library)
        thread_count = openblas_find("openblas_get_num_threads");
    else
        log_always("BLAS on a CPU needs OpenBLAS: install the package libopenblas0 (%s)", dlerror());
}

bool openblas_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return thread_count;
}

void *openblas_find(const char *symbol)
{
    void *function = dlsym(library, symbol);
    if (!function)
        log_always("this OpenBLAS lacks %s: install the package libopenblas0, which includes LAPACK", symbol);
    return function;
}

bool openblas_is_threaded(void)
{
    return thread_count() > 1;
}
