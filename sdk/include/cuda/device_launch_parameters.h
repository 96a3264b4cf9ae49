/* threadIdx, blockIdx, blockDim and gridDim, which every device file has already. */
#ifndef __DEVICE_LAUNCH_PARAMETERS_H__
#define __DEVICE_LAUNCH_PARAMETERS_H__

#include <heddle/device.h>

#endif
