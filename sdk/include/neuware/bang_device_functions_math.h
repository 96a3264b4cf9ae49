/* All that this header has on a card is in bang.h. */
#ifndef HEDDLE_BANG_DEVICE_FUNCTIONS_MATH_H
#define HEDDLE_BANG_DEVICE_FUNCTIONS_MATH_H

#include <bang.h>

#endif
