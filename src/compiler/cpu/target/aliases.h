/* What is known of the memory that a kernel reaches. aliases.c and linear.c give the arguments. */
#ifndef HEDDLE_COMPILER_ALIASES_H
#define HEDDLE_COMPILER_ALIASES_H

#include "compiler/cpu/target/compilation.h"

#define STRUCT_ARGUMENT "heddle-struct" /* an attribute */

bool is_block_memory(LLVMValueRef pointer);  /* shared or local */
bool is_struct_argument(LLVMValueRef value); /* a parameter that points into the packed arguments */
bool reads_argument(LLVMValueRef value);     /* a load through one of those */
bool pointers_are_apart(const struct compilation *c, LLVMValueRef a, LLVMValueRef b);
bool kernel_may_synchronise(const struct compilation *c); /* with other blocks, or with the host */

/* Where a parameter, or a load from a struct parameter, has its value, if that is one fixed place. */
bool find_in_arguments(const struct compilation *c, LLVMValueRef value, unsigned *parameter,
                       uint32_t *offset);

/* Whether, while a block runs, each buffer that it touches is touched through its own parameter alone. If so,
 * the caller may rely on it. */
bool claim_arguments(struct compilation *c);

/* An address as a sum, whose first term is a pointer. */
enum linear_depth {
    INTO_STEPS, /* each index stays whole */
    INTO_SUMS,  /* of 64 bits; so far the result is exact */
    /* It is right only modulo a number that is at least twice any allocation's size. So if two addresses are
     * both accessed, and have the same terms, their difference is that of their constants. */
    INTO_EXTENSIONS,
    INTO_ALL, /* it is right if no index wraps, which will do for an estimate */
};
enum { MAX_LINEAR_TERMS = 10 };
struct linear {
    struct ir_step terms[MAX_LINEAR_TERMS];
    unsigned count;
    int64_t constant;
};
struct linear linear_address(const struct compilation *c, LLVMValueRef pointer, enum linear_depth depth);
unsigned object_bits(const struct compilation *c, LLVMValueRef pointer); /* its object's size, at most */
bool linear_same_terms(const struct linear *a, const struct linear *b);

#endif
