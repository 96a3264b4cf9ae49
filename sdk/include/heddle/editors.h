/* For clangd, clang-tidy and other tools that read a .cu file in clang's own CUDA mode. That begins with a
 * header which includes cuda.h, and then builds a device library out of NVIDIA's inner headers. Here the tool
 * gets Heddle's library instead, and the rest of clang's header goes into a namespace that nothing uses. */
#ifndef HEDDLE_EDITORS_H
#define HEDDLE_EDITORS_H

#pragma clang system_header

#define __HEDDLE__ 1
#define __CUDACC__

/* The tool's clang may be older than the compiler's. It reads no bodies of functions in headers. */
#if !__has_builtin(__decay)
#include <type_traits>
#define __decay(...) typename std::decay<__VA_ARGS__>::type
#endif

/* Clang's header includes these again, from within that namespace. */
#include <cuda.h>
#include <cuda_runtime.h>
#include <curand_mtgp32_kernel.h>
#include <surface_indirect_functions.h>

#define __CUDA_BUILTIN_VARS_H
#define __CLANG_CUDA_CMATH_H__
#define __CLANG_CUDA_COMPLEX_BUILTINS
#define __CLANG_CUDA_DEVICE_FUNCTIONS_H__
#define __CLANG_CUDA_INTRINSICS_H__
#define __CLANG_CUDA_LIBDEVICE_DECLARES_H__
#define __CLANG_CUDA_MATH_H__
#define __CLANG_CUDA_TEXTURE_INTRINSICS_H__

/* The last thing in clang's header is a declaration of this function, so that is where the namespace ends. */
// clang-format off
#define __cudaPushCallConfiguration __heddle_end(); } extern "C" unsigned __heddle_unused_configuration
// clang-format on

namespace __heddle_unused
{
#define __HEDDLE_CLANG_INDEX(name)         \
    struct __cuda_builtin_##name##_t {     \
        unsigned x, y, z;                  \
        __device__ operator dim3() const;  \
        __device__ operator uint3() const; \
    };
__HEDDLE_CLANG_INDEX(threadIdx)
__HEDDLE_CLANG_INDEX(blockIdx)
__HEDDLE_CLANG_INDEX(blockDim)
__HEDDLE_CLANG_INDEX(gridDim)

#endif
