/* The names and texts of statuses. The build compiles this file twice, once renamed to MUSA's spellings. */
#include <cuda/cuda_runtime_api.h>

#define EXPORT __attribute__((visibility("default")))

EXPORT const char *cudaGetErrorName(cudaError_t status)
{
    switch ((int)status) {
    case cudaSuccess: return "cudaSuccess";
#define STATUS(name, code, text) \
    case code: return "cudaError" #name;
#include <cuda/tables/statuses.def>
#undef STATUS
    default: return "unrecognized error code";
    }
}

EXPORT const char *cudaGetErrorString(cudaError_t status)
{
    switch ((int)status) {
    case cudaSuccess: return "no error";
#define STATUS(name, code, text) \
    case code: return text;
#include <cuda/tables/statuses.def>
#undef STATUS
    default: return "unrecognized error code";
    }
}
