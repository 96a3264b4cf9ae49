/* Declares the operations that each target supplies. Also read as C, by the targets' own libraries. */
#ifndef HEDDLE_DEVICE_PRIMITIVES_H
#define HEDDLE_DEVICE_PRIMITIVES_H

#include <heddle/qualifiers.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef unsigned __heddle_four_words __attribute__((__vector_size__(16)));
typedef unsigned __heddle_eight_words __attribute__((__vector_size__(32)));

#define __HEDDLE_KIND_INDEX __attribute__((__const__))
#define __HEDDLE_KIND_WARP __attribute__((__convergent__))
#define __HEDDLE_KIND_BLOCK __attribute__((__convergent__))
#define __HEDDLE_KIND_SERVICE
#define PRIMITIVE(name, kind, result, parameters) \
    __device__ __HEDDLE_KIND_##kind result __heddle_##name parameters;
#include <heddle/primitives.def>
#undef PRIMITIVE

#ifdef __cplusplus
}
#endif

#endif
