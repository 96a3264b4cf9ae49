/* Cambricon's runtime API, in its current and its older spellings. Valid as C and as C++. */
#ifndef CNRT_H_
#define CNRT_H_

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum {
    cnrtSuccess = 0,
#pragma push_macro("RESULT")
#undef RESULT
#define RESULT(name, code, text) cnrtError##name = code,
#include "tables/cnrt_results.def"
#pragma pop_macro("RESULT")
    CNRT_RET_SUCCESS = cnrtSuccess
} cnrtRet_t;

typedef enum {
    cnrtMemcpyHostToDev,
    cnrtMemcpyDevToDev,
    cnrtMemcpyDevToHost,
    cnrtMemcpyHostToHost,
    cnrtMemcpyPeerToPeer,
    cnrtMemcpyNoDirection,
    CNRT_MEM_TRANS_DIR_HOST2DEV = cnrtMemcpyHostToDev,
    CNRT_MEM_TRANS_DIR_DEV2DEV,
    CNRT_MEM_TRANS_DIR_DEV2HOST,
    CNRT_MEM_TRANS_DIR_HOST2HOST,
    CNRT_MEM_TRANS_DIR_PEER2PEER,
    CNRT_MEM_TRANS_DIR_NODIR
} cnrtMemTransDir_t;

typedef enum {
    cnrtFuncTypeBlock = 1,
    cnrtFuncTypeUnion1 = 4,
    cnrtFuncTypeUnion2 = 8,
    cnrtFuncTypeUnion4 = 16,
    cnrtFuncTypeUnion8 = 32,
    cnrtFuncTypeUnion16 = 64,
    CNRT_FUNC_TYPE_BLOCK = cnrtFuncTypeBlock,
    CNRT_FUNC_TYPE_UNION1 = cnrtFuncTypeUnion1,
    CNRT_FUNC_TYPE_UNION2 = cnrtFuncTypeUnion2,
    CNRT_FUNC_TYPE_UNION4 = cnrtFuncTypeUnion4,
    CNRT_FUNC_TYPE_UNION8 = cnrtFuncTypeUnion8,
    CNRT_FUNC_TYPE_UNION16 = cnrtFuncTypeUnion16
} cnrtFunctionType_t;

typedef struct {
    unsigned x, y, z;
} cnrtDim3_t;

typedef uint64_t cnrtDev_t;
typedef struct cnrtQueue *cnrtQueue_t;
typedef struct cnrtNotifier *cnrtNotifier_t;
typedef struct cnrtKernelParamsBuffer *cnrtKernelParamsBuffer_t;

#define cnrtQueuePerThread ((cnrtQueue_t)1)
#define cnrtQueueLegacy ((cnrtQueue_t)2)

#ifndef CNRT_CHECK
#define CNRT_CHECK(call)                                                                              \
    do {                                                                                              \
        cnrtRet_t cnrt_checked = (call);                                                              \
        if (cnrt_checked != cnrtSuccess) {                                                            \
            printf("[%s:%d] CNRT error, code=%d(%s) \"%s\"\n", __FILE__, __LINE__, (int)cnrt_checked, \
                   cnrtGetErrorStr(cnrt_checked), #call);                                             \
            exit(-1);                                                                                 \
        }                                                                                             \
    } while (0)
#endif

#ifdef __cplusplus
extern "C" {
#endif

const char *cnrtGetErrorStr(cnrtRet_t result);
cnrtRet_t cnrtGetLastError(void);
cnrtRet_t cnrtGetLastErr(void);
void cnrtDestroy(void);

#pragma push_macro("FAMILY")
#pragma push_macro("CALL")
#undef FAMILY
#undef CALL
#define FAMILY(title)
#define CALL(kind, name, parameters, arguments) cnrtRet_t cnrt##name parameters;
#include "tables/cnrt_calls.def"
#pragma pop_macro("FAMILY")
#pragma pop_macro("CALL")

#ifdef __cplusplus
}

/* The forms in which the tutorial makes these calls. */
extern "C++" {

template <class T> inline cnrtRet_t cnrtMalloc(T **pointer, size_t bytes)
{
    return ::cnrtMalloc((void **)pointer, bytes);
}

inline cnrtRet_t cnrtKernelParamsBufferAddParam(cnrtKernelParamsBuffer_t *buffer, const void *value,
                                                size_t bytes)
{
    return ::cnrtKernelParamsBufferAddParam(*buffer, value, bytes);
}

template <class T>
inline cnrtRet_t cnrtLaunchKernel(T *kernel, cnrtDim3_t tasks, cnrtKernelParamsBuffer_t *buffer,
                                  cnrtFunctionType_t type, cnrtQueue_t queue)
{
    return ::cnrtLaunchKernel((const void *)kernel, tasks, buffer, type, queue);
}
}
#endif

#endif
