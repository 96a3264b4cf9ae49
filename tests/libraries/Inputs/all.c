/* One call of each library, from C. */
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>
#include <stdio.h>

int main(void)
{
    float *values = NULL, dot = 0, first = 0;
    cudaMalloc((void **)&values, 10 * sizeof *values);

    curandGenerator_t generator = NULL;
    int random = curandCreateGenerator(&generator, CURAND_RNG_QUASI_SOBOL32);
    curandGenerateUniform(generator, values, 8);

    cublasHandle_t handle = NULL;
    int blas = cublasCreate(&handle);
    cublasSdot(handle, 8, values, 1, values, 1, &dot);

    cufftHandle plan = 0;
    int fft = cufftPlan1d(&plan, 8, CUFFT_R2C, 1);
    cufftExecR2C(plan, values, (cufftComplex *)values);
    cudaMemcpy(&first, values, sizeof first, cudaMemcpyDeviceToHost);

    printf("statuses %d %d %d, results %.3f %.3f\n", random, blas, fft, dot, first);
    return 0;
}
