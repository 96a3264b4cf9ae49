/* Heddle does not have Cambricon's driver API. Libraries include this header in every file, so it gives the
 * types that they keep in their own structs, and the one question that their inline functions ask. */
#ifndef CN_API_H_
#define CN_API_H_

#include <cnrt.h>

typedef enum { CN_SUCCESS, CN_ERROR_INVALID_VALUE = cnrtErrorArgsInvalid } CNresult;
typedef uint64_t CNdev, CNaddr;
typedef struct CNcontext_st *CNcontext;

typedef enum {
    CN_KERNEL_CLASS_BLOCK = cnrtFuncTypeBlock,
    CN_KERNEL_CLASS_UNION = cnrtFuncTypeUnion1,
    CN_KERNEL_CLASS_UNION2 = cnrtFuncTypeUnion2,
    CN_KERNEL_CLASS_UNION4 = cnrtFuncTypeUnion4,
    CN_KERNEL_CLASS_UNION8 = cnrtFuncTypeUnion8,
    CN_KERNEL_CLASS_UNION16 = cnrtFuncTypeUnion16
} KernelClass;

/* How many jobs of a class the device's cores amount to. */
static inline CNresult cnGetCtxMaxParallelUnionTasks(CNcontext context, KernelClass kind, int *count)
{
    cnrtDeviceProp_t device;
    (void)context;
    if (!count || kind < CN_KERNEL_CLASS_BLOCK || cnrtGetDeviceProperties(&device, 0) != cnrtSuccess)
        return CN_ERROR_INVALID_VALUE;
    *count = device.clusterCount * device.McorePerCluster / (int)kind;
    return CN_SUCCESS;
}

#endif
