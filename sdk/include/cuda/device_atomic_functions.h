/* The atomic operations, which every device file has already. */
#ifndef __DEVICE_ATOMIC_FUNCTIONS_H__
#define __DEVICE_ATOMIC_FUNCTIONS_H__

#include <heddle/device.h>

#endif
