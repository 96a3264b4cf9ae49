/* The body of one asm statement. */
#ifndef HEDDLE_COMPILER_PTX_READER_STATEMENTS_H
#define HEDDLE_COMPILER_PTX_READER_STATEMENTS_H

#include "compiler/ptx_reader/emitter.h"

/* The names that it declares, if any. Unless it is local, later asm statements may use them too. */
GPtrArray *statement_registers(const struct statement *statement);
bool statement_is_local(const struct syntax *syntax, const struct statement *statement);

LLVMValueRef routine_add_register(LLVMBuilderRef builder, struct routine *routine, LLVMTypeRef type);
void routine_define(struct routine *routine, unsigned scope, const char *name, LLVMValueRef value);

/* Leaves the builder in a block that has no end yet. */
void routine_emit(struct routine *routine, LLVMBuilderRef builder);

#endif
