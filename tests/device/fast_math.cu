// Ordinary kernels under --use_fast_math run in the processor's flush mode, where flushing costs nothing.
// RUN: %nvcc --use_fast_math %s -o %t && env HEDDLE_LOG=compile %t 2>&1 | FileCheck %s
#include <cuda_bf16.h>

// CHECK: ordinary(
// CHECK-NOT: extra work
__global__ void ordinary(float *x, const __half *halves, __nv_bfloat16 *brains, int count)
{
    double sum = 0;
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        sum += fmaxf(x[i], brains[i]) * 0.1;
    float mean = sum / count, power;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(mean));
    brains[threadIdx.x] = tanhf(power) * sinf(mean) / sqrtf(halves[0] * halves[1] / halves[2]);
    atomicAdd(x, logf(mean));
}

// CHECK: with_doubles(
// CHECK: fast_math.cu:[[#@LINE+1]]: this keeps subnormal numbers, so flushing the others takes extra work
__global__ void with_doubles(float *x, double *sum) { *sum += x[0] * x[1]; }

int main()
{
    void *memory;
    cudaMalloc(&memory, 1024);
    cudaMemset(memory, 0, 1024);
    ordinary<<<1, 32>>>((float *)memory, (__half *)memory + 200, (__nv_bfloat16 *)memory + 300, 64);
    cudaDeviceSynchronize();
    with_doubles<<<1, 1>>>((float *)memory, (double *)memory + 1);
    return cudaDeviceSynchronize();
}
