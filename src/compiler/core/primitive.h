/* The table of primitives, as the compiler sees it. */
#ifndef HEDDLE_COMPILER_PRIMITIVE_H
#define HEDDLE_COMPILER_PRIMITIVE_H

#include "compiler/core/ir.h"

enum primitive {
    PRIMITIVE_NONE,
#define PRIMITIVE(name, kind, result, parameters) PRIMITIVE_##name,
#include "heddle/primitives.def"

#include "common/primitives.def"
#undef PRIMITIVE
    PRIMITIVE_COUNT
};

enum primitive_kind { KIND_NONE, KIND_INDEX, KIND_WARP, KIND_BLOCK, KIND_SERVICE };

enum primitive primitive_named(const char *function_name);
enum primitive primitive_of(LLVMValueRef value); /* that it calls */
enum primitive_kind primitive_kind(LLVMValueRef value);
bool reads_clock(LLVMValueRef value);

/* Tells the optimiser what it may assume of the primitives that the module declares. */
void primitive_describe_all(LLVMModuleRef module);

LLVMValueRef primitive_call(LLVMBuilderRef builder, enum primitive primitive, LLVMTypeRef result,
                            LLVMValueRef *arguments, unsigned count);

/* Calls one that gives 32 bits and takes no arguments. */
LLVMValueRef primitive_index(LLVMBuilderRef builder, enum primitive primitive);

/* The thread's number within its block, counted along x first. */
LLVMValueRef primitive_thread_number(LLVMBuilderRef builder);

/* A new local variable with the three axes of an index such as threadIdx, of which `x` is the first. */
LLVMValueRef primitive_index_variable(LLVMBuilderRef builder, enum primitive x, const char *name);

#endif
