/* Inline PTX on the CPU. An image keeps it as written, which is what a GPU gets. For the CPU, each asm
 * statement becomes a function of ordinary instructions and primitives, so it is vectorised, checked and
 * profiled as C++ is. */
#ifndef HEDDLE_COMPILER_ASSEMBLY_H
#define HEDDLE_COMPILER_ASSEMBLY_H

#include "compiler/core/nvvm.h"

/* The instructions that are written in C, in src/device/assembly. */
#define ASSEMBLY_LIBRARY "device-assembly.bc"

/* Translates the asm statements of `source` into functions of `target`, which may be the same module. */
struct assembler *assembler_new(LLVMModuleRef source, LLVMModuleRef target);
void assembler_free(struct assembler *assembler);

struct assembly {
    LLVMValueRef function; /* of the same type as the statement; NULL if there is a problem */
    const char *problem;   /* a sentence */
    bool suits_gpu;        /* the problem is an instruction that only a GPU has */
};

struct assembly assembler_translate(struct assembler *assembler, LLVMValueRef call);

#endif
