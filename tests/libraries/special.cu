// cuBLAS with NaN, infinity, factors of 0 and 1, empty sizes and increments of 0: what is read, and what is left out.
// Inputs/special.out has the line that an H100 printed for each case, with CUDA 13.0.
// RUN: %nvcc %s -lcublas -lcublasLt -o %t && %t | diff - %S/Inputs/special.out
#include <cmath>
#include <cstdio>
#include <cublasLt.h>
#include <cublas_v2.h>
#include <initializer_list>

const int ROOM = 64;
const auto N = CUBLAS_OP_N, T = CUBLAS_OP_T;
const auto LOWER = CUBLAS_FILL_MODE_LOWER;
const auto LEFT = CUBLAS_SIDE_LEFT;
const auto DIAG = CUBLAS_DIAG_NON_UNIT;
cublasHandle_t h;

template <class Real> struct Cases {
  Real *a, *b, *c;
  int used = 0;

  Cases() {
    for (Real **p : {&a, &b, &c}) cudaMallocManaged(p, ROOM * sizeof(Real));
  }
  // The values repeat to the end.
  Real *fill(Real *to, std::initializer_list<double> values) {
    for (int i = 0; i < ROOM; i++) to[i] = values.begin()[i % values.size()];
    return to;
  }
  Real *scalar(double real, double imaginary = 0) {
    static Real host[ROOM];
    Real *place = host + (used = (used + 2) % ROOM);
    place[0] = real, place[1] = imaginary;
    return place;
  }
  void show(const char *name, int status, const Real *values, int count) {
    cudaDeviceSynchronize();
    printf("  %s: %d", name, status);
    for (int i = 0; i < count; i++) values[i] != values[i] ? printf(" nan") : printf(" %.4g", values[i] + 0.0);
    puts("");
  }
};

#define A(...) (E *)t.fill(t.a, {__VA_ARGS__})
#define B(...) (E *)t.fill(t.b, {__VA_ARGS__})
#define C(...) (E *)t.fill(t.c, {__VA_ARGS__})
#define S(...) (E *)t.scalar(__VA_ARGS__)
#define SHOW(name, count, ...) t.show(name, __VA_ARGS__, t.c, (count) * sizeof(E) / sizeof *t.c)
#define INDEX(name, f, n, x, inc) { int *i = (int *)t.scalar(0), s = f(h, n, x, inc, i); cudaDeviceSynchronize(); printf("  %s: %d %d\n", name, s, *i); }
#define VALUE(name, f, ...) { auto *r = t.scalar(7); t.show(name, f(h, __VA_ARGS__, r), r, 1); }

