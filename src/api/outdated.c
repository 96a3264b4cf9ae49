/* Stops the programs that release 0.1 built, where they would pass a structure that has since taken CUDA's
 * layout. Their symbols have no version, and the dynamic linker gives such a symbol the first one of
 * versions.map, which only the functions here have. */
#include "api/api.h"

#include <stdio.h>
#include <unistd.h>

__attribute__((noreturn)) static void stop(const char *user)
{
    fflush(NULL);
    fprintf(stderr,
            "heddle: %s was built with an earlier Heddle, whose structures had other layouts; "
            "rebuild it from its sources, with its object files and libraries\n",
            user);
    _exit(EXIT_FAILURE);
}

// NOLINTBEGIN(misc-use-internal-linkage)

#define OUTDATED_AS(symbol, spelling)          \
    EXPORT void outdated_##symbol(void)        \
    {                                          \
        stop("the code that calls " spelling); \
    }                                          \
    __asm__(".symver outdated_" #symbol ", " #symbol "@heddle_1, remove");
#define OUTDATED(name) OUTDATED_AS(cuda##name, "cuda" #name) OUTDATED_AS(musa##name, "musa" #name)
#define OUTDATED_IN_DRIVER(name) \
    OUTDATED_AS(cudaDriver_##name, "cu" #name) OUTDATED_AS(musaDriver_##name, "mu" #name)

#include "common/outdated.def"
OUTDATED_AS(musaCompiler_GetErrorString, "mtrtcGetErrorString")

/* The static stub uses dlsym, which gives the latest version. But it looks up every name that its own release
 * had as it starts, and only 0.1 had this one. */
__attribute__((used)) static void (*refuse_stub(void))(void)
{
    stop("this program, or a library that it loads,");
}

EXPORT __attribute__((ifunc("refuse_stub"))) void cudaCompiler_GetErrorString(void);

// NOLINTEND(misc-use-internal-linkage)
