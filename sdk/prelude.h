/* What the front end includes before every device source. */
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
/* Tells the front end which layouts of the API's structures the object has. */
extern "C" __attribute__((weak, visibility("hidden"))) const char __heddle_layouts_2 = 0;
#endif

/* Under NVIDIA's nvcc, sources see the version of the host's gcc. glibc would then use types and attributes
 * that clang lacks, so its test keeps the answer that suits clang. */
#if defined __HEDDLE_GNUC && defined __GNUC_PREREQ
#undef __GNUC_PREREQ
#define __GNUC_PREREQ(major, minor) ((major) < 4 || ((major) == 4 && (minor) <= 2))
#undef __GNUC__
#undef __GNUG__
#undef __GNUC_MINOR__
#undef __GNUC_PATCHLEVEL__
#define __GNUC__ __HEDDLE_GNUC
#define __GNUG__ __HEDDLE_GNUC
#define __GNUC_MINOR__ __HEDDLE_GNUC_MINOR
#define __GNUC_PATCHLEVEL__ __HEDDLE_GNUC_PATCHLEVEL
#endif

/* The rest is for the code that the front end's rewriting step writes. */

#if defined __CUDA_ARCH__ || defined __MUSA_ARCH__ || defined __BANG_ARCH__
#define __HEDDLE_LAZY_ON_DEVICE inline
#define __HEDDLE_LAZY_ON_HOST
#define __HEDDLE_IF_ON_DEVICE if constexpr (true)
#define __HEDDLE_BOTH_ON_HOST
#else
#define __HEDDLE_LAZY_ON_DEVICE
#define __HEDDLE_LAZY_ON_HOST inline
#define __HEDDLE_IF_ON_DEVICE if constexpr (false)
#define __HEDDLE_BOTH_ON_HOST __host__ __device__
#endif

#if defined __BANG__
#define __HEDDLE_GRID_TYPE ::cnrtDim3_t
#else
#define __HEDDLE_GRID_TYPE ::dim3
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
#define __HEDDLE_HOST_ONLY(...)                                                         \
    {                                                                                   \
        __heddle_host_call<void>("no kernel runs the host's code", __FILE__, __LINE__); \
        __builtin_trap();                                                               \
    }
#else
#define __HEDDLE_HOST_CALL(...) __VA_ARGS__
#define __HEDDLE_HOST_ONLY(...) __VA_ARGS__
#endif

/* One function for both sides, which calls the overload of its own. */
#define __HEDDLE_EITHER_OVERLOAD(name)                                                                \
    struct __heddle_either_##name {                                                                   \
        template <class Result, class... Types> static __HEDDLE_ANYWHERE Result call(Types... values) \
        {                                                                                             \
            return name(values...);                                                                   \
        }                                                                                             \
    };

/* The same where the name has only one type, which a parameter that is `auto` can then deduce. */
#if __cplusplus >= 201703L
#define __HEDDLE_EITHER_FUNCTION(name)                                     \
    inline auto __heddle_on_host_##name()                                  \
    {                                                                      \
        return name;                                                       \
    }                                                                      \
    template <class Result, class... Types> struct __heddle_typed_##name { \
        __heddle_typed_##name(Result (*)(Types...));                       \
        static __HEDDLE_ANYWHERE Result call(Types... values)              \
        {                                                                  \
            return name(values...);                                        \
        }                                                                  \
    };                                                                     \
    typedef decltype(__heddle_typed_##name(__heddle_on_host_##name())) __heddle_either_##name;
#else
#define __HEDDLE_EITHER_FUNCTION __HEDDLE_EITHER_OVERLOAD
#endif

/* The text of an asm statement, made of constant strings. */
#if __cplusplus >= 201402L
struct __heddle_joined {
    char text[16 << 10] = {};
    size_t length = 0;

    template <class... Parts> constexpr __heddle_joined(const Parts &...parts)
    {
        const char *all[] = {parts...};
        for (const char *part : all)
            while (*part)
                text[length++] = *part++;
    }
    constexpr const char *data() const
    {
        return text;
    }
    constexpr size_t size() const
    {
        return length;
    }
};
#endif

/* What the host has for the address of a device function: one that is the same in every file, and no other's.
 */
template <class Pointer, Pointer function> void __heddle_stand_in()
{
#ifndef __HEDDLE_FREESTANDING__
    fprintf(stderr, "heddle: host code called a __device__ function: %s\n", __PRETTY_FUNCTION__);
    abort();
#endif
}

#define __HEDDLE_STAND_IN(...) \
    ((decltype(&__VA_ARGS__))(void (*)())__heddle_stand_in<decltype(&__VA_ARGS__), &__VA_ARGS__>)

template <class Type> void *__heddle_address(Type &&value)
{
    return (void *)&value;
}

/* NVRTC's -default-device lasts to the end of the source. */
#ifdef __HEDDLE_DEFAULT_DEVICE
#pragma clang force_cuda_host_device begin
#endif
