/* The conventions of the IR that every stage takes: LLVM's own for NVIDIA's GPUs, and a few marks of ours. */
#ifndef HEDDLE_COMPILER_NVVM_H
#define HEDDLE_COMPILER_NVVM_H

#include "compiler/core/ir.h"

enum { NVVM_GENERIC = 0, NVVM_GLOBAL = 1, NVVM_SHARED = 3, NVVM_CONSTANT = 4 }; /* address spaces */

#define NVVM_TRIPLE "nvptx64-nvidia-cuda"
#define NVVM_DATA_LAYOUT "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"

#define CONSTANT_NOTE "heddle.constant"   /* metadata of a variable */
#define MANAGED_NOTE "heddle.managed"     /* metadata of a variable that was read from PTX or NVVM IR */
#define FROM_PTX_NOTE "heddle.from_ptx"   /* metadata of a module: each text of PTX that went into it */
#define FROM_NVVM_NOTE "heddle.from_nvvm" /* metadata of a module that was read from NVVM IR */
#define FROM_PTX "heddle-from-ptx"        /* an attribute of a function */
#define MAY_STRAY "heddle-may-stray"      /* of a function whose offsets may lead to another object */
#define GUESSED_POINTER "heddle-guessed"  /* of a parameter that may be a number after all */
#define SHARED_SECTION "heddle.shared"    /* of a shared variable that has left its address space */

static inline unsigned address_space_of(LLVMValueRef pointer)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

static inline bool defines_kernel(LLVMValueRef function)
{
    return LLVMGetFunctionCallConv(function) == LLVMPTXKernelCallConv && !LLVMIsDeclaration(function);
}

static inline bool is_from_ptx(LLVMValueRef function)
{
    return ir_get_attribute(function, LLVMAttributeFunctionIndex, FROM_PTX) != NULL;
}

static inline bool has_code_from_ptx(LLVMModuleRef module)
{
    return LLVMGetNamedMetadataNumOperands(module, FROM_PTX_NOTE) > 0;
}

/* The asm statement that an instruction calls, or NULL. */
static inline LLVMValueRef assembly_of(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction) ? LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)) : NULL;
}

bool is_indirect_call(LLVMValueRef instruction);
bool is_callee(LLVMUseRef use); /* of a call, and not just an argument */
bool has_address_taken(LLVMValueRef function);

void add_note(LLVMValueRef global, const char *note);
bool has_note(LLVMValueRef global, const char *note);

/* Whether the source said __constant__. Clang puts variables that are only const in the same space. */
bool is_declared_constant(LLVMValueRef global);

#endif
