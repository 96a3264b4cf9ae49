/* Compiles NVVM IR while a program runs. The symbols are Heddle's own. Valid as C and as C++. */
#ifndef NVVM_H
#define NVVM_H

#include <stdlib.h>

typedef enum {
    NVVM_SUCCESS,
    NVVM_ERROR_OUT_OF_MEMORY,
    NVVM_ERROR_PROGRAM_CREATION_FAILURE,
    NVVM_ERROR_IR_VERSION_MISMATCH,
    NVVM_ERROR_INVALID_INPUT,
    NVVM_ERROR_INVALID_PROGRAM,
    NVVM_ERROR_INVALID_IR,
    NVVM_ERROR_INVALID_OPTION,
    NVVM_ERROR_NO_MODULE_IN_PROGRAM,
    NVVM_ERROR_COMPILATION,
    NVVM_ERROR_CANCELLED
} nvvmResult;

typedef struct _nvvmProgram *nvvmProgram;

#ifdef __cplusplus
extern "C" {
#endif

const char *nvvmGetErrorString(nvvmResult result) __asm__("cudaNvvm_GetErrorString");

#pragma push_macro("FAMILY")
#pragma push_macro("CALL")
#undef FAMILY
#undef CALL
#define FAMILY(title)
#define CALL(kind, name, parameters, meaning) nvvmResult nvvm##name parameters __asm__("cudaNvvm_" #name);
#include "tables/nvvm_calls.def"
#pragma pop_macro("FAMILY")
#pragma pop_macro("CALL")

#ifdef __cplusplus
}
#endif

#endif
