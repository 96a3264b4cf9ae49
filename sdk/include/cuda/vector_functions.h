/* The make_ functions of the short vectors. */
#ifndef __VECTOR_FUNCTIONS_H__
#define __VECTOR_FUNCTIONS_H__

#include <heddle/vector_types.h>

#endif
