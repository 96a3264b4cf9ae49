// With an alpha of 0, which operands' NaN reaches the result. Inputs/zero_alpha.out is what an H200 printed, with CUDA 13.0.
// A group has a letter for each of A, B and the result: N if its NaN comes through, and a dot if not.
// trsm is left out, as its answers depend on the size.
// RUN: %nvcc %s -lcublas -o %t && %t | diff - %S/Inputs/zero_alpha.out
#include <math.h>
#include <cstdio>
#include <initializer_list>
#include <cublas_v2.h>

const auto N = CUBLAS_OP_N, T = CUBLAS_OP_T;
const auto LOWER = CUBLAS_FILL_MODE_LOWER;
const auto LEFT = CUBLAS_SIDE_LEFT, RIGHT = CUBLAS_SIDE_RIGHT;
const auto DIAG = CUBLAS_DIAG_NON_UNIT;
cublasHandle_t h;
const int n = 5;
void *operands[3], *scalars, **arrays;

template <class Real> void fill(void *to, Real value) {
  Real values[2 * n * n];
  for (Real &each : values) each = value;
  cudaMemcpy(to, values, sizeof values, cudaMemcpyDefault);
}

// The groups are for a beta of 0, 1 and 2, with the scalars on the host and then on the device.
template <class Real> void show(const char *name, cublasStatus_t call(Real *alpha, Real *beta)) {
  printf("%-16s", name);
  for (auto mode : {CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE})
    for (Real beta : {0, 1, 2}) {
      Real held[4] = {0, 0, beta, 0}, *alpha = mode ? (Real *)scalars : held, first;
      cudaMemcpy(scalars, held, sizeof held, cudaMemcpyDefault);
      cublasSetPointerMode(h, mode);
      putchar(' ');
      for (void *spoilt : operands) {
        for (void *operand : operands) fill<Real>(operand, operand == spoilt ? NAN : 1);
        int status = call(alpha, alpha + 2);
        cudaMemcpy(&first, operands[2], sizeof first, cudaMemcpyDefault);
        putchar(status ? '!' : first != first ? 'N' : '.');
      }
    }
  puts("");
}

#define SHOW(name, routine, ...) \
  show<R>(name, [](R *real_alpha, R *real_beta) { \
    [[maybe_unused]] E *a = (E *)operands[0], *b = (E *)operands[1], *c = (E *)operands[2]; \
    [[maybe_unused]] E *alpha = (E *)real_alpha, *beta = (E *)real_beta, **each = (E **)arrays; \
    return cublas##routine(h, __VA_ARGS__); \
  });
#define CASE(routine, ...) SHOW(#routine, routine, __VA_ARGS__)
#define VARIANT(routine, option, ...) SHOW(#routine " " #option, routine, option, __VA_ARGS__)

#define COMMON(L, ger, sbmv, spmv, spr, spr2) \
  CASE(L##axpy, n, alpha, a, 1, c, 1) \
  VARIANT(L##gemv, N, n, n, alpha, a, n, b, 1, beta, c, 1) \
  VARIANT(L##gemv, T, n, n, alpha, a, n, b, 1, beta, c, 1) \
  CASE(L##gemvBatched, N, n, n, alpha, each, n, each + 1, 1, beta, each + 2, 1, 1) \
  VARIANT(L##gbmv, N, n, n, 1, 1, alpha, a, n, b, 1, beta, c, 1) \
  VARIANT(L##gbmv, T, n, n, 1, 1, alpha, a, n, b, 1, beta, c, 1) \
  CASE(L##symv, LOWER, n, alpha, a, n, b, 1, beta, c, 1) \
  CASE(L##sbmv, LOWER, n, 1, alpha, a, n, b, 1, beta, c, 1) \
  CASE(L##spmv, LOWER, n, alpha, a, b, 1, beta, c, 1) \
  CASE(L##ger, n, n, alpha, a, 1, b, 1, c, n) \
  CASE(L##syr, LOWER, n, alpha, a, 1, c, n) \
  CASE(L##spr, LOWER, n, real_alpha, a, 1, c) \
  CASE(L##syr2, LOWER, n, alpha, a, 1, b, 1, c, n) \
  CASE(L##spr2, LOWER, n, alpha, a, 1, b, 1, c) \
  CASE(L##gemm, N, N, n, n, n, alpha, a, n, b, n, beta, c, n) \
  CASE(L##gemmBatched, N, N, n, n, n, alpha, each, n, each + 1, n, beta, each + 2, n, 1) \
  VARIANT(L##symm, LEFT, LOWER, n, n, alpha, a, n, b, n, beta, c, n) \
  VARIANT(L##symm, RIGHT, LOWER, n, n, alpha, a, n, b, n, beta, c, n) \
  CASE(L##syrk, LOWER, N, n, n, alpha, a, n, beta, c, n) \
  CASE(L##syr2k, LOWER, N, n, n, alpha, a, n, b, n, beta, c, n) \
  CASE(L##syrkx, LOWER, N, n, n, alpha, a, n, b, n, beta, c, n) \
  VARIANT(L##trmm, LEFT, LOWER, N, DIAG, n, n, alpha, a, n, b, n, c, n) \
  VARIANT(L##trmm, RIGHT, LOWER, N, DIAG, n, n, alpha, a, n, b, n, c, n) \
  CASE(L##geam, N, N, n, n, alpha, a, n, beta, b, n, c, n)

#define REAL(L, Real) { \
  typedef Real E, R; \
  COMMON(L, ger, sbmv, spmv, spr, spr2) \
}

#define COMPLEX(L, Element, Real) { \
  typedef Element E; \
  typedef Real R; \
  COMMON(L, geru, hbmv, hpmv, hpr, hpr2) \
  CASE(L##gerc, n, n, alpha, a, 1, b, 1, c, n) \
  CASE(L##hemv, LOWER, n, alpha, a, n, b, 1, beta, c, 1) \
  CASE(L##her, LOWER, n, real_alpha, a, 1, c, n) \
  CASE(L##her2, LOWER, n, alpha, a, 1, b, 1, c, n) \
  CASE(L##hemm, LEFT, LOWER, n, n, alpha, a, n, b, n, beta, c, n) \
  CASE(L##herk, LOWER, N, n, n, real_alpha, a, n, real_beta, c, n) \
  CASE(L##her2k, LOWER, N, n, n, alpha, a, n, b, n, real_beta, c, n) \
  CASE(L##herkx, LOWER, N, n, n, alpha, a, n, b, n, real_beta, c, n) \
}

int main() {
  cublasCreate(&h);
  for (void *&operand : operands) cudaMalloc(&operand, n * n * sizeof(cuDoubleComplex));
  cudaMalloc(&scalars, 4 * sizeof(double));
  cudaMalloc(&arrays, sizeof operands);
  cudaMemcpy(arrays, operands, sizeof operands, cudaMemcpyDefault);
  REAL(S, float)
  REAL(D, double)
  COMPLEX(C, cuComplex, float)
  COMPLEX(Z, cuDoubleComplex, double)
  cublasDestroy(h);
}
