// cuBLASLt's descriptors in the program's own storage, their defaults, and the layouts of the libraries' structs.
// RUN: %nvcc %s -lcublasLt -o %t && %t | FileCheck %s
#include <cstddef>
#include <cstdio>
#include <cublasLt.h>
#include <curand_kernel.h>

static_assert(sizeof(cublasLtMatrixLayoutOpaque_t) == 64 && sizeof(cublasLtMatmulDescOpaque_t) == 256);
static_assert(sizeof(cublasLtMatmulPreferenceOpaque_t) == 64 && sizeof(cublasLtMatrixTransformDescOpaque_t) == 64);
static_assert(sizeof(cublasLtMatmulAlgo_t) == 64 && sizeof(cublasLtMatmulHeuristicResult_t) == 96);
static_assert(offsetof(cublasLtMatmulHeuristicResult_t, state) == 72 && offsetof(cublasLtMatmulHeuristicResult_t, reserved) == 80);
static_assert(offsetof(curandStateXORWOW_t, boxmuller_extra_double) == 40 && offsetof(curandStateMRG32k3a_t, boxmuller_flag) == 24);
static_assert(offsetof(curandStatePhilox4_32_10_t, STATE) == 40 && alignof(curandStatePhilox4_32_10_t) == 16);
static_assert(sizeof(curandStateSobol32_t) == 140 && sizeof(curandStateScrambledSobol64_t) == 536);
static_assert(offsetof(curandStateMtgp32_t, k) == 4104 && offsetof(mtgp32_kernel_params_t, sh1_tbl) == 39200);

// Prints the attributes that are not 0.
template <class Descriptor, class Attribute>
void show(int status, Descriptor *descriptor, cublasStatus_t (*get)(Descriptor *, Attribute, void *, size_t, size_t *)) {
  printf("%d:", status);
  for (int attribute = 0; attribute < 64; attribute++) {
    unsigned long long value = 0;
    size_t size;
    if (!get(descriptor, (Attribute)attribute, nullptr, 0, &size) && !get(descriptor, (Attribute)attribute, &value, size, nullptr) && value)
      printf(" %d=%llx", attribute, value);
  }
  puts(";");
}

int main() {
  cublasLtMatrixLayoutOpaque_t layout;
  cublasLtMatmulDescOpaque_t product;
  cublasLtMatmulPreferenceOpaque_t preference;
  cublasLtMatrixTransformDescOpaque_t transform;
  // CHECK: 0: 2=2 3=2 4=2 5=1;
  show(cublasLtMatrixLayoutInit(&layout, CUDA_R_32F, 2, 2, 2), &layout, cublasLtMatrixLayoutGetAttribute);
  // CHECK-NEXT: 0: 0=44 6=2 7=1 22=ffffffff 26=ffffffff;
  show(cublasLtMatmulDescInit(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F), &product, cublasLtMatmulDescGetAttribute);
  // CHECK-NEXT: 0: 3=7 5=100 6=100 7=100 8=100 12=ffffffffffffffff;
  show(cublasLtMatmulPreferenceInit(&preference), &preference, cublasLtMatmulPreferenceGetAttribute);
  // CHECK-NEXT: 0: 0=1;
  show(cublasLtMatrixTransformDescInit(&transform, CUDA_R_64F), &transform, cublasLtMatrixTransformDescGetAttribute);
  // CHECK-NEXT: too small 3
  printf("too small %d\n", cublasLtMatmulPreferenceInit_internal(&preference, 8));

  // A descriptor may be copied.
  cublasLtHandle_t handle;
  cublasLtCreate(&handle);
  cublasLtMatrixLayoutOpaque_t copy = layout;
  float *a, one = 1, zero = 0;
  cudaMallocManaged(&a, 8 * sizeof *a);
  for (int i = 0; i < 4; i++) a[i] = i + 1;
  int status = cublasLtMatmul(handle, &product, &one, a, &layout, a, &layout, &zero, a + 4, &copy, a + 4, &copy, nullptr, nullptr, 0, 0);
  cudaDeviceSynchronize();
  // CHECK-NEXT: 0: 7 10 15 22
  printf("%d: %g %g %g %g\n", status, a[4], a[5], a[6], a[7]);
}
