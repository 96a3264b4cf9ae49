/* The rounding modes, as arguments. */
#ifndef __DEVICE_TYPES_H__
#define __DEVICE_TYPES_H__

#include <heddle/qualifiers.h>

enum cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };

#endif
