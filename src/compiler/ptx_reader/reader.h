/* Reads PTX into IR. An image keeps inline PTX as written, which is what a GPU gets. For the CPU, each asm
 * statement becomes a function of ordinary instructions and primitives, so it is vectorised, checked and
 * profiled as C++ is.
 *
 *     asm("add.u32 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b))     =>     i32 @asm(i32 %a, i32 %b)
 *
 * A whole module becomes the IR that clang would give for C++ that keeps its addresses in integers.
 *
 * For both, lexer.c and syntax.c parse the statements, statements.c finds each instruction's row in
 * instructions.def, and the row names the function that emits it. module.h leads to what only modules have.
 */
#ifndef HEDDLE_COMPILER_PTX_READER_H
#define HEDDLE_COMPILER_PTX_READER_H

#include "compiler/core/nvvm.h"

/* The instructions that are written in C, in src/device/assembly. */
#define PTX_LIBRARY "device-assembly.bc"
#define PTX_LIBRARY_PREFIX "ptx." /* of their names */

/* Reads the asm statements of `source` into functions of `target`, which may be the same module. */
struct ptx_reader *ptx_reader_new(LLVMModuleRef source, LLVMModuleRef target);
void ptx_reader_free(struct ptx_reader *reader);

struct ptx_function {
    LLVMValueRef function; /* of the same type as the statement; NULL if there is a problem */
    const char *problem;   /* a sentence */
    bool suits_gpu;        /* the problem is an instruction that only a GPU has */
};

struct ptx_function ptx_read_asm(struct ptx_reader *reader, LLVMValueRef call);

enum { PTX_MAX_BYTES = 64 << 20 };

/* Whether this begins as a module of PTX must, with .version. */
bool ptx_is_module(const char *bytes, size_t size);

/* Returns the module, and the number of its .target. Or else it returns NULL, with a problem for the caller
 * to free: "name:line:column: error: ...". */
LLVMModuleRef ptx_read_module(const char *bytes, size_t size, const char *name, unsigned *architecture,
                              char **problem);

#endif
