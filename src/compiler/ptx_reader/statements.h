/* The body of a function or of an asm statement. */
#ifndef HEDDLE_COMPILER_PTX_READER_STATEMENTS_H
#define HEDDLE_COMPILER_PTX_READER_STATEMENTS_H

#include "compiler/ptx_reader/emitter.h"

enum { MAX_ASM_REGISTERS = 4096 }; /* in one range of an asm statement */

/* The names that a .reg declares, with the lexer at its operands. Unless it is local, later asm statements
 * may use them too. */
GPtrArray *statement_registers(struct lexer *l, unsigned most_in_range);
bool statement_is_local(const struct syntax *syntax, const struct statement *statement);

LLVMValueRef routine_add_register(LLVMBuilderRef builder, struct routine *routine, LLVMTypeRef type);

/* Returns whether the name is new in that scope. */
bool routine_define(struct routine *routine, unsigned scope, const char *name, struct symbol symbol);

/* Leaves the builder in a block that has no end yet. */
void routine_emit(struct routine *routine, LLVMBuilderRef builder);

#endif
