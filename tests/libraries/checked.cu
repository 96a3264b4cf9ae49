// Under the checker, a library's results count as written, and what a call would overrun is reported.
// RUN: %nvcc %s -lcublas -lcufft -lcurand -o %t
// RUN: not %heddle check --json %t.json %t | FileCheck %s
// RUN: %python %S/../check/Inputs/expect.py %s %t.json
// CHECK: sum 512
// CHECK: ones 64
#include <cstdio>
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>

__global__ void round_up(float *x) { x[threadIdx.x] = x[threadIdx.x] > 0; }
__global__ void add(float *sum, const cufftComplex *spectrum) { *sum = spectrum[0].x > 0 ? spectrum[0].x : 0; }

int main() {
  float *a, *c, *sum, *gone, one = 1, zero = 0, pageable[64] = {};
  cufftComplex *spectrum;
  cudaMalloc(&a, 64 * sizeof *a), cudaMalloc(&gone, 64 * sizeof *a), cudaMalloc(&spectrum, 33 * sizeof *spectrum);
  cudaMallocManaged(&c, 64 * sizeof *c), cudaMallocManaged(&sum, sizeof *sum);
  cublasHandle_t blas;
  cufftHandle fft;
  curandGenerator_t random;
  cublasCreate(&blas), cufftPlan1d(&fft, 64, CUFFT_R2C, 1), curandCreateGenerator(&random, CURAND_RNG_PSEUDO_DEFAULT);

  curandGenerateUniform(random, a, 64);
  round_up<<<1, 64>>>(a);
  cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, 8, 8, 8, &one, a, 8, a, 8, &zero, c, 8);
  cufftExecR2C(fft, c, spectrum);
  add<<<1, 1>>>(sum, spectrum);
  cudaDeviceSynchronize();
  printf("sum %g\n", *sum);

  // The host's result shares a page with what a copy still uses.
  float *pinned;
  cudaMallocHost(&pinned, 2 * sizeof *pinned);
  cudaMemcpyAsync(pinned, a, sizeof *a, cudaMemcpyDeviceToHost);
  cublasSasum(blas, 64, a, 1, pinned + 1);
  printf("ones %g\n", pinned[1]);
  cudaFreeHost(pinned);

  cudaFree(gone);
  cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, 8, 8, 8, &one, a, 9, a, 8, &zero, c, 8); // BUG: out-of-bounds
  cublasSaxpy(blas, 64, &one, pageable, 1, a, 1); // BUG: host-pointer
  curandGenerateUniform(random, gone, 64); // BUG: use-after-free
  cufftExecR2C(fft, c, spectrum + 1); // BUG: out-of-bounds
  cublasDestroy(blas), cufftDestroy(fft), curandDestroyGenerator(random);
  cudaFree(a), cudaFree(c), cudaFree(sum), cudaFree(spectrum);
}
