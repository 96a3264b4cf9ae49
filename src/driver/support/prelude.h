/* What the driver includes before every device source. */
#pragma clang system_header

#if defined __BANG__
#include <bang.h>
#elif defined __MUSACC__
#include <musa_runtime.h>
#else
#include <cuda_runtime.h>
#endif

/* nvcc hides a device lambda from the host in a wrapper, which libraries ask about. Clang needs none. */
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false

/* Tells the stub in the static libraries where the runtime is, should another linker than ours make the
 * program. */
#ifdef __HEDDLE_RUNTIME_PATH
extern "C" __attribute__((weak, visibility("hidden"))) const char __heddle_runtime_path[] =
    __HEDDLE_RUNTIME_PATH;
#endif

/* The rest is for the code that the driver's rewriting step writes. */

#if defined __CUDA_ARCH__ || defined __MUSA_ARCH__ || defined __BANG_ARCH__
#define __HEDDLE_LAZY_ON_DEVICE inline
#define __HEDDLE_LAZY_ON_HOST
#else
#define __HEDDLE_LAZY_ON_DEVICE
#define __HEDDLE_LAZY_ON_HOST inline
#endif

template <class Type> union __heddle_raw {
    Type value;
    __host__ __device__ __heddle_raw()
    {
    }
    __host__ __device__ ~__heddle_raw()
    {
    }
};

#define __HEDDLE_RAW_SHARED(name, type)                                                              \
    static __shared__ __heddle_raw<type> name##_storage __attribute__((aligned(__alignof__(type)))); \
    static constexpr type &name = name##_storage.value

template <class Type> void *__heddle_address(Type &&value)
{
    return (void *)&value;
}
