/* Where CUDA now keeps common_functions.h. */
#ifndef __CRT_COMMON_FUNCTIONS_H__
#define __CRT_COMMON_FUNCTIONS_H__

#include "../common_functions.h"

#endif
