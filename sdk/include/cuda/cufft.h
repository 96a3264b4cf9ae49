/* cuFFT. Transforms are not normalised, and the last dimension is the contiguous one. Valid as C and as C++.
 */
#ifndef _CUFFT_H_
#define _CUFFT_H_

#include "cuComplex.h"
#include "cuda_runtime_api.h"
#include "library_types.h"

#define CUFFT_VER_MAJOR 12
#define CUFFT_VER_MINOR 0
#define CUFFT_VER_PATCH 0
#define CUFFT_VER_BUILD 0
#define CUFFT_VERSION (CUFFT_VER_MAJOR * 1000 + CUFFT_VER_MINOR * 100 + CUFFT_VER_PATCH)
#define CUFFTAPI

#define CUFFT_FORWARD (-1)
#define CUFFT_INVERSE 1

typedef enum cufftResult_t {
    CUFFT_SUCCESS,
    CUFFT_INVALID_PLAN,
    CUFFT_ALLOC_FAILED,
    CUFFT_INVALID_TYPE,
    CUFFT_INVALID_VALUE,
    CUFFT_INTERNAL_ERROR,
    CUFFT_EXEC_FAILED,
    CUFFT_SETUP_FAILED,
    CUFFT_INVALID_SIZE,
    CUFFT_UNALIGNED_DATA,
    CUFFT_INCOMPLETE_PARAMETER_LIST,
    CUFFT_INVALID_DEVICE,
    CUFFT_PARSE_ERROR,
    CUFFT_NO_WORKSPACE,
    CUFFT_NOT_IMPLEMENTED,
    CUFFT_LICENSE_ERROR,
    CUFFT_NOT_SUPPORTED,
    CUFFT_MISSING_DEPENDENCY,
    CUFFT_NVRTC_FAILURE,
    CUFFT_NVJITLINK_FAILURE,
    CUFFT_NVSHMEM_FAILURE
} cufftResult;

typedef enum cufftType_t {
    CUFFT_C2C = 0x29,
    CUFFT_R2C = 0x2a,
    CUFFT_C2R = 0x2c,
    CUFFT_Z2Z = 0x69,
    CUFFT_D2Z = 0x6a,
    CUFFT_Z2D = 0x6c
} cufftType;

typedef enum cufftResult_t cufftResult_t;
typedef enum cufftType_t cufftType_t;
typedef int cufftHandle;
typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;

#ifdef __cplusplus
extern "C" {
#endif

cufftResult cufftCreate(cufftHandle *plan);
cufftResult cufftDestroy(cufftHandle plan);
cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream);
cufftResult cufftSetAutoAllocation(cufftHandle plan, int allocates);
cufftResult cufftSetWorkArea(cufftHandle plan, void *work);
cufftResult cufftGetSize(cufftHandle plan, size_t *work_bytes);
cufftResult cufftGetVersion(int *version);
cufftResult cufftGetProperty(libraryPropertyType property, int *value);

cufftResult cufftPlan1d(cufftHandle *plan, int nx, cufftType type, int batch);
cufftResult cufftMakePlan1d(cufftHandle plan, int nx, cufftType type, int batch, size_t *work_bytes);
cufftResult cufftGetSize1d(cufftHandle plan, int nx, cufftType type, int batch, size_t *work_bytes);
cufftResult cufftEstimate1d(int nx, cufftType type, int batch, size_t *work_bytes);

cufftResult cufftPlan2d(cufftHandle *plan, int nx, int ny, cufftType type);
cufftResult cufftMakePlan2d(cufftHandle plan, int nx, int ny, cufftType type, size_t *work_bytes);
cufftResult cufftGetSize2d(cufftHandle plan, int nx, int ny, cufftType type, size_t *work_bytes);
cufftResult cufftEstimate2d(int nx, int ny, cufftType type, size_t *work_bytes);

cufftResult cufftPlan3d(cufftHandle *plan, int nx, int ny, int nz, cufftType type);
cufftResult cufftMakePlan3d(cufftHandle plan, int nx, int ny, int nz, cufftType type, size_t *work_bytes);
cufftResult cufftGetSize3d(cufftHandle plan, int nx, int ny, int nz, cufftType type, size_t *work_bytes);
cufftResult cufftEstimate3d(int nx, int ny, int nz, cufftType type, size_t *work_bytes);

cufftResult cufftPlanMany(cufftHandle *plan, int rank, int *sizes, int *input_sizes, int input_stride,
                          int input_distance, int *output_sizes, int output_stride, int output_distance,
                          cufftType type, int batch);
cufftResult cufftMakePlanMany(cufftHandle plan, int rank, int *sizes, int *input_sizes, int input_stride,
                              int input_distance, int *output_sizes, int output_stride, int output_distance,
                              cufftType type, int batch, size_t *work_bytes);
cufftResult cufftGetSizeMany(cufftHandle plan, int rank, int *sizes, int *input_sizes, int input_stride,
                             int input_distance, int *output_sizes, int output_stride, int output_distance,
                             cufftType type, int batch, size_t *work_bytes);
cufftResult cufftEstimateMany(int rank, int *sizes, int *input_sizes, int input_stride, int input_distance,
                              int *output_sizes, int output_stride, int output_distance, cufftType type,
                              int batch, size_t *work_bytes);

cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long *sizes, long long *input_sizes,
                                long long input_stride, long long input_distance, long long *output_sizes,
                                long long output_stride, long long output_distance, cufftType type,
                                long long batch, size_t *work_bytes);
cufftResult cufftGetSizeMany64(cufftHandle plan, int rank, long long *sizes, long long *input_sizes,
                               long long input_stride, long long input_distance, long long *output_sizes,
                               long long output_stride, long long output_distance, cufftType type,
                               long long batch, size_t *work_bytes);

cufftResult cufftExecC2C(cufftHandle plan, cufftComplex *input, cufftComplex *output, int direction);
cufftResult cufftExecR2C(cufftHandle plan, cufftReal *input, cufftComplex *output);
cufftResult cufftExecC2R(cufftHandle plan, cufftComplex *input, cufftReal *output);
cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex *input, cufftDoubleComplex *output,
                         int direction);
cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal *input, cufftDoubleComplex *output);
cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex *input, cufftDoubleReal *output);

#ifdef __cplusplus
}
#endif

#endif
