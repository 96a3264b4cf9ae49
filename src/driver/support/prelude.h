/* What the driver includes before every device source. */
#pragma clang system_header

#if defined __BANG__
#include <bang.h>
#elif defined __MUSACC__
#include <musa_runtime.h>
#else
#include <cuda_runtime.h>
#endif

#include <heddle/lambdas.h>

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

/* No template, as clang cannot tell that its constructor is empty once it delays the parsing of templates. */
#define __HEDDLE_RAW_SHARED(name, type)                                                      \
    union name##_raw {                                                                       \
        type value;                                                                          \
        __host__ __device__ name##_raw()                                                     \
        {                                                                                    \
        }                                                                                    \
        __host__ __device__ ~name##_raw()                                                    \
        {                                                                                    \
        }                                                                                    \
    };                                                                                       \
    static __shared__ name##_raw name##_storage __attribute__((aligned(__alignof__(type)))); \
    static constexpr type &name = name##_storage.value

/* A thread that comes to a call of a host function stops. */
#if defined __CUDA_ARCH__ || defined __MUSA_ARCH__ || defined __BANG_ARCH__
template <class Result>
__HEDDLE_DEVICE Result __heddle_host_call(const char *message, const char *file, unsigned line)
    __attribute__((__diagnose_if__(
        true, "a kernel can reach this call of a __host__ function, and stops if it does", "warning")))
{
    __assert_fail(message, file, line, "__host__ __device__ function");
}

#define __HEDDLE_HOST_CALL(...) \
    __heddle_host_call<decltype(__VA_ARGS__)>("no kernel calls the host's " #__VA_ARGS__, __FILE__, __LINE__)
#else
#define __HEDDLE_HOST_CALL(...) __VA_ARGS__
#endif

/* What the host has for the address of a device function: one that is the same in every file, and no other's.
 */
template <class Pointer, Pointer function> void __heddle_stand_in()
{
    fprintf(stderr, "heddle: host code called a __device__ function: %s\n", __PRETTY_FUNCTION__);
    abort();
}

#define __HEDDLE_STAND_IN(...) \
    ((decltype(&__VA_ARGS__))(void (*)())__heddle_stand_in<decltype(&__VA_ARGS__), &__VA_ARGS__>)

template <class Type> void *__heddle_address(Type &&value)
{
    return (void *)&value;
}
