// cuBLAS and cuBLASLt with narrow types, epilogues and orders; work large enough to be divided; factorisations.
// flags: -lcublas -lcublasLt -std=c++17
#include <cmath>
#include <cstdio>
#include <cublasLt.h>
#include <cublas_v2.h>
#include <vector>

template <class T> struct Array {
  T *data;
  size_t count;
  Array(size_t count, int seed, float scale = 1) : count(count) {
    std::vector<T> h(count);
    for (size_t i = 0; i < count; i++) h[i] = T(((unsigned(i * 7 + seed) * 2654435761u >> 13) % 5 - 2.0f) * scale);
    cudaMalloc(&data, count * sizeof(T));
    set(h);
  }
  Array(const Array &) = delete;
  ~Array() { cudaFree(data); }
  operator T *() { return data; }
  void set(const std::vector<T> &h) { cudaMemcpy(data, h.data(), h.size() * sizeof(T), cudaMemcpyHostToDevice); }
  std::vector<T> get() {
    std::vector<T> h(count);
    cudaMemcpy(h.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost);
    return h;
  }
  unsigned digest() {
    unsigned sum = 0;
    for (T value : get()) sum = sum * 31 + (unsigned)lrintf(float(value) * 16);
    return sum;
  }
  void print(int first, int last) {
    auto h = get();
    for (int i = first; i < last; i++) printf(" %.2f", round(double(h[i]) * 100 + 0.013) / 100 + 0.0);
  }
};

cublasHandle_t blas;
cublasLtHandle_t lt;
const int M = 144, N = 80, K = 48, LD = 160, SIZE = LD * LD;
const cublasOperation_t PLAIN = CUBLAS_OP_N, TURNED = CUBLAS_OP_T;

template <class In, class Out, class Scale, class Compute>
void product(const char *name, cudaDataType in, cudaDataType out, Compute compute) {
  Array<In> a(2 * SIZE, 1), b(2 * SIZE, 2);
  Array<Out> c(2 * SIZE, 3);
  Scale alpha = Scale(2.0f), beta = Scale(-1.0f);
  int one = cublasGemmEx(blas, TURNED, PLAIN, M, N, K, &alpha, a, in, LD, b, in, LD, &beta, c, out, LD, compute, CUBLAS_GEMM_DEFAULT);
  printf("%s %d %08x", name, one, c.digest());
  int many = cublasGemmStridedBatchedEx(blas, TURNED, PLAIN, N, M, K, &alpha, a, in, LD, SIZE, b, in, LD, SIZE, &beta, c, out, LD,
                                        SIZE, 2, compute, CUBLAS_GEMM_DEFAULT_TENSOR_OP);
  printf(" %d %08x\n", many, c.digest());
}

void divided() {
  const int n = 700;
  Array<float> a(n * n, 1), b(n * n, 2), c(n * n, 3), x(2 * n, 4), y(2 * n, 5);
  float alpha = 2, beta = -1, dot;
  for (int op = 0; op < 4; op++) {
    auto first = cublasOperation_t(op % 2), second = cublasOperation_t(op / 2);
    cublasSgemm(blas, first, second, op < 2 ? 333 : 77, op < 2 ? 77 : 333, 50, &alpha, a, n, b, n, &beta, c, n);
    cublasSgemv(blas, first, 650, 690, &alpha, a, n, x, 2, &beta, y, op < 2 ? 2 : -1);
    cublasSsymm(blas, cublasSideMode_t(op % 2), CUBLAS_FILL_MODE_UPPER, 600, 590, &alpha, a, n, b, n, &beta, c, n);
    printf("divided %08x %08x", c.digest(), y.digest());
    cublasSgeam(blas, first, second, 650, 690, &alpha, a, n, &beta, b, n, c, n);
    cublasSger(blas, 650, 690, &alpha, x, 2, x, 1, c, n);
    cublasSaxpy(blas, n * n, &alpha, a, 1, c, 1);
    cublasSdot(blas, n * n, a, 1, b, 1, &dot);
    printf(" %08x %g\n", c.digest(), dot);
  }
}

