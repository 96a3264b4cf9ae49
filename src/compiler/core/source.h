/* Where code came from, as messages name it. The caller frees each result. */
#ifndef HEDDLE_COMPILER_SOURCE_H
#define HEDDLE_COMPILER_SOURCE_H

#include <llvm-c/Core.h>

/* Clang stores a path as what it shares with the current folder, and the rest. This joins them if need be. */
char *source_path(const char *folder, unsigned folder_length, const char *file, unsigned file_length);

/* "file:line", in the user's own source if that is near. */
char *source_place(LLVMValueRef instruction);

char *source_name(LLVMValueRef global); /* demangled */

#endif
