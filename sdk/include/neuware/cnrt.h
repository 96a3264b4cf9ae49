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
    /* The older names, for the results that stand in their place. */
    CNRT_RET_SUCCESS = cnrtSuccess,
    CNRT_RET_ERR_INVALID = cnrtErrorArgsInvalid,
    CNRT_RET_ERR_NOMEM = cnrtErrorNoMem,
    CNRT_RET_ERR_NODEV = cnrtErrorNoDevice,
    CNRT_RET_ERR_BUSY = cnrtErrorBusy,
    CNRT_RET_ERR_UNSUPPORTED = cnrtErrorNotSupport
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
    cnrtFuncTypeMutable = -1, /* no launch can have it */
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

typedef enum {
#pragma push_macro("ATTRIBUTE")
#undef ATTRIBUTE
#define ATTRIBUTE(name, number, field, value) cnrtAttr##name = number,
#include "tables/cnrt_attributes.def"
#pragma pop_macro("ATTRIBUTE")
} cnrtDeviceAttr_t;

typedef struct {
    char name[256];
    int major, minor, ISAVersion, maxDim[3];
    int clusterCount, McorePerCluster, maxClusterCountPerUnionTask, maxClusterPerUnionLimitTask;
    int NramSizePerMcore, WramSizePerMcore, SramSizePerMcore, maxL2CacheSize; /* in bytes */
    int ipuClockRate, memClockRate;                                           /* in kHz */
    int gmemBusWidth, totalMem;                                               /* in bits and MiB */
    size_t totalGlobalMemSize;
} cnrtDeviceProp_t;

typedef enum {
    CNRT_INVALID = 0,
    CNRT_FLOAT16 = 0x12,
    CNRT_FLOAT32,
    CNRT_FLOAT64,
    CNRT_BFLOAT16,
    CNRT_INT8 = 0x21,
    CNRT_INT16,
    CNRT_INT32,
    CNRT_UINT8 = 0x31,
    CNRT_UINT16,
    CNRT_UINT32
} cnrtDataType_t;

typedef enum {
    cnrtUnknown,
    cnrtDouble,
    cnrtFloat,
    cnrtHalf,
    cnrtBfloat,
    cnrtUint = 0x12,
    cnrtUshort,
    cnrtUchar,
    cnrtInt = 0x22,
    cnrtShort,
    cnrtChar
} cnrtDataType_V2_t;

typedef enum {
    cnrtRounding_rn,
    cnrtRounding_rz,
    cnrtRounding_rd,
    cnrtRounding_ru,
    cnrtRounding_ro,
    cnrtRounding_rm
} cnrtRoundingMode_t;

typedef enum { cnrtMemTypeUnregistered, cnrtMemTypeHost, cnrtMemTypeDevice } cnrtMemType_t;

typedef struct {
    cnrtMemType_t type;
    int device;
    size_t size; /* of the allocation */
    void *devicePointer, *hostPointer, *deviceBasePointer;
} cnrtPointerAttributes_t;

enum { CNRT_NOTIFIER_DEFAULT = 0, CNRT_NOTIFIER_DISABLE_TIMING_SW = 2, CNRT_NOTIFIER_DISABLE_TIMING_ALL = 4 };

typedef uint64_t cnrtDev_t;
typedef struct cnrtQuantizedParam *cnrtQuantizedParam_t;
typedef struct cnrtKernelInitParam *cnrtKernelInitParam_t;
typedef struct cnrtQueue *cnrtQueue_t;
typedef struct cnrtNotifier *cnrtNotifier_t;
typedef struct cnrtKernelParamsBuffer *cnrtKernelParamsBuffer_t;

#define cnrtQueuePerThread ((cnrtQueue_t)1)
#define cnrtQueueLegacy ((cnrtQueue_t)2)

#ifndef CNRT_CHECK_PRINT_CHANNEL
#define CNRT_CHECK_PRINT_CHANNEL stdout
#endif
#ifndef CNRT_CHECK_ERROR_BEHAVIOR
#define CNRT_CHECK_ERROR_BEHAVIOR(result) exit(-1)
#endif
#ifndef CNRT_CHECK
#define CNRT_CHECK(call)                                                                            \
    do {                                                                                            \
        cnrtRet_t cnrt_checked = (call);                                                            \
        if (cnrt_checked != cnrtSuccess) {                                                          \
            fprintf(CNRT_CHECK_PRINT_CHANNEL, "[%s:%d] CNRT error, code=%d(%s) \"%s\"\n", __FILE__, \
                    __LINE__, (int)cnrt_checked, cnrtGetErrorStr(cnrt_checked), #call);             \
            CNRT_CHECK_ERROR_BEHAVIOR(cnrt_checked);                                                \
        }                                                                                           \
    } while (0)
#endif

#ifdef __cplusplus
extern "C" {
#endif

const char *cnrtGetErrorStr(cnrtRet_t result);
const char *cnrtGetErrorName(cnrtRet_t result);
cnrtRet_t cnrtGetLastError(void);
cnrtRet_t cnrtGetLastErr(void);
cnrtRet_t cnrtPeekAtLastError(void);
void cnrtDestroy(void);

/* What the older CNRT_CHECK called. */
void cnrtCheck(cnrtRet_t result, const char *call, const char *file, int line);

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

extern "C++" {

/* What the name meant before there was a _V2. */
inline cnrtRet_t cnrtInvokeKernel(const void *kernel, cnrtDim3_t tasks, cnrtKernelParamsBuffer_t buffer,
                                  cnrtFunctionType_t type, cnrtQueue_t queue)
{
    return cnrtInvokeKernel_V2(kernel, tasks, buffer, type, queue);
}

/* The forms in which the tutorial makes these calls. */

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
