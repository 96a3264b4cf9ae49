/* The functions for textures and surfaces, which every device file has already. */
#ifndef __CUDA_TEXTURE_TYPES_H__
#define __CUDA_TEXTURE_TYPES_H__

#include "cuda_runtime.h"

#endif
