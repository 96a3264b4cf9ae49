/* Where CUDA now keeps mma.h. */
#ifndef __CRT_MMA_H__
#define __CRT_MMA_H__

#include "../mma.h"

#endif
