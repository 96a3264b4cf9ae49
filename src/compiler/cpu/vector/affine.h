/* Arithmetic on shapes: given how two integers differ among a gang's threads, how does their sum, their
 * quotient or their comparison? */
#ifndef HEDDLE_COMPILER_AFFINE_H
#define HEDDLE_COMPILER_AFFINE_H

#include "compiler/cpu/vector/vectoriser.h"

enum { CONSTANT = 64 }; /* as `zeros` */

/* A struct shape to work on. `bits` is the integer's width, or 0 for a value of another type. */
struct affine {
    unsigned size, bits;
    unsigned depends, zeros;
    int64_t offsets[MAX_GANG];
};

struct affine affine_unknown(unsigned size, unsigned bits, unsigned depends);
struct affine affine_constant(unsigned size, unsigned bits, int64_t number);
struct affine affine_lanes(unsigned size); /* 0, 1, 2 and so on */

unsigned affine_varies(const struct affine *a);
void affine_normalise(struct affine *a);

/* Covers both, and keeps the offsets of the first. */
struct affine affine_meet(struct affine a, struct affine b);

struct affine affine_operate(LLVMOpcode opcode, struct affine a, struct affine b);
struct affine affine_add(struct affine a, struct affine b);
struct affine affine_multiply(struct affine a, struct affine b);
struct affine affine_compare(LLVMIntPredicate predicate, struct affine a, struct affine b);
struct affine affine_extend(struct affine a, unsigned bits, bool is_signed);
struct affine affine_truncate(struct affine a, unsigned bits);

/* shape.c. */
struct affine affine_of(struct vectoriser *v, LLVMValueRef value);

#endif
