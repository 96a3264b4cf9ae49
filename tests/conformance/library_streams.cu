// The libraries keep stream order among kernels, copy the host's scalars at the call, and can be captured in a graph.
// flags: -lcublas -lcufft -lcurand
#include <cstdio>
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>

const int N = 64;
__global__ void to_digits(float *x) { x[threadIdx.x] = floorf(x[threadIdx.x] * 10); }
__global__ void add_first(float *sum, const cufftComplex *spectrum) { *sum += spectrum->x; }

int main() {
  float *x, *y, *sums, h[2];
  cufftComplex *spectrum;
  cudaMalloc(&x, N * sizeof *x), cudaMalloc(&y, N * sizeof *y), cudaMalloc(&sums, sizeof h);
  cudaMalloc(&spectrum, N * sizeof *spectrum);
  cudaStream_t stream, kept;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cublasHandle_t blas;
  cufftHandle fft;
  curandGenerator_t random;
  cublasCreate(&blas), cufftPlan1d(&fft, N, CUFFT_R2C, 1), curandCreateGenerator(&random, CURAND_RNG_PSEUDO_DEFAULT);
  cublasSetStream(blas, stream), cufftSetStream(fft, stream), curandSetStream(random, stream);
  cublasGetStream(blas, &kept);
  printf("kept %d\n", kept == stream);
  cudaMemsetAsync(sums, 0, sizeof h, stream);

  auto submit = [&] {
    float alpha = 2, beta = 0;
    int failures = curandGenerateUniform(random, x, N);
    to_digits<<<1, N, 0, stream>>>(x);
    failures += cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_T, 8, 8, 8, &alpha, x, 8, x, 8, &beta, y, 8);
    *(volatile float *)&alpha = 100;
    cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE);
    failures += cublasSasum(blas, N, y, 1, sums);
    cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_HOST);
    failures += cufftExecR2C(fft, y, spectrum);
    add_first<<<1, 1, 0, stream>>>(sums + 1, spectrum);
    return failures;
  };
  auto print = [&](const char *name, int status) {
    cudaMemcpyAsync(h, sums, sizeof h, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
    printf("%s %d: %.0f %.0f\n", name, status, h[0], h[1]);
  };
  print("direct", submit());
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  int failures = submit();
  failures += cudaStreamEndCapture(stream, &graph);
  print("captured", failures + cudaGraphInstantiate(&runnable, graph, 0));
  for (int i = 0; i < 2; i++) print("replayed", cudaGraphLaunch(runnable, stream));
  cudaGraphExecDestroy(runnable), cudaGraphDestroy(graph);
  cublasDestroy(blas), cufftDestroy(fft), curandDestroyGenerator(random), cudaStreamDestroy(stream);
  cudaFree(x), cudaFree(y), cudaFree(sums), cudaFree(spectrum);
}