void vectors() {
  Array<__half> x(100, 1), y(100, 2);
  float alpha = 3;
  __half dot, norm;
  printf("vectors %d", cublasAxpyEx(blas, 30, &alpha, CUDA_R_32F, x, CUDA_R_16F, 2, y, CUDA_R_16F, -3, CUDA_R_32F));
  printf(" %d", cublasScalEx(blas, 30, &alpha, CUDA_R_32F, x, CUDA_R_16F, 2, CUDA_R_32F));
  printf(" %d", cublasDotEx(blas, 30, x, CUDA_R_16F, 1, y, CUDA_R_16F, 1, &dot, CUDA_R_16F, CUDA_R_32F));
  printf(" %d", cublasNrm2Ex(blas, 30, x, CUDA_R_16F, 1, &norm, CUDA_R_16F, CUDA_R_32F));
  printf(" %08x %08x %g %.1f\n", x.digest(), y.digest(), float(dot), float(norm));

  // Products with 1 round as a conversion does: ties, subnormal numbers and overflow.
  Array<__half> factors(8, 0), one(1, 0), results(8, 0);
  factors.set({1.0f, 3.0f, 6e-8f, 1e-5f, -65504.0f, INFINITY, 1025.0f, 0.0f}), one.set({1.0f});
  for (float scale : {1.5f, 0.5f}) {
    float zero = 0;
    cublasSgemmEx(blas, PLAIN, PLAIN, 8, 1, 1, &scale, factors, CUDA_R_16F, 8, one, CUDA_R_16F, 1, &zero, results, CUDA_R_16F, 8);
    for (__half value : results.get()) printf("%04x ", __half_as_ushort(value));
    puts("rounded");
  }
}

void factorisations() {
  Array<double> a(18, 0), b(18, 7), c(18, 0);
  Array<int> pivots(6, 0), infos(2, 0);
  double **arrays, *h[] = {a, a + 9, b, b + 9, c, c + 9};
  cudaMalloc(&arrays, sizeof h);
  cudaMemcpy(arrays, h, sizeof h, cudaMemcpyHostToDevice);
  const std::vector<double> matrices = {1, 4, 2, 3, 1, 7, 5, 2, 1, /* singular */ 2, 4, 8, 1, 2, 4, 1, 3, 2};
  int verdict = 9;
  for (int *order : {pivots.data, (int *)nullptr}) {
    a.set(matrices);
    printf("getrf %d", cublasDgetrfBatched(blas, 3, arrays, 3, order, infos, 2));
    a.print(0, 9), pivots.print(0, 3), infos.print(0, 2);
    printf("\ngetri %d", cublasDgetriBatched(blas, 3, arrays, 3, order, arrays + 4, 3, infos, 2));
    c.print(0, 9), infos.print(0, 2);
    printf("\ngetrs %d", cublasDgetrsBatched(blas, order ? TURNED : PLAIN, 3, 2, arrays, 3, order, arrays + 2, 3, &verdict, 1));
    b.print(0, 9), printf(" %d\n", verdict);
  }
  a.set(matrices);
  printf("matinv %d", cublasDmatinvBatched(blas, 3, arrays, 3, arrays + 4, 3, infos, 1));
  c.print(0, 9);
  printf("\ngeqrf %d", cublasDgeqrfBatched(blas, 3, 2, arrays, 3, arrays + 4, &verdict, 1));
  a.print(0, 6), c.print(0, 2);
  a.set(matrices);
  printf("\ngels %d", cublasDgelsBatched(blas, PLAIN, 3, 2, 1, arrays, 3, arrays + 2, 3, &verdict, infos, 1));
  b.print(0, 2), puts("");
  cudaFree(arrays);
}

template <class Value> void set(cublasLtMatmulDesc_t matmul, cublasLtMatmulDescAttributes_t attribute, Value value) {
  cublasLtMatmulDescSetAttribute(matmul, attribute, &value, sizeof value);
}

cublasLtMatrixLayout_t layout(cudaDataType type, int rows, int columns, int order = CUBLASLT_ORDER_COL) {
  cublasLtMatrixLayout_t made;
  cublasLtMatrixLayoutCreate(&made, type, rows, columns, LD);
  cublasLtMatrixLayoutSetAttribute(made, CUBLASLT_MATRIX_LAYOUT_ORDER, &order, sizeof order);
  return made;
}

