/* Makes a store fault if its pointer is plainly null, or was never set. nvcc puts a trap there. LLVM would
 * delete the store with all that leads to it, and the launch would succeed. */
#ifndef HEDDLE_COMPILER_NULLS_H
#define HEDDLE_COMPILER_NULLS_H

#include <llvm-c/Core.h>

/* Needs: local pointers in registers, and no simplifycfg or instcombine since. */
void trap_null_stores(LLVMModuleRef module, void (*build_trap)(LLVMBuilderRef builder));

#endif
