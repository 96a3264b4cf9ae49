/* The intrinsics on doubles, which every device file has already. */
#ifndef __DEVICE_DOUBLE_FUNCTIONS_H__
#define __DEVICE_DOUBLE_FUNCTIONS_H__

#include <heddle/device.h>

#endif
