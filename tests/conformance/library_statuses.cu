// What cuBLAS, cuBLASLt, cuFFT and cuRAND return for bad arguments.
// flags: -lcublas -lcublasLt -lcufft -lcurand
#include <cstdio>
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>

// NVIDIA's cuBLAS prints complaints of its own, which go elsewhere.
#include <unistd.h>
FILE *report;
#define SHOW(call) (fprintf(report, "%d: %s\n", (int)(call), #call), fflush(report))

float *a, *b, *c, one = 1;
cuComplex unit = {1, 0};
const cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T, BAD = cublasOperation_t(3);
const cublasFillMode_t LOWER = CUBLAS_FILL_MODE_LOWER;

void blas() {
  cublasHandle_t h;
  cublasCreate(&h);
  SHOW(cublasSgemm(nullptr, N, N, 4, 4, 4, &one, a, 4, b, 4, &one, c, 4));
  SHOW(cublasSgemm(h, BAD, N, 4, 4, 4, &one, a, 4, b, 4, &one, c, 4));
  SHOW(cublasSgemm(h, N, N, -1, 4, 4, &one, a, 4, b, 4, &one, c, 4));
  SHOW(cublasSgemm(h, N, N, 4, 4, 4, &one, a, 3, b, 4, &one, c, 4));
  SHOW(cublasSgemm(h, T, N, 4, 4, 5, &one, a, 4, b, 5, &one, c, 4));
  SHOW(cublasSgemm(h, N, N, 4, 4, 4, &one, a, 4, b, 4, &one, c, 3));
  SHOW(cublasSgemm(h, N, N, 0, 4, 4, &one, a, 1, b, 4, &one, c, 1));
  SHOW(cublasSgemm(h, N, N, 0, 4, 4, &one, a, 0, b, 4, &one, c, 0));
  SHOW(cublasSgemm(h, N, N, 4, 4, 4, nullptr, a, 4, b, 4, &one, c, 4));
  SHOW(cublasSgemmStridedBatched(h, N, N, 4, 4, 4, &one, a, 4, 0, b, 4, 0, &one, c, 4, 16, -1));
  SHOW(cublasSgemmStridedBatched(h, N, N, 4, 4, 4, &one, a, 4, 0, b, 4, 0, &one, c, 4, 16, 0));
  SHOW(cublasGemmEx(h, N, N, 4, 4, 4, &one, a, CUDA_R_16F, 4, b, CUDA_R_32F, 4, &one, c, CUDA_R_32F, 4, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  SHOW(cublasGemmEx(h, N, N, 4, 4, 4, &one, a, CUDA_R_32F, 4, b, CUDA_R_32F, 4, &one, c, CUDA_R_32F, 4, CUBLAS_COMPUTE_16F, CUBLAS_GEMM_DEFAULT));
  SHOW(cublasGemmEx(h, T, N, 4, 4, 4, &one, a, CUDA_R_8I, 4, b, CUDA_R_8I, 4, &one, c, CUDA_R_8I, 4, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT));
  SHOW(cublasSaxpy(h, -1, &one, a, 1, b, 1));
  SHOW(cublasSscal(h, 4, &one, a, -1));
  SHOW(cublasSnrm2(h, 4, a, 1, nullptr));
  SHOW(cublasAxpyEx(h, 4, &one, CUDA_R_32F, a, CUDA_R_16F, 1, b, CUDA_R_32F, 1, CUDA_R_32F));
  SHOW(cublasSger(h, 4, 4, &one, a, 0, b, 1, c, 4));
  SHOW(cublasSgemv(h, T, 4, 2, &one, a, 3, b, 1, &one, c, 1));
  SHOW(cublasSgbmv(h, N, 4, 4, 2, 2, &one, a, 4, b, 1, &one, c, 1));
  SHOW(cublasSsymv(h, CUBLAS_FILL_MODE_FULL, 4, &one, a, 4, b, 1, &one, c, 1));
  SHOW(cublasSsyrk(h, LOWER, CUBLAS_OP_C, 4, 4, &one, a, 4, &one, c, 4));
  SHOW(cublasCsyrk(h, LOWER, CUBLAS_OP_C, 4, 4, &unit, (cuComplex *)a, 4, &unit, (cuComplex *)c, 4));
  SHOW(cublasCherk(h, LOWER, T, 4, 4, &one, (cuComplex *)a, 4, &one, (cuComplex *)c, 4));
  SHOW(cublasStrsm(h, CUBLAS_SIDE_RIGHT, LOWER, N, CUBLAS_DIAG_UNIT, 2, 4, &one, a, 2, b, 2));
  SHOW(cublasSgeam(h, T, N, 4, 4, &one, c, 4, &one, b, 4, c, 4));
  SHOW(cublasSgetrfBatched(h, 4, (float **)a, 3, nullptr, (int *)c, 1));
  SHOW(cublasSmatinvBatched(h, 33, (float **)a, 33, (float **)b, 33, (int *)c, 1));
  int info = 9;
  SHOW(cublasSgetrsBatched(h, N, 4, 1, (float **)a, 3, nullptr, (float **)b, 4, &info, 1));
  SHOW(info);
  SHOW(cublasSgelsBatched(h, N, 2, 4, 1, (float **)a, 4, (float **)b, 4, &info, nullptr, 1));
  SHOW(cublasSetVector(4, 4, &one, 0, a, 1));
  SHOW(cublasSetMatrix(-1, 4, 4, &one, 4, a, 4));
  SHOW(cublasSetPointerMode(h, cublasPointerMode_t(2)));
  SHOW(cublasSetMathMode(h, cublasMath_t(64)));
  SHOW(cublasSetWorkspace(h, a + 1, 1024));
  SHOW(cublasSetStream(nullptr, 0));
  SHOW(cublasDestroy(nullptr));
  fprintf(report, "%s\n", cublasGetStatusName(CUBLAS_STATUS_NOT_SUPPORTED));
  cublasDestroy(h);
}

void lt() {
  cublasLtHandle_t h;
  cublasLtMatmulDesc_t matmul;
  cublasLtMatrixLayout_t square, wide, half, tight;
  cublasLtCreate(&h);
  cublasLtMatmulDescCreate(&matmul, CUBLAS_COMPUTE_32F, CUDA_R_32F);
  cublasLtMatrixLayoutCreate(&square, CUDA_R_32F, 4, 4, 4), cublasLtMatrixLayoutCreate(&wide, CUDA_R_32F, 4, 8, 4);
  cublasLtMatrixLayoutCreate(&half, CUDA_R_16F, 4, 4, 4), cublasLtMatrixLayoutCreate(&tight, CUDA_R_32F, 4, 4, 2);
  int value = CUBLASLT_EPILOGUE_BIAS;
  size_t written = 0;
  SHOW(cublasLtMatmulDescSetAttribute(matmul, CUBLASLT_MATMUL_DESC_EPILOGUE, &value, 2));
  SHOW(cublasLtMatmulDescGetAttribute(matmul, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, nullptr, 0, &written));
  SHOW(written);
  SHOW(cublasLtMatmul(h, matmul, &one, a, wide, b, square, &one, c, square, c, square, nullptr, nullptr, 0, 0));
  SHOW(cublasLtMatmul(h, matmul, &one, a, half, b, square, &one, c, square, c, square, nullptr, nullptr, 0, 0));
  SHOW(cublasLtMatmul(h, matmul, &one, a, tight, b, square, &one, c, square, c, square, nullptr, nullptr, 0, 0));
  cublasLtDestroy(h);
}

void fft() {
  cufftHandle p, unmade;
  cufftComplex *x = (cufftComplex *)a;
  int sizes[] = {4, 4, 4, 4}, small[] = {2, 2};
  size_t bytes;
  SHOW(cufftPlan1d(&p, 0, CUFFT_C2C, 1));
  SHOW(cufftPlan1d(&p, -8, CUFFT_C2C, 1));
  SHOW(cufftPlan1d(&p, 8, CUFFT_C2C, 0));
  SHOW(cufftPlan1d(&p, 8, cufftType(7), 1));
  SHOW(cufftPlanMany(&p, 0, sizes, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1));
  SHOW(cufftPlanMany(&p, 4, sizes, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1));
  SHOW(cufftPlanMany(&p, 1, sizes, sizes, 0, 4, sizes, 1, 4, CUFFT_C2C, 2));
  SHOW(cufftPlanMany(&p, 2, sizes, small, 1, 4, small, 1, 4, CUFFT_C2C, 2));
  SHOW(cufftCreate(&unmade));
  SHOW(cufftExecC2C(unmade, x, x, CUFFT_FORWARD));
  SHOW(cufftPlan1d(&p, 8, CUFFT_C2C, 1));
  SHOW(cufftMakePlan1d(p, 8, CUFFT_C2C, 1, &bytes));
  SHOW(cufftExecC2C(p, x, x, 0));
  SHOW(cufftDestroy(p));
  SHOW(cufftDestroy(p));
  SHOW(cufftExecC2C(p, x, x, CUFFT_FORWARD));
}

void random_numbers() {
  curandGenerator_t pseudo, philox, quasi, wide;
  SHOW(curandCreateGenerator(&pseudo, curandRngType_t(7)));
  curandCreateGenerator(&pseudo, CURAND_RNG_PSEUDO_DEFAULT), curandCreateGenerator(&philox, CURAND_RNG_PSEUDO_PHILOX4_32_10);
  curandCreateGenerator(&quasi, CURAND_RNG_QUASI_SOBOL32), curandCreateGenerator(&wide, CURAND_RNG_QUASI_SOBOL64);
  SHOW(curandGenerateUniform(nullptr, a, 4));
  SHOW(curandGenerateUniform(pseudo, a, 0));
  SHOW(curandGenerateNormal(pseudo, a, 3, 0, 1));
  SHOW(curandGenerateNormal(philox, a, 3, 0, 1));
  SHOW(curandGenerateLogNormalDouble(pseudo, (double *)a, 3, 0, 1));
  SHOW(curandGenerateNormal(quasi, a, 3, 0, 1));
  SHOW(curandGenerateLongLong(pseudo, (unsigned long long *)a, 4));
  SHOW(curandGenerate(wide, (unsigned *)a, 4));
  SHOW(curandGeneratePoisson(pseudo, (unsigned *)a, 4, -1));
  SHOW(curandSetPseudoRandomGeneratorSeed(quasi, 1));
  SHOW(curandSetQuasiRandomGeneratorDimensions(pseudo, 2));
  SHOW(curandSetQuasiRandomGeneratorDimensions(quasi, 0));
  SHOW(curandSetQuasiRandomGeneratorDimensions(quasi, 20001));
  SHOW(curandSetQuasiRandomGeneratorDimensions(quasi, 3));
  SHOW(curandGenerateUniform(quasi, a, 4));
  SHOW(curandSetGeneratorOrdering(pseudo, CURAND_ORDERING_QUASI_DEFAULT));
  SHOW(curandSetGeneratorOrdering(philox, CURAND_ORDERING_PSEUDO_SEEDED));
  SHOW(curandSetGeneratorOrdering(quasi, CURAND_ORDERING_PSEUDO_BEST));
  SHOW(curandDestroyGenerator(nullptr));
}

int main() {
  report = fdopen(dup(STDOUT_FILENO), "w");
  dup2(STDERR_FILENO, STDOUT_FILENO);
  cudaMalloc(&a, 4096), cudaMalloc(&b, 4096), cudaMalloc(&c, 4096);
  blas(), random_numbers(), lt(), fft();
  SHOW(cudaDeviceSynchronize());
}
