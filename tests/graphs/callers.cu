// Graphs replay the work of libraries, and kernels that launch kernels.
// RUN: %nvcc -rdc=true %s -lcublas -o %t && %t
#include "../runtime/Inputs/check.h"

#include <cublas_v2.h>
#include <initializer_list>

enum { SIDE = 64 };

__global__ void child(float *value)
{
    *value += 1;
}

__global__ void parent(float *value)
{
    child<<<1, 1>>>(value);
}

int main()
{
    float *twice, *product, *copy, one = 1, zero = 0;
    for (float **matrix : {&twice, &product, &copy}) {
        OK(cudaMallocManaged(matrix, SIDE * SIDE * sizeof(float)));
        for (int i = 0; i < SIDE * SIDE; i++)
            (*matrix)[i] = i % (SIDE + 1) ? 0 : 2;
    }
    cudaStream_t stream;
    cublasHandle_t blas;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    OK(cudaStreamCreate(&stream));
    OK(cublasCreate(&blas));
    OK(cublasSetStream(blas, stream));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, SIDE, SIDE, SIDE, &one, twice, SIDE, copy, SIDE, &zero,
                   product, SIDE));
    OK(cublasScopy(blas, SIDE * SIDE, product, 1, copy, 1));
    parent<<<1, 1, 0, stream>>>(copy);
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&executable, graph));
    EQUAL(*copy, 2);
    for (int i = 0; i < 3; i++)
        OK(cudaGraphLaunch(executable, stream));
    OK(cudaStreamSynchronize(stream));
    EQUAL(*copy, 23);
    EQUAL(copy[SIDE + 1], 16);
    OK(cublasDestroy(blas));
    return finish();
}
