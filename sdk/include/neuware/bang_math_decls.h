/* All that this header has on a card is in bang.h. */
#ifndef HEDDLE_BANG_MATH_DECLS_H
#define HEDDLE_BANG_MATH_DECLS_H

#include <bang.h>

#endif
