/* Makes room for a local variable that is read or written as a larger type, as in `*(long *)&a_float` or
 * `*(float4 *)&a_float3`. With nvcc the bytes that exist survive. LLVM drops the access, and with it what
 * the kernel computes from it. */
#ifndef HEDDLE_COMPILER_PUNS_H
#define HEDDLE_COMPILER_PUNS_H

#include <llvm-c/Core.h>

/* Must precede each run of sroa that may be the first to see such an access. */
void widen_punned_locals(LLVMModuleRef module);

#endif
