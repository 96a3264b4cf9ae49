/* The intrinsics, which every device file has already. */
#ifndef __DEVICE_FUNCTIONS_H__
#define __DEVICE_FUNCTIONS_H__

#include <heddle/device.h>

#endif
