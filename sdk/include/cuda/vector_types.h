/* The short vectors and dim3. */
#ifndef __VECTOR_TYPES_H__
#define __VECTOR_TYPES_H__

#include <heddle/vector_types.h>

#endif
