/* What the flags of a source file mean for its floats, for both targets.
 *
 * With -ftz=true, each operation on floats takes subnormal operands for zeros of the same sign. It rounds as
 * if the exponent had no lower limit, and gives a zero if the result is then below FLT_MIN (measured on an
 * H100). That is a property of the function that holds the operation, as files with different flags may be
 * linked.
 *
 * The device library has each maths function twice. The variant, whose name ends in FLUSHING_SUFFIX, was
 * built with the flag, as NVIDIA's maths functions are built with the flags of their caller. */
#ifndef HEDDLE_COMPILER_FLOATS_H
#define HEDDLE_COMPILER_FLOATS_H

#include "compiler/core/ir.h"

#define MODE_ATTRIBUTE "denormal-fp-math"
#define FLUSHING_SUFFIX "$ftz"
#define FLUSHING_ATTRIBUTE "denormal-fp-math-f32"
#define EITHER_MODE_SECTION "heddle.either_mode" /* of a function whose result flushing would not change */

/* What nvcc's flags say of division and square roots. With none of these, both are correctly rounded. */
#define APPROXIMATE_DIVISION "heddle-approximate-division"
#define FULL_RANGE_DIVISION "heddle-full-range-division"
#define APPROXIMATE_ROOT "heddle-approximate-root"

/* One of the four attributes above. Heddle's headers exempt the functions that compute bfloat16 in floats. */
bool function_has_float_flag(LLVMValueRef function, const char *flag);
bool float_flags_agree(LLVMValueRef function, LLVMValueRef other);

/* An operation on floats or doubles whose result depends on whether subnormal numbers count as zero. */
struct float_operation {
    LLVMOpcode opcode;
    const char *callee; /* how its name begins, if it is a call */
    const char *ptx;    /* for floats */
    enum {
        FLOAT_SIGN,     /* changes a sign bit */
        FLOAT_CHOICE,   /* compares, or picks a neighbouring whole number */
        FLOAT_FUNCTION, /* computes a result that is never subnormal */
        FLOAT_ROUNDING, /* computes one that may be */
    } kind;
};

const struct float_operation *float_operation_of(LLVMValueRef value); /* or NULL */
unsigned float_operand_count(LLVMValueRef operation);

/* Sends a call of a maths function that takes or gives floats to its variant. Leaves anything else alone. */
void call_flushing_variant(LLVMValueRef instruction);

/* On the CPU, a flush is a call of llvm.canonicalize, until the pass "float-mode" puts something in its
 * place. */
LLVMValueRef build_flush(LLVMBuilderRef builder, LLVMValueRef value);
bool is_flush(LLVMValueRef value);
void declare_dynamic_float_mode(LLVMModuleRef module); /* so that LLVM keeps them */

#endif
