// What differs from NVIDIA's libraries: refusals by name, faults, threads, and the CPU as several devices.
// RUN: %mcc %s -lmublas -lmufft -lmurand -o %t
// RUN: env HEDDLE_CPU_DEVICES=2 HEDDLE_THREADS=5 %t 2>&1 | FileCheck %s
#include <cstdio>
#include <dlfcn.h>
#include <mublasLt.h>
#include <mublas.h>
#include <mufft.h>
#include <murand_kernel.h>

const int N = 200;

__global__ void fill(float *x) {
  murand_state_philox4x32_10 state;
  murand_init(1, 0, blockIdx.x * N + threadIdx.x, &state);
  x[blockIdx.x * N + threadIdx.x] = murand(&state) % 3;
}

// An odd number of workers cuts the product unevenly.
int wrong_products(int device) {
  musaSetDevice(device);
  float *a, *c, one = 1, zero = 0;
  musaMallocManaged(&a, N * N * sizeof *a), musaMallocManaged(&c, N * N * sizeof *c);
  mublasHandle_t blas;
  mublasCreate(&blas);
  fill<<<N, N>>>(a);
  mublasSgemm(blas, MUBLAS_OP_T, MUBLAS_OP_N, N, N, N, &one, a, N, a, N, &zero, c, N);
  mublasDestroy(blas);
  int wrong = 0;
  for (int i = 0; i < N * N; i++) {
    float sum = 0;
    for (int k = 0; k < N; k++) sum += a[i % N * N + k] * a[i / N * N + k];
    wrong += sum != c[i] || sum == 0;
  }
  return wrong;
}

int main() {
  setlinebuf(stdout);
  // CHECK: wrong 0 0
  printf("wrong %d %d\n", wrong_products(1), wrong_products(0));
  // CHECK-NEXT: OpenBLAS has 1 thread, and the environment 0
  auto threads = (int (*)())dlsym(dlopen("libopenblas.so.0", RTLD_LAZY), "openblas_get_num_threads");
  printf("OpenBLAS has %d thread, and the environment %d\n", threads(), getenv("OPENBLAS_NUM_THREADS") != nullptr);

  murandGenerator_t generator;
  // CHECK-NEXT: no scrambled Sobol sequences
  // CHECK-NEXT: 103
  printf("%d\n", murandCreateGenerator(&generator, MURAND_RNG_QUASI_SCRAMBLED_SOBOL32));

  // Past Joe and Kuo's table too, a dimension puts one of its first 64 points in each 64th of the interval.
  // CHECK-NEXT: uneven 0
  murandDirectionVectors32_t *vectors;
  murandGetDirectionVectors32(&vectors, MURAND_DIRECTION_VECTORS_32_JOEKUO6);
  int uneven = 0;
  for (int dimension = 0; dimension < 20000; dimension++) {
    murandStateSobol32 state;
    murand_init(vectors[dimension], 1 << 20, &state);
    unsigned long long seen = 0;
    for (int i = 0; i < 64; i++) seen |= 1ULL << (murand(&state) >> 26);
    uneven += ~seen != 0;
  }
  printf("uneven %d\n", uneven);

  float *x, one = 1;
  musaMalloc(&x, 4096);
  mufftHandle plan = nullptr;
  mufftPlan1d(&plan, 8, MUFFT_C2C, 1);
  // CHECK-NEXT: 4 4
  printf("%d %d\n", mufftExecR2C(plan, x, (mufftComplex *)x), mufftExecC2C(plan, nullptr, (mufftComplex *)x, MUFFT_FORWARD));

  mublasHandle_t blas;
  mublasCreate(&blas);
  mublasLtMatmulDesc_t matmul;
  mublasLtMatrixLayout_t layout;
  mublasLtMatmulDescCreate(&matmul, MUBLAS_COMPUTE_32F, MUSA_R_32F);
  mublasLtMatrixLayoutCreate(&layout, MUSA_R_32F, 32, 32, 32);
  int order = MUBLASLT_ORDER_COL32;
  mublasLtMatrixLayoutSetAttribute(layout, MUBLASLT_MATRIX_LAYOUT_ORDER, &order, sizeof order);
  // CHECK-NEXT: does not support tiled orders
  // CHECK-NEXT: MUBLAS_STATUS_NOT_SUPPORTED
  puts(mublasLtGetStatusName(mublasLtMatmul((mublasLtHandle_t)blas, matmul, &one, x, layout, x, layout, &one, x, layout, x, layout,
                                            nullptr, nullptr, 0, 0)));

  // A bad address is the device's fault, not the host's, and later calls fail.
  // CHECK-NEXT: follows a pointer to 0x100, which is not device memory
  // CHECK-NEXT: 0 700 13
  int first = mublasSaxpy(blas, 64, &one, x, 1, (float *)256, 1), fault = musaDeviceSynchronize();
  printf("%d %d %d\n", first, fault, mublasSaxpy(blas, 64, &one, x, 1, x + 64, 1));
}
