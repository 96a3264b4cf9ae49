/* Defines a 16-bit floating type, its pair, and all their functions. Read once for half and once for
 * bfloat16, whose interfaces differ in names alone. The includer defines:
 *
 *     __HEDDLE_ONE, __HEDDLE_TWO            the type and its pair
 *     __HEDDLE_ONE_RAW, __HEDDLE_TWO_RAW    the same as plain structs of bits
 *     __HEDDLE_FORMAT                       a format of formats.h
 *     __HEDDLE_NAMED(before, after)         a function's name, with the type's short name in the middle
 *     __HEDDLE_AS_SMALL_AS_FLOAT            only if a float that is subnormal can be a number of the type
 *
 * and, where the program asks to go without them, __HEDDLE_NO_CONVERSIONS, __HEDDLE_NO_OPERATORS and
 * __HEDDLE_NO_PAIR_OPERATORS. */

typedef struct __align__(2) {
    unsigned short x;
} __HEDDLE_ONE_RAW;

typedef struct __align__(4) {
    unsigned short x, y;
} __HEDDLE_TWO_RAW;

#ifdef __cplusplus
#include <heddle/narrow/formats.h>

#ifdef __HEDDLE_AS_SMALL_AS_FLOAT
__HEDDLE_BEGIN_EXACT_FLOATS
#endif

#include <heddle/narrow/types.h>

#include <heddle/narrow/conversions.h>

#include <heddle/narrow/arithmetic.h>

#include <heddle/narrow/operators.h>
#ifdef __HEDDLE__
#include <heddle/narrow/maths.h>
#endif

#ifdef __HEDDLE_AS_SMALL_AS_FLOAT
__HEDDLE_END_EXACT_FLOATS
#endif

#ifdef __HEDDLE__
#include <heddle/narrow/device.h>
#endif
#endif

#undef __HEDDLE_ONE
#undef __HEDDLE_TWO
#undef __HEDDLE_ONE_RAW
#undef __HEDDLE_TWO_RAW
#undef __HEDDLE_FORMAT
#undef __HEDDLE_NAMED
#undef __HEDDLE_AS_SMALL_AS_FLOAT
#undef __HEDDLE_NO_CONVERSIONS
#undef __HEDDLE_NO_OPERATORS
#undef __HEDDLE_NO_PAIR_OPERATORS
