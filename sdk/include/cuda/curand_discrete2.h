/* A part of curand_kernel.h that programs sometimes name. */
#ifndef CURAND_DISCRETE2_H_
#define CURAND_DISCRETE2_H_

#include "curand_kernel.h"

#endif
