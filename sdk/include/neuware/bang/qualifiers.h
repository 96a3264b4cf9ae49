/* BANG C's keywords. To clang a kernel is __global__ and an on-chip variable __shared__; a section tells
 * Heddle's compiler the rest. */
#ifndef HEDDLE_BANG_QUALIFIERS_H
#define HEDDLE_BANG_QUALIFIERS_H

#include <bang/cores.h>
#include <heddle/qualifiers.h>

#ifdef __BANG_ARCH__
#define __BANG_SECTION(name) __attribute__((__section__(name)))
#else
#define __BANG_SECTION(name)
#endif

#define __mlu_global__ __global__ __BANG_SECTION(__BANG_KERNEL_SECTION)
#define __mlu_entry__ __mlu_global__
#define __mlu_device__ __device__
#define __mlu_func__ __device__ __forceinline__
#define __mlu_builtin__ __device__
#define __mlu_host__ __host__
#define __mlu_const__ __constant__

/* Clang allows a local variable no section, so the annotation becomes one as the image is made. */
#define __BANG_IN(space) __HEDDLE_ATTRIBUTE(__annotate__("bang." space), __aligned__(64))
#define __nram__ __shared__ __BANG_IN("nram")
#define __wram__ __shared__ __BANG_IN("wram")
#define __ldram__ __shared__ __BANG_IN("ldram")
#define __mlu_shared__ __shared__ __BANG_IN("sram")

/* What the driver writes in place of those, where a variable has an initial value. */
#define __BANG_INITIALISED(space) __device__ __BANG_IN(space)

#endif
