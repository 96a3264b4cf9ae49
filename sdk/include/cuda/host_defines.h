/* The qualifiers, such as __global__, under an older name. */
#ifndef __HOST_DEFINES_H__
#define __HOST_DEFINES_H__

#include "driver_types.h"

#endif
