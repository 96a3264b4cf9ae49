/* Atomics by the generation that brought them. Every device file has them all. */
#ifndef __SM_60_ATOMIC_FUNCTIONS_H__
#define __SM_60_ATOMIC_FUNCTIONS_H__

#include <heddle/device.h>

#endif
