/* A thin layer over LLVM's C API. A process compiles one thing, so there is one context. */
#ifndef HEDDLE_COMPILER_IR_H
#define HEDDLE_COMPILER_IR_H

#include <glib.h>
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <stdbool.h>
#include <stdint.h>

/* The loops over lists fetch the next element first, so the body may erase the current one. */
#define IR_EACH(type, item, first, next) \
    for (type item = (first), item##_next; (item) && (item##_next = next(item), true); (item) = item##_next)
#define EACH_FUNCTION(f, module) IR_EACH(LLVMValueRef, f, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define EACH_GLOBAL(g, module) IR_EACH(LLVMValueRef, g, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)
#define EACH_ALIAS(a, module) \
    IR_EACH(LLVMValueRef, a, LLVMGetFirstGlobalAlias(module), LLVMGetNextGlobalAlias)
#define EACH_BLOCK(b, function) \
    IR_EACH(LLVMBasicBlockRef, b, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock)
#define EACH_INSTRUCTION(i, block) \
    IR_EACH(LLVMValueRef, i, LLVMGetFirstInstruction(block), LLVMGetNextInstruction)
#define EACH_INSTRUCTION_OF(i, function) \
    IR_EACH(LLVMValueRef, i, ir_first_instruction(function), ir_next_instruction)
#define EACH_PHI(phi, block) \
    IR_EACH(LLVMValueRef, phi, LLVMIsAPHINode(LLVMGetFirstInstruction(block)), ir_next_phi)
#define EACH_USE(use, value) IR_EACH(LLVMUseRef, use, LLVMGetFirstUse(value), LLVMGetNextUse)
#define EACH_OPERAND(index, user) \
    for (unsigned index = 0; (index) < (unsigned)LLVMGetNumOperands(user); (index)++)

/* A list of values, or of types, as the two arguments that LLVM wants. */
#define IR_LIST(type, ...) (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}) / sizeof(type)
#define VALUES(...) IR_LIST(LLVMValueRef, __VA_ARGS__)
#define TYPES(...) IR_LIST(LLVMTypeRef, __VA_ARGS__)

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(LLVMBuilderRef, LLVMDisposeBuilder, NULL)

LLVMContextRef ir_context(void);
LLVMBuilderRef ir_builder(void);

/* Sets options of LLVM's for the rest of the process, spelt as for `opt`. */
#define IR_SET_OPTIONS(...) ir_set_options(IR_LIST(const char *, "", __VA_ARGS__))
void ir_set_options(const char *const *words, unsigned count);

/* Types and constants. */
LLVMTypeRef ir_int(unsigned bits);
LLVMTypeRef ir_pointer(void);
LLVMTypeRef ir_void(void);
LLVMTypeRef ir_element_type(LLVMTypeRef type);               /* of a vector, or else the type itself */
LLVMTypeRef ir_like(LLVMTypeRef model, LLVMTypeRef element); /* as many of `element` as `model` has lanes */
bool ir_is(LLVMValueRef value, LLVMTypeKind kind);
bool ir_element_is(LLVMValueRef value, LLVMTypeKind kind);  /* as a scalar, or in each lane */
LLVMValueRef ir_constant(LLVMTypeRef type, int64_t number); /* in every lane, if the type is a vector */
LLVMValueRef ir_real(LLVMTypeRef type, double number);      /* as ir_constant, for a floating type */
LLVMValueRef ir_bool(bool truth);
LLVMValueRef ir_int32(int64_t number);
LLVMValueRef ir_int64(int64_t number);
uint64_t ir_size_of(LLVMModuleRef module, LLVMTypeRef type);
uint64_t ir_variable_size(LLVMValueRef global);
uint64_t ir_round_up(uint64_t size, uint64_t alignment);

/* Looking at instructions. */
const char *ir_name(LLVMValueRef value);
bool ir_in_section(LLVMValueRef global, const char *section);
LLVMOpcode ir_opcode(LLVMValueRef value);   /* 0 for what is no instruction */
LLVMOpcode ir_operator(LLVMValueRef value); /* the opcode of a constant expression too */
LLVMValueRef ir_first_instruction(LLVMValueRef function);
LLVMValueRef ir_next_instruction(LLVMValueRef instruction);
unsigned ir_count_instructions(LLVMValueRef function);
unsigned ir_block_length(LLVMBasicBlockRef block);
LLVMValueRef ir_next_phi(LLVMValueRef phi);
LLVMValueRef ir_first_after_phis(LLVMBasicBlockRef block);
LLVMValueRef ir_first_after_allocas(LLVMValueRef function);
LLVMValueRef ir_incoming(LLVMValueRef phi, LLVMBasicBlockRef from);
LLVMValueRef ir_callee(LLVMValueRef value);            /* of a direct call, or else NULL */
bool ir_calls(LLVMValueRef value, const char *prefix); /* a function whose name begins so */
bool ir_calls_definition(LLVMValueRef value);          /* a function that has a body */
LLVMValueRef ir_address(LLVMValueRef value);           /* of a load, store or atomic, or else NULL */
LLVMTypeRef ir_accessed_type(LLVMValueRef access);
bool ir_is_atomic(LLVMValueRef value);   /* an atomic access of any kind */
bool ir_has_one_use(LLVMValueRef value); /* false for what is no instruction */
bool ir_is_volatile(LLVMValueRef value);
bool ir_is_extension(LLVMValueRef value);          /* of an integer, by its sign or by zeros */
bool ir_never_wraps(LLVMValueRef value);           /* as a signed number: LLVM's nsw */
LLVMValueRef ir_base_object(LLVMValueRef pointer); /* the one object it is derived from, or NULL */
GPtrArray *ir_base_objects(LLVMValueRef pointer, unsigned most); /* none if there may be more */

/* One index of a getelementptr adds `index * scale + constant` bytes; `index` is NULL if it is constant. */
struct ir_step {
    LLVMValueRef index;
    int64_t scale, constant;
};
struct ir_step ir_gep_step(LLVMModuleRef module, LLVMValueRef gep, unsigned operand);

/* Building. */
void ir_before(LLVMBuilderRef builder, LLVMValueRef instruction); /* takes its source line too */
void ir_after(LLVMBuilderRef builder, LLVMValueRef instruction);  /* and after any phis */
LLVMBasicBlockRef ir_append_block(LLVMValueRef function, const char *name);
LLVMValueRef ir_call(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef *arguments, unsigned count);
LLVMValueRef ir_declare(LLVMModuleRef module, const char *name, LLVMTypeRef result, LLVMTypeRef *parameters,
                        unsigned count);
LLVMValueRef ir_intrinsic(LLVMBuilderRef builder, const char *name, LLVMTypeRef *overloads,
                          unsigned overload_count, LLVMValueRef *arguments, unsigned count);
LLVMValueRef ir_offset(LLVMBuilderRef builder, LLVMValueRef pointer, LLVMValueRef bytes);
LLVMValueRef ir_step_by(LLVMBuilderRef builder, LLVMValueRef pointer, LLVMValueRef index, int64_t scale);
LLVMValueRef ir_repeat_byte(LLVMBuilderRef builder, LLVMValueRef byte, LLVMTypeRef word);
LLVMValueRef ir_load(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef address, unsigned alignment);
LLVMValueRef ir_store(LLVMBuilderRef builder, LLVMValueRef value, LLVMValueRef address, unsigned alignment);
LLVMValueRef ir_load_invariant(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef base, size_t offset);
LLVMValueRef ir_local(LLVMValueRef function, LLVMTypeRef type, const char *name); /* an alloca in the entry */
LLVMValueRef ir_splat(LLVMBuilderRef builder, LLVMValueRef scalar, unsigned lanes);
LLVMValueRef ir_shuffle(LLVMBuilderRef builder, LLVMValueRef vector, const unsigned *lanes, unsigned count);
LLVMValueRef ir_slice(LLVMBuilderRef builder, LLVMValueRef vector, unsigned first, unsigned step,
                      unsigned count);
LLVMValueRef ir_concatenate(LLVMBuilderRef builder, const LLVMValueRef *vectors,
                            unsigned count); /* all alike */
void ir_add_incoming(LLVMValueRef phi, LLVMValueRef value, LLVMBasicBlockRef from);

/* A loop that counts from 0, and runs at least once. The first returns the counter. */
LLVMValueRef ir_open_loop(LLVMBuilderRef builder, const char *name);
void ir_close_loop(LLVMBuilderRef builder, LLVMValueRef counter, unsigned step, LLVMValueRef bound);

/* Editing. */
void ir_replace(LLVMValueRef instruction, LLVMValueRef value);  /* and erases it */
void ir_move(LLVMBuilderRef builder, LLVMValueRef instruction); /* to there, with its own name and line */
void ir_set_metadata(LLVMValueRef instruction, const char *kind, LLVMValueRef node);
LLVMValueRef ir_metadata(LLVMValueRef instruction, const char *kind);
GPtrArray *ir_named_metadata(LLVMModuleRef module, const char *name); /* its nodes */
LLVMValueRef ir_empty_node(void);
LLVMValueRef ir_node_of(LLVMValueRef constant);

/* Moves what precedes `instruction` into a new block, which takes over the predecessors and is returned. */
LLVMBasicBlockRef ir_split_before(LLVMValueRef instruction);

/* Splits before `instruction`, and goes from there to a new, empty block if `condition` holds. Returns that
 * block, with the builder in it; the caller ends it. It is LLVM's SplitBlockAndInsertIfThen. */
LLVMBasicBlockRef ir_insert_if_then(LLVMBuilderRef builder, LLVMValueRef condition, LLVMValueRef instruction,
                                    const char *name);

/* Replaces the globals for which `make` returns a value, wherever `function` uses them, even deep in a
 * constant expression. `make` is asked once for each, with the builder in the entry block. */
typedef LLVMValueRef ir_global_maker(LLVMBuilderRef builder, LLVMValueRef global, void *data);
void ir_replace_globals(LLVMValueRef function, ir_global_maker *make, void *data);

/* Attributes. `index` is LLVMAttributeFunctionIndex, or a parameter's number counted from 1. Our own have
 * names that begin with "heddle-", and no value; so may those of "nvvm.". */
LLVMAttributeRef ir_attribute(const char *name, uint64_t value);
LLVMAttributeRef ir_get_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
void ir_add_attribute(LLVMValueRef function_or_call, LLVMAttributeIndex index, const char *name,
                      uint64_t value);
void ir_remove_attribute(LLVMValueRef function_or_call, LLVMAttributeIndex index, const char *name);
unsigned ir_argument_alignment(LLVMValueRef call, unsigned index); /* counted from 0 */
void ir_make_pure(LLVMValueRef function);

#endif
