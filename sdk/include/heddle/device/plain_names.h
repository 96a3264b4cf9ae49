/* CUDA's first spellings of some intrinsics: without underscores, and with the rounding mode as an argument.
 */
#ifndef HEDDLE_DEVICE_PLAIN_NAMES_H
#define HEDDLE_DEVICE_PLAIN_NAMES_H

#include <device_types.h>

#define __HEDDLE_PLAIN(result, name, value, ...)               \
    __HEDDLE_YIELDING __HEDDLE_DEVICE result name(__VA_ARGS__) \
    {                                                          \
        return value;                                          \
    }
#define __HEDDLE_IN_MODE(name, ...)                        \
    mode == cudaRoundNearest  ? __##name##_rn(__VA_ARGS__) \
    : mode == cudaRoundZero   ? __##name##_rz(__VA_ARGS__) \
    : mode == cudaRoundPosInf ? __##name##_ru(__VA_ARGS__) \
                              : __##name##_rd(__VA_ARGS__)
#define __HEDDLE_PLAIN_OPERATION(name)                                             \
    __HEDDLE_PLAIN(double, name, __HEDDLE_IN_MODE(name, x, y), double x, double y, \
                   cudaRoundMode mode = cudaRoundNearest)
#define __HEDDLE_PLAIN_CONVERSION(to, name, from, usual) \
    __HEDDLE_PLAIN(to, name, __HEDDLE_IN_MODE(name, x), from x, cudaRoundMode mode = usual)

__HEDDLE_PLAIN_OPERATION(dadd)
__HEDDLE_PLAIN_OPERATION(dsub)
__HEDDLE_PLAIN_OPERATION(dmul)
__HEDDLE_PLAIN(double, fma, __HEDDLE_IN_MODE(fma, x, y, z), double x, double y, double z, cudaRoundMode mode)

__HEDDLE_PLAIN_CONVERSION(int, double2int, double, cudaRoundZero)
__HEDDLE_PLAIN_CONVERSION(unsigned, double2uint, double, cudaRoundZero)
__HEDDLE_PLAIN_CONVERSION(long long, double2ll, double, cudaRoundZero)
__HEDDLE_PLAIN_CONVERSION(unsigned long long, double2ull, double, cudaRoundZero)
__HEDDLE_PLAIN_CONVERSION(double, ll2double, long long, cudaRoundNearest)
__HEDDLE_PLAIN_CONVERSION(double, ull2double, unsigned long long, cudaRoundNearest)
__HEDDLE_PLAIN(double, int2double, x, int x, cudaRoundMode = cudaRoundNearest)
__HEDDLE_PLAIN(double, uint2double, x, unsigned x, cudaRoundMode = cudaRoundNearest)
__HEDDLE_PLAIN(double, float2double, x, float x, cudaRoundMode = cudaRoundNearest)

__HEDDLE_PLAIN(int, syncthreads_count, __syncthreads_count(predicate), bool predicate)
__HEDDLE_PLAIN(bool, syncthreads_and, __syncthreads_and(predicate), bool predicate)
__HEDDLE_PLAIN(bool, syncthreads_or, __syncthreads_or(predicate), bool predicate)

#endif
