/* Where CUDA now keeps device_double_functions.h. */
#ifndef __CRT_DEVICE_DOUBLE_FUNCTIONS_H__
#define __CRT_DEVICE_DOUBLE_FUNCTIONS_H__

#include "../device_double_functions.h"

#endif