// The auxiliary array carries over from each forward epilogue to the backward one that follows it.
template <class T> void epilogues(const char *name, cudaDataType type, int shown) {
  Array<T> a(SIZE, 1, 0.25f), b(SIZE, 2, 0.25f), c(SIZE, 3), aux(2 * SIZE, 5);
  Array<float> workspace(1 << 20, 0);
  float alpha = 1, beta = 0.5f, zero = 0;
  for (int epilogue : {1, 4, 2, 6, 130, 134, 136, 152, 32, 36, 160, 164, 192, 208, 256, 512}) {
    Array<T> d(SIZE, 4), bias(LD, 6, 0.5f);
    bool turns_b = epilogue == CUBLASLT_EPILOGUE_BGRADB, is_gelu = epilogue & 96;
    cublasLtMatmulDesc_t matmul;
    cublasLtMatmulDescCreate(&matmul, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    set(matmul, CUBLASLT_MATMUL_DESC_TRANSB, turns_b ? TURNED : PLAIN);
    set(matmul, CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue);
    if (epilogue & (4 | 16 | 256 | 512)) set(matmul, CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias.data);
    if (epilogue & 128) set(matmul, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, aux.data);
    if (epilogue & 128) set(matmul, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, int64_t(256));
    auto of_a = layout(type, M, K), of_b = turns_b ? layout(type, N, K) : layout(type, K, N), of_c = layout(type, M, N);
    cublasLtMatmulPreference_t preference;
    cublasLtMatmulPreferenceCreate(&preference);
    size_t bytes = workspace.count * sizeof(float);
    cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &bytes, sizeof bytes);
    cublasLtMatmulHeuristicResult_t best;
    int found = 0, status = cublasLtMatmulAlgoGetHeuristic(lt, matmul, of_a, of_b, of_c, of_c, preference, 1, &best, &found);
    printf("%s epilogue %d: %d %d", name, epilogue, status, found);
    printf(" %d", cublasLtMatmul(lt, matmul, &alpha, a, of_a, b, of_b, epilogue > 164 ? &zero : &beta, c, of_c, d, of_c,
                                 found ? &best.algo : nullptr, workspace, bytes, 0));
    if (is_gelu)
      d.print(70 * LD + 130, 70 * LD + 130 + shown), bias.print(130, 130 + shown / 2);
    else
      printf(" %08x %08x", d.digest(), bias.digest());
    puts("");
    for (auto each : {of_a, of_b, of_c}) cublasLtMatrixLayoutDestroy(each);
    cublasLtMatmulPreferenceDestroy(preference), cublasLtMatmulDescDestroy(matmul);
  }
}

void orders() {
  Array<float> a(SIZE, 1), b(SIZE, 2), c(SIZE, 3);
  Array<__half> narrow(SIZE, 4);
  float alpha = 2, beta = -1;
  for (int i = 0; i < 16; i++) {
    cublasLtMatmulDesc_t matmul;
    cublasLtMatmulDescCreate(&matmul, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    set(matmul, CUBLASLT_MATMUL_DESC_TRANSA, i / 8);
    auto of_a = layout(CUDA_R_32F, i / 8 ? K : M, i / 8 ? M : K, i & 1), of_b = layout(CUDA_R_32F, K, N, i / 2 & 1),
         of_c = layout(CUDA_R_32F, M, N, i / 4 & 1);
    int status = cublasLtMatmul(lt, matmul, &alpha, a, of_a, b, of_b, &beta, c, of_c, c, of_c, nullptr, nullptr, 0, 0);
    printf("orders %d: %d %08x\n", i, status, c.digest());
  }
  cublasLtMatrixTransformDesc_t transform;
  cublasLtMatrixTransformDescCreate(&transform, CUDA_R_32F);
  int status = cublasLtMatrixTransform(lt, transform, &alpha, a, layout(CUDA_R_32F, M, N, 1), &beta, b, layout(CUDA_R_32F, M, N),
                                       narrow, layout(CUDA_R_16F, M, N, 1), 0);
  printf("transform %d %08x\n", status, narrow.digest());
}

int main() {
  cublasCreate(&blas), cublasLtCreate(&lt);
  product<float, float, float>("float", CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32);
  product<double, double, double>("double", CUDA_R_64F, CUDA_R_64F, CUDA_R_64F);
  product<__half, __half, __half>("half", CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F);
  product<__half, __half, float>("half by floats", CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F);
  product<__half, float, float>("half to float", CUDA_R_16F, CUDA_R_32F, CUDA_R_32F);
  product<__nv_bfloat16, __nv_bfloat16, float>("bfloat", CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F);
  product<__nv_bfloat16, float, float>("bfloat to float", CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F);
  product<signed char, int, int>("bytes", CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I);
  product<signed char, float, float>("bytes to float", CUDA_R_8I, CUDA_R_32F, CUBLAS_COMPUTE_32F);
  divided(), vectors(), factorisations(), orders();
  epilogues<float>("float", CUDA_R_32F, 4);
  epilogues<__half>("half", CUDA_R_16F, 1);
  cublasLtDestroy(lt), cublasDestroy(blas);
}
