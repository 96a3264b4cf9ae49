// Every routine of cuBLAS in each precision and with each option, on small whole numbers that make it exact.
// flags: -lcublas -std=c++17
#include <cmath>
#include <cstdio>
#include <cublas_v2.h>
#include <vector>

const int LD = 11, SIZE = LD * LD * 3, M = 7, N = 5, K = 3, BATCH = 3;
cublasHandle_t blas;
char *memory;
unsigned digest;
int statuses;

// Five arrays. `a` has 1 or -1 on every diagonal that a routine might take, and little beside, so solving is exact.
template <class T, class R> struct Arrays {
  T *a = (T *)memory, *b = a + SIZE, *c = b + SIZE, *x = c + SIZE, *y = x + SIZE, alpha, beta;
  R real_alpha = 2, real_beta = -3;
  static const int PARTS = sizeof(T) / sizeof(R), COUNT = 5 * SIZE * PARTS;
  Arrays() {
    R scalars[] = {2, -1, -3, 2};
    alpha = *(T *)scalars, beta = *(T *)(scalars + 2);
  }
  __attribute__((noinline)) void fill(bool is_triangle) {
    std::vector<R> h(COUNT);
    for (int i = 0; i < COUNT; i++) h[i] = (i * 2654435761u >> 13) % 7 - 3.0;
    for (int i = 0; is_triangle && i < SIZE * PARTS; i++) h[i] = i % PARTS ? 0 : h[i] < 0 ? -1 : 1;
    cudaMemcpy(a, h.data(), COUNT * sizeof(R), cudaMemcpyHostToDevice);
  }
  __attribute__((noinline)) void absorb(int status) {
    std::vector<R> h(COUNT);
    cudaMemcpy(h.data(), a, COUNT * sizeof(R), cudaMemcpyDeviceToHost);
    for (R value : h) digest = digest * 31 + (unsigned)llrint(value * 4);
    statuses |= status;
  }
  T **pointers(T *first, int slot) {
    T *h[BATCH] = {first + 2 * LD * LD, first, first + LD * LD}, **d = (T **)(a + 5 * SIZE + 1) + slot * BATCH;
    cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice);
    return d;
  }
};

// Each of the options is a digit of i.
#define EACH(count, is_triangle, name, ...)                                            \
  digest = statuses = 0;                                                               \
  for (int i = 0; i < count; i++) {                                                    \
    [[maybe_unused]] auto op = cublasOperation_t(i % 3), op2 = cublasOperation_t(i / 3 % 3); \
    [[maybe_unused]] auto uplo = cublasFillMode_t(i % 2);                              \
    [[maybe_unused]] auto side = cublasSideMode_t(i / 2 % 2);                          \
    [[maybe_unused]] auto diag = cublasDiagType_t(i / 12 % 2);                         \
    [[maybe_unused]] auto turn = cublasOperation_t(i / 2 % 2), conjugate = cublasOperation_t(i / 2 % 2 * 2); \
    [[maybe_unused]] int incx = i % 5 == 1 ? -2 : 2, incy = i % 5 == 2 ? -3 : 1;       \
    v.fill(is_triangle);                                                               \
    v.absorb(cublas##name(blas, __VA_ARGS__));                                         \
  }                                                                                    \
  printf(#name " %d %08x\n", statuses, digest);
#define RUN(count, ...) EACH(count, false, __VA_ARGS__)
#define SOLVE(count, ...) EACH(count, true, __VA_ARGS__)
#define A_ v.a, LD
#define B_ v.b, LD
#define C_ v.c, LD
#define X_ v.x, incx
#define Y_ v.y, incy
#define ON_DEVICE(...)                                    \
  cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE); \
  __VA_ARGS__                                             \
  cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_HOST);

