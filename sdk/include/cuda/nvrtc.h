/* Compiles device code while a program runs. The symbols are Heddle's own. Valid as C and as C++. */
#ifndef __NVRTC_H__
#define __NVRTC_H__

#include <stdlib.h>

typedef enum {
    NVRTC_SUCCESS,
    NVRTC_ERROR_OUT_OF_MEMORY,
    NVRTC_ERROR_PROGRAM_CREATION_FAILURE,
    NVRTC_ERROR_INVALID_INPUT,
    NVRTC_ERROR_INVALID_PROGRAM,
    NVRTC_ERROR_INVALID_OPTION,
    NVRTC_ERROR_COMPILATION,
    NVRTC_ERROR_BUILTIN_OPERATION_FAILURE,
    NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION,
    NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION,
    NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID,
    NVRTC_ERROR_INTERNAL_ERROR,
    NVRTC_ERROR_TIME_FILE_WRITE_FAILED,
    NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED,
    NVRTC_ERROR_PCH_CREATE_HEAP_EXHAUSTED,
    NVRTC_ERROR_PCH_CREATE,
    NVRTC_ERROR_CANCELLED,
    NVRTC_ERROR_TIME_TRACE_FILE_WRITE_FAILED
} nvrtcResult;

typedef struct _nvrtcProgram *nvrtcProgram;

#ifdef __cplusplus
extern "C" {
#endif

const char *nvrtcGetErrorString(nvrtcResult result) __asm__("cudaCompiler_NameResult");

#pragma push_macro("FAMILY")
#pragma push_macro("CALL")
#undef FAMILY
#undef CALL
#define FAMILY(title)
#define CALL(kind, name, parameters, meaning) \
    nvrtcResult nvrtc##name parameters __asm__("cudaCompiler_" #name);
#include "tables/nvrtc_calls.def"
#pragma pop_macro("FAMILY")
#pragma pop_macro("CALL")

#ifdef __cplusplus
}
#endif

#endif
