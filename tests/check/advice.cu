// A race's advice fits its cause: a barrier does not cure an update.
// RUN: %nvcc %s -o %t
// RUN: not %heddle check %t 2>&1 | FileCheck %s

__global__ void racy(int *cells)
{
    // CHECK: help: to update one value from several threads, use an atomic operation such as atomicAdd
    cells[100] += 1;
    // CHECK: help: to update one value
    cells[101] = cells[101] + 1;
    // CHECK: help: put __syncthreads() between the two accesses
    int other = cells[threadIdx.x ^ 1];
    cells[threadIdx.x] = other + 1;
}

int main()
{
    int *cells;
    cudaMalloc(&cells, 1024);
    cudaMemset(cells, 1, 1024);
    racy<<<1, 64>>>(cells);
    return cudaFree(cells);
}