#define CASES(L, l, Element, Real, nrm2, asum, ger, real_scal) { \
  typedef Element E; \
  Cases<Real> t; \
  puts(#L ", scalars on the host"); \
  SHOW("scal 0", 4, cublas##L##scal(h, 4, S(0), C(NAN, 1, 2, INFINITY, 5, 5), 1)); \
  SHOW("scal 1", 4, cublas##L##scal(h, 4, S(1), C(NAN, 1, 2, INFINITY, 5, 5), 1)); \
  SHOW("scal 2", 4, cublas##L##scal(h, 4, S(2), C(NAN, 1, 2, INFINITY, 5, 5), 1)); \
  SHOW("scal 2i", 4, cublas##L##scal(h, 4, S(0, 2), C(NAN, 1, 2, INFINITY, 5, 5), 1)); \
  SHOW("scal nan", 2, cublas##L##scal(h, 2, S(NAN), C(0, 1), 1)); \
  SHOW("real scal 0", 4, cublas##real_scal(h, 4, t.scalar(0), C(NAN, 1, 2, INFINITY, 5, 5), 1)); \
  SHOW("real scal 2", 4, cublas##real_scal(h, 4, t.scalar(2), C(NAN, 1, 2, INFINITY, 5, 5), 1)); \
  SHOW("scal inc 0", 2, cublas##L##scal(h, 2, S(2), C(3), 0)); \
  SHOW("axpy 0", 2, cublas##L##axpy(h, 2, S(0), A(NAN, INFINITY), 1, C(3), 1)); \
  SHOW("axpy inc 0", 2, cublas##L##axpy(h, 2, S(2), A(1, 2, 3, 4), 0, C(3), 1)); \
  SHOW("copy inc 0", 2, cublas##L##copy(h, 2, A(1, 2, 3, 4), 0, C(3), 1)); \
  SHOW("rot 1 0", 2, cublas##L##rot(h, 2, A(NAN), 1, C(3), 1, t.scalar(1), S(0))); \
  VALUE("nrm2 nan", cublas##nrm2, 3, A(1, NAN, 2), 1) \
  VALUE("nrm2 inf", cublas##nrm2, 3, A(1, INFINITY, 2), 1) \
  VALUE("nrm2 infs", cublas##nrm2, 3, A(INFINITY), 1) \
  VALUE("nrm2 large", cublas##nrm2, 4, A(sizeof(Real) == 4 ? 1e30 : 1e300), 1) \
  VALUE("nrm2 small", cublas##nrm2, 4, A(sizeof(Real) == 4 ? 1e-30 : 1e-300), 1) \
  VALUE("nrm2 back", cublas##nrm2, 4, A(3), -1) \
  VALUE("asum nan", cublas##asum, 3, A(1, NAN, 2), 1) \
  VALUE("asum empty", cublas##asum, 0, A(1), 1) \
  INDEX("amax ties", cublasI##l##amax, 20, A(1, 1, -3, 3, 3, -3), 1) \
  INDEX("amin ties", cublasI##l##amin, 20, A(4, 4, -3, 3, 3, -3), 1) \
  INDEX("amax nan first", cublasI##l##amax, 3, A(NAN, 1, 5, 5, 2, 2), 1) \
  INDEX("amax nan later", cublasI##l##amax, 4, A(1, 5, NAN, 2, 2, 1, 1, 1), 1) \
  INDEX("amax nan before", cublasI##l##amax, 4, A(1, 1, NAN, 9, 9, 9, 1, 1), 1) \
  INDEX("amax all nan", cublasI##l##amax, 4, A(NAN), 1) \
  INDEX("amin nan first", cublasI##l##amin, 3, A(NAN, 3, 1, 1, 2, 2), 1) \
  INDEX("amin nan before", cublasI##l##amin, 4, A(5, 5, NAN, 1, 1, 1, 7, 7), 1) \
  INDEX("amin all nan", cublasI##l##amin, 4, A(NAN), 1) \
  SHOW("gemv alpha 0", 2, cublas##L##gemv(h, N, 2, 2, S(0), A(NAN), 2, B(NAN), 1, S(2), C(3), 1)); \
  SHOW("gemv beta 0", 2, cublas##L##gemv(h, N, 2, 2, S(1), A(1), 2, B(2), 1, S(0), C(NAN), 1)); \
  SHOW("gemv both 0", 2, cublas##L##gemv(h, T, 2, 2, S(0), A(NAN), 2, B(2), 1, S(0), C(NAN), 1)); \
  SHOW("gemv x 0", 2, cublas##L##gemv(h, N, 2, 2, S(1), A(NAN), 2, B(0), 1, S(1), C(3), 1)); \
  SHOW("gemv empty", 2, cublas##L##gemv(h, N, 2, 0, S(1), A(1), 2, B(1), 1, S(2), C(3), 1)); \
  SHOW("gemv incx 0", 2, cublas##L##gemv(h, N, 2, 2, S(1), A(1, 2, 3, 4), 2, B(5, 6, 7), 0, S(0), C(3), 1)); \
  SHOW("gemv T incx 0", 2, cublas##L##gemv(h, T, 2, 2, S(1), A(1, 2, 3, 4), 2, B(5, 6, 7), 0, S(0), C(3), 1)); \
  SHOW("gemv incy 0", 1, cublas##L##gemv(h, N, 1, 2, S(1), A(1, 2, 3, 4), 2, B(5, 6, 7), 1, S(0), C(3), 0)); \
  SHOW("gbmv beta 0", 2, cublas##L##gbmv(h, N, 2, 2, 0, 0, S(1), A(1), 1, B(1), 1, S(0), C(NAN), 1)); \
  SHOW("symv beta 0", 2, cublas##L##symv(h, LOWER, 2, S(1), A(1), 2, B(1), 1, S(0), C(NAN), 1)); \
  SHOW("symv incx 0", 2, cublas##L##symv(h, LOWER, 2, S(1), A(1), 2, B(1, 2, 3), 0, S(0), C(3), 1)); \
  SHOW("trmv x 0", 2, cublas##L##trmv(h, LOWER, N, DIAG, 2, A(NAN), 2, C(0), 1)); \
  SHOW("trsv x 0", 2, cublas##L##trsv(h, LOWER, N, DIAG, 2, A(0), 2, C(0), 1)); \
  SHOW("ger alpha 0", 2, cublas##L##ger(h, 2, 1, S(0), A(NAN), 1, B(1), 1, C(3), 2)); \
  SHOW("ger y 0", 2, cublas##L##ger(h, 2, 1, S(1), A(NAN), 1, B(0), 1, C(3), 2)); \
  SHOW("syr alpha 0", 2, cublas##L##syr(h, LOWER, 2, S(0), A(NAN), 1, C(3), 2)); \
  SHOW("syr2 alpha 0", 2, cublas##L##syr2(h, LOWER, 2, S(0), A(NAN), 1, B(1), 1, C(3), 2)); \
  SHOW("gemm alpha 0", 2, cublas##L##gemm(h, N, N, 2, 2, 2, S(0), A(NAN), 2, B(1), 2, S(2), C(3), 2)); \
  SHOW("gemm alpha 0 beta 1", 2, cublas##L##gemm(h, N, N, 2, 2, 2, S(0), A(NAN), 2, B(1), 2, S(1), C(3), 2)); \
  SHOW("gemm beta 0", 2, cublas##L##gemm(h, N, N, 2, 2, 2, S(1), A(1), 2, B(1), 2, S(0), C(NAN), 2)); \
  SHOW("gemm both 0", 2, cublas##L##gemm(h, N, T, 2, 2, 2, S(0), A(NAN), 2, B(1), 2, S(0), C(NAN), 2)); \
  SHOW("gemm b 0", 2, cublas##L##gemm(h, N, N, 2, 2, 2, S(1), A(NAN), 2, B(0), 2, S(1), C(3), 2)); \
  SHOW("gemm k 0", 2, cublas##L##gemm(h, N, N, 2, 2, 0, S(1), A(1), 2, B(1), 2, S(2), C(3), 2)); \
  SHOW("gemm k 0 alpha nan", 2, cublas##L##gemm(h, N, N, 2, 2, 0, S(NAN), A(1), 2, B(1), 2, S(0), C(NAN), 2)); \
  SHOW("batch alpha 0", 2, cublas##L##gemmStridedBatched(h, N, N, 2, 2, 2, S(0), A(NAN), 2, 4, B(1), 2, 4, S(2), C(3), 2, 4, 2)); \
  SHOW("batch beta 0", 2, cublas##L##gemmStridedBatched(h, N, N, 2, 2, 2, S(1), A(1), 2, 4, B(1), 2, 4, S(0), C(NAN), 2, 4, 2)); \
  SHOW("symm beta 0", 2, cublas##L##symm(h, LEFT, LOWER, 2, 2, S(1), A(1), 2, B(1), 2, S(0), C(NAN), 2)); \
  SHOW("syrk beta 0", 3, cublas##L##syrk(h, LOWER, N, 2, 2, S(1), A(1), 2, S(0), C(NAN), 2)); \
  SHOW("syr2k beta 0", 3, cublas##L##syr2k(h, LOWER, N, 2, 2, S(1), A(1), 2, B(1), 2, S(0), C(NAN), 2)); \
  SHOW("geam alpha 0", 2, cublas##L##geam(h, N, N, 2, 2, S(0), A(NAN), 2, S(2), B(1), 2, C(NAN), 2)); \
  SHOW("geam beta 0", 2, cublas##L##geam(h, N, N, 2, 2, S(2), A(1), 2, S(0), B(NAN), 2, C(NAN), 2)); \
}

void products_with_epilogues() {
  typedef float E;
  Cases<float> t;
  cublasLtMatmulDesc_t product;
  cublasLtMatrixLayout_t square;
  cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F);
  cublasLtMatrixLayoutCreate(&square, CUDA_R_32F, 4, 4, 4);
  auto multiply = [&](cublasLtEpilogue_t epilogue, E *alpha, E *a, E *beta, E *c) {
    cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue, sizeof epilogue);
    return cublasLtMatmul((cublasLtHandle_t)h, product, alpha, a, square, B(1), square, beta, c, square, c, square, nullptr, nullptr, 0, 0);
  };
  puts("cuBLASLt");
  SHOW("alpha 0", 2, multiply(CUBLASLT_EPILOGUE_DEFAULT, S(0), A(NAN), S(2), C(3)));
  SHOW("beta 0", 2, multiply(CUBLASLT_EPILOGUE_DEFAULT, S(1), A(1), S(0), C(NAN)));
  SHOW("relu", 4, multiply(CUBLASLT_EPILOGUE_RELU, S(1), A(NAN, INFINITY, -INFINITY, -1), S(0), C(3)));
  SHOW("gelu", 4, multiply(CUBLASLT_EPILOGUE_GELU, S(1), A(NAN, INFINITY, 1e20, -1e20), S(0), C(3)));
  SHOW("ScalEx 0", 3, cublasScalEx(h, 3, S(0), CUDA_R_32F, C(NAN, INFINITY, 5), CUDA_R_32F, 1, CUDA_R_32F));
}

int main() {
  cublasCreate(&h);
  products_with_epilogues();
  CASES(S, s, float, float, Snrm2, Sasum, ger, Sscal)
  CASES(D, d, double, double, Dnrm2, Dasum, ger, Dscal)
  CASES(C, c, cuComplex, float, Scnrm2, Scasum, geru, Csscal)
  CASES(Z, z, cuDoubleComplex, double, Dznrm2, Dzasum, geru, Zdscal)
  cublasDestroy(h);
}
