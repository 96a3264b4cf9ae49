/* Proves that floats and doubles are never subnormal, from bounds on their exponents. */
#ifndef HEDDLE_COMPILER_MAGNITUDES_H
#define HEDDLE_COMPILER_MAGNITUDES_H

#include "compiler/core/ir.h"

/* The result holds for as long as no instruction of the function is erased. */
GHashTable *magnitudes_new(LLVMValueRef function);
bool may_be_subnormal(GHashTable *magnitudes, LLVMValueRef value);

/* Whether a constant operand decides the result whenever the other one is subnormal or zero. */
bool overlooks_subnormals(LLVMValueRef operation);

#endif
