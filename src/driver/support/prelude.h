/* What the driver includes before every device source. */
#pragma clang system_header

#if defined __BANG__
#include <cnrt.h>
#include <heddle/device.h>
#include <heddle/launch.h>
#elif defined __MUSACC__
#include <musa_runtime.h>
#else
#include <cuda_runtime.h>
#endif

/* Tells the stub in the static libraries where the runtime is, should another linker than ours make the
 * program. */
#ifdef __HEDDLE_RUNTIME_PATH
extern "C" __attribute__((weak, visibility("hidden"))) const char __heddle_runtime_path[] =
    __HEDDLE_RUNTIME_PATH;
#endif
