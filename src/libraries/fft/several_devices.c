/* Transforms across devices. cufftXt.h stops a build that uses them, but a package that was built with
 * NVIDIA's headers, as CuPy is, does not load unless these names exist. */
#include "libraries/support.h"

#include <cuda/cufft.h>

#define REFUSE(name)                                                               \
    EXPORT cufftResult name(void)                                                  \
    {                                                                              \
        log_always(#name ": cuFFT's transforms across devices are not supported"); \
        return CUFFT_NOT_SUPPORTED;                                                \
    }

// NOLINTBEGIN(misc-use-internal-linkage)
REFUSE(cufftXtSetGPUs)
REFUSE(cufftXtSetWorkArea)
REFUSE(cufftXtMemcpy)
REFUSE(cufftXtExecDescriptorC2C)
REFUSE(cufftXtExecDescriptorZ2Z)
// NOLINTEND(misc-use-internal-linkage)