#define COMMON(P, REAL, INDEX, R)                                                                          \
  RUN(3, P##axpy, 40, &v.alpha, X_, Y_)                                                                      \
  RUN(1, P##scal, 40, &v.alpha, X_)                                                                         \
  RUN(3, P##copy, 40, X_, Y_)                                                                                \
  RUN(3, P##swap, 40, X_, Y_)                                                                                \
  RUN(3, P##rot, 40, X_, Y_, &v.real_alpha, &v.beta)                                                         \
  ON_DEVICE(RUN(2, REAL##nrm2, 40, X_, (R *)v.c) RUN(2, REAL##asum, 41, X_, (R *)v.c)                        \
                RUN(1, REAL##asum, 301, v.x, 1, (R *)v.c) RUN(3, P##axpy, 40, v.b + 1, X_, Y_)               \
                    RUN(9, P##gemm, op, op2, M, N, K, v.x + 1, A_, B_, v.x + 2, C_))                          \
  {                                                                                                        \
    int most, least, none;                                                                                 \
    cublas##INDEX##amax(blas, 50, v.y, 2, &most), cublas##INDEX##amin(blas, 50, v.y, 2, &least);           \
    cublas##INDEX##amax(blas, 0, v.y, 2, &none);                                                           \
    printf(#INDEX " %d %d %d\n", most, least, none);                                                       \
  }                                                                                                        \
  RUN(6, P##gemv, op, M, N, &v.alpha, A_, X_, &v.beta, Y_)                                                    \
  RUN(6, P##gbmv, op, M, N, 2, 1, &v.alpha, A_, X_, &v.beta, Y_)                                              \
  RUN(4, P##symv, uplo, N, &v.alpha, A_, X_, &v.beta, Y_)                                                     \
  RUN(24, P##trmv, uplo, op, diag, N, A_, X_)                                                                \
  RUN(24, P##tbmv, uplo, op, diag, N, 2, A_, X_)                                                             \
  RUN(24, P##tpmv, uplo, op, diag, N, v.a, X_)                                                              \
  SOLVE(24, P##trsv, uplo, op, diag, N, A_, X_)                                                              \
  SOLVE(24, P##tbsv, uplo, op, diag, N, 2, A_, X_)                                                           \
  SOLVE(24, P##tpsv, uplo, op, diag, N, v.a, X_)                                                            \
  RUN(4, P##syr, uplo, N, &v.alpha, X_, A_)                                                                  \
  RUN(4, P##syr2, uplo, N, &v.alpha, X_, Y_, A_)                                                              \
  RUN(9, P##gemm, op, op2, M, N, K, &v.alpha, A_, B_, &v.beta, C_)                                            \
  RUN(1, P##gemm, op, op2, M, N, 0, &v.alpha, A_, B_, &v.beta, C_)                                            \
  RUN(4, P##symm, side, uplo, M, N, &v.alpha, A_, B_, &v.beta, C_)                                            \
  RUN(4, P##syrk, uplo, turn, N, K, &v.alpha, A_, &v.beta, C_)                                               \
  RUN(4, P##syr2k, uplo, turn, N, K, &v.alpha, A_, B_, &v.beta, C_)                                           \
  RUN(4, P##syrkx, uplo, turn, N, K, &v.alpha, A_, B_, &v.beta, C_)                                           \
  RUN(24, P##trmm, side, uplo, op, diag, M, N, &v.alpha, A_, B_, C_)                                          \
  SOLVE(24, P##trsm, side, uplo, op, diag, M, N, &v.alpha, A_, B_)                                           \
  RUN(9, P##geam, op, op2, M, N, &v.alpha, A_, &v.beta, B_, C_)                                               \
  RUN(8, P##dgmm, side, M, N, A_, X_, C_)                                                                     \
  RUN(2, P##tpttr, uplo, N, v.x, A_)                                                                        \
  RUN(2, P##trttp, uplo, N, A_, v.x)                                                                        \
  RUN(9, P##gemmBatched, op, op2, M, N, K, &v.alpha, v.pointers(v.a, 0), LD, v.pointers(v.b, 1), LD, &v.beta, \
      v.pointers(v.c, 2), LD, BATCH)                                                                       \
  RUN(9, P##gemmStridedBatched, op, op2, M, N, K, &v.alpha, A_, 0, B_, 90, &v.beta, C_, 100, BATCH)           \
  RUN(3, P##gemvBatched, op, M, N, &v.alpha, v.pointers(v.a, 0), LD, v.pointers(v.x, 1), 2, &v.beta,       \
      v.pointers(v.y, 2), 1, BATCH)                                                                        \
  RUN(3, P##gemvStridedBatched, op, M, N, &v.alpha, A_, 80, v.x, 2, 20, &v.beta, v.y, 1, 30, BATCH)         \
  SOLVE(24, P##trsmBatched, side, uplo, op, diag, M, N, &v.alpha, v.pointers(v.a, 0), LD, v.pointers(v.b, 1), LD, BATCH)

#define REALS(P, INDEX, R)                                   \
  {                                                          \
    Arrays<R, R> v;                                          \
    COMMON(P, P, INDEX, R)                                   \
    ON_DEVICE(RUN(3, P##dot, 40, X_, Y_, v.c))                 \
    R turns[4][5] = {{-1, 2, 3, 4, 5}, {0, 2, 3, 4, 5}, {1, 2, 3, 4, 5}, {-2, 2, 3, 4, 5}}; \
    RUN(4, P##rotm, 40, X_, Y_, turns[i])                      \
    RUN(4, P##sbmv, uplo, N, 2, &v.alpha, A_, X_, &v.beta, Y_)  \
    RUN(4, P##spmv, uplo, N, &v.alpha, v.a, X_, &v.beta, Y_)   \
    RUN(3, P##ger, M, N, &v.alpha, X_, Y_, A_)                  \
    RUN(4, P##spr, uplo, N, &v.alpha, X_, v.a)                \
    RUN(4, P##spr2, uplo, N, &v.alpha, X_, Y_, v.a)            \
    R a = 3, b = 4, c, s;                                    \
    cublas##P##rotg(blas, &a, &b, &c, &s);                   \
    printf(#P "rotg %.3f %.3f %.3f %.3f\n", a, b, c, s);     \
  }

#define COMPLEXES(P, MIXED, REAL, INDEX, T, R)                                  \
  {                                                                             \
    Arrays<T, R> v;                                                             \
    COMMON(P, REAL, INDEX, R)                                                   \
    ON_DEVICE(RUN(3, P##dotu, 40, X_, Y_, v.c) RUN(3, P##dotc, 40, X_, Y_, v.c))    \
    RUN(1, MIXED##scal, 40, &v.real_alpha, X_)                                   \
    RUN(3, MIXED##rot, 40, X_, Y_, &v.real_alpha, &v.real_beta)                   \
    RUN(4, P##hemv, uplo, N, &v.alpha, A_, X_, &v.beta, Y_)                        \
    RUN(4, P##hbmv, uplo, N, 2, &v.alpha, A_, X_, &v.beta, Y_)                     \
    RUN(4, P##hpmv, uplo, N, &v.alpha, v.a, X_, &v.beta, Y_)                      \
    RUN(3, P##geru, M, N, &v.alpha, X_, Y_, A_)                                    \
    RUN(3, P##gerc, M, N, &v.alpha, X_, Y_, A_)                                    \
    RUN(4, P##her, uplo, N, &v.real_alpha, X_, A_)                                \
    RUN(4, P##her2, uplo, N, &v.alpha, X_, Y_, A_)                                 \
    RUN(4, P##hpr, uplo, N, &v.real_alpha, X_, v.a)                              \
    RUN(4, P##hpr2, uplo, N, &v.alpha, X_, Y_, v.a)                               \
    RUN(4, P##hemm, side, uplo, M, N, &v.alpha, A_, B_, &v.beta, C_)               \
    RUN(4, P##herk, uplo, conjugate, N, K, &v.real_alpha, A_, &v.real_beta, C_)   \
    RUN(4, P##her2k, uplo, conjugate, N, K, &v.alpha, A_, B_, &v.real_beta, C_)    \
    RUN(4, P##herkx, uplo, conjugate, N, K, &v.alpha, A_, B_, &v.real_beta, C_)    \
  }

int main() {
  setlinebuf(stdout);
  cublasCreate(&blas);
  cudaMalloc(&memory, 6 * SIZE * sizeof(cuDoubleComplex));
  REALS(S, Is, float)
  REALS(D, Id, double)
  COMPLEXES(C, Cs, Sc, Ic, cuComplex, float)
  COMPLEXES(Z, Zd, Dz, Iz, cuDoubleComplex, double)
  cudaFree(memory);
  cublasDestroy(blas);
}
