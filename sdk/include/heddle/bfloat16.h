/* Rounding to bfloat16. It is a macro because C and C++ use it, on the host and on the device. */
#ifndef HEDDLE_BFLOAT16_H
#define HEDDLE_BFLOAT16_H

/* From the bits of a float to those of the nearest bfloat16, with ties to even. The float must not be NaN,
 * for which CUDA and BANG C give different results. */
#define __HEDDLE_NEAREST_BFLOAT16(bits) (((bits) + 0x7fff + ((bits) >> 16 & 1)) >> 16)

#endif
