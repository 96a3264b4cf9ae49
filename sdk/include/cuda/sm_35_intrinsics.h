/* Intrinsics by the generation that brought them. Every device file has them all. */
#ifndef __SM_35_INTRINSICS_H__
#define __SM_35_INTRINSICS_H__

#include <heddle/device.h>

#endif
