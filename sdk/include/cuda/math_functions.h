/* The maths library, which every device file has already. */
#ifndef __MATH_FUNCTIONS_H__
#define __MATH_FUNCTIONS_H__

#include <heddle/device.h>

#endif
