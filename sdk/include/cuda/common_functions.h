/* The device's C library, which every device file has already. */
#ifndef __COMMON_FUNCTIONS_H__
#define __COMMON_FUNCTIONS_H__

#include <heddle/device.h>

#endif
