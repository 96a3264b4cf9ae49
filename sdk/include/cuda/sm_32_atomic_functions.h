/* Atomics by the generation that brought them. Every device file has them all. */
#ifndef __SM_32_ATOMIC_FUNCTIONS_H__
#define __SM_32_ATOMIC_FUNCTIONS_H__

#include <heddle/device.h>

#endif
