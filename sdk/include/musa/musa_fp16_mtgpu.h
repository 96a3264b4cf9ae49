/* Another name for the half-precision types. */
#ifndef __MUSA_FP16_MTGPU_H__
#define __MUSA_FP16_MTGPU_H__

#include "musa_fp16.h"

#endif
