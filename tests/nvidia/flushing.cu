// Which instructions of the PTX flush, and which approximate. No GPU is needed.
// RUN: %nvcc -ptx %s -o - --use_fast_math | FileCheck %s --check-prefixes=CHECK,FAST
// RUN: %nvcc -ptx %s -o - -prec-div=true --use_fast_math -prec-sqrt=true | FileCheck %s --check-prefixes=CHECK,PRECISE
// RUN: %nvcc -ptx %s -o - -ftz=true -prec-div=false | FileCheck %s --check-prefixes=CHECK,FULL
// RUN: %nvcc -ptx %s -o - -ftz=false --use_fast_math | not grep -F .ftz
#include <cuda_bf16.h>

// CHECK-DAG: .const {{.*}}declared
// CHECK-DAG: .global {{.*}}only_const
__constant__ int declared[2] = {1, 2};
__device__ const int only_const[2] = {3, 4};

extern "C" {

// CHECK-LABEL: .entry floats(
// FAST: div.approx.ftz.f32
// FAST: sqrt.approx.ftz.f32
// PRECISE: div.rn.ftz.f32
// PRECISE: sqrt.rn.ftz.f32
// FULL: div.full.ftz.f32
// FULL: sqrt.rn.ftz.f32
// CHECK: mul.rz.ftz.f32
// CHECK: fma.rn.f32
// CHECK: neg.ftz.f32
__global__ void floats(float *p) { *p = -__fmaf_ieee_rn(__fmul_rz(sqrtf(p[0] / p[1]), p[2]), p[3], p[4]); }

// CHECK-LABEL: .entry others(
// CHECK-NOT: {{(add|abs|setp.lt)\.ftz|ftz.f16}}
// CHECK: ret;
__global__ void others(__nv_bfloat16 *brains, __half *halves, int *bits, int i)
{
    brains[0] = brains[0] + brains[1];
    bits[0] = __heq(halves[0], halves[1]) + declared[i] + only_const[i];
    *(float *)&bits[1] = __int_as_float(__float_as_int(*(float *)&bits[2]) & 0x7fffffff);
}
}
