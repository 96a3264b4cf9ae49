/* How unit_optimise() runs LLVM's own passes. */
#ifndef HEDDLE_COMPILER_INSTCOMBINE_H
#define HEDDLE_COMPILER_INSTCOMBINE_H

#include <llvm-c/Transforms/PassBuilder.h>

/* LLVMRunPasses, but safe from instcombine's faults. It protects what it finds at the start, so a pass that
 * makes masked loads must not share a call with an instcombine that follows it. */
LLVMErrorRef run_passes_without_bad_folds(LLVMModuleRef module, const char *passes,
                                          LLVMTargetMachineRef machine, LLVMPassBuilderOptionsRef options);

#endif
