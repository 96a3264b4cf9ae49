/* The primitives that programs call, and those that only the device library may. */
#ifndef HEDDLE_DEVICE_INTERNAL_H
#define HEDDLE_DEVICE_INTERNAL_H

#include <heddle/device/primitives.h>

#define PRIMITIVE(name, kind, result, parameters) __HEDDLE_KIND_##kind result __heddle_##name parameters;
#include "common/primitives.def"
#undef PRIMITIVE

#define HELPER static inline __attribute__((always_inline))
#define EACH(i, count) _Pragma("unroll") for (int i = 0; (i) < (count); (i)++)

/* Only PTX's txq and suq call it. */
int __heddle_texture_size(unsigned long long object, int axis);

#endif
