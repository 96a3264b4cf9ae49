// mcc takes clang's omp.h in a source with kernels.
// RUN: %mcc -fopenmp %s -o %t && %t | FileCheck %s
// CHECK: the threads' numbers add up to 3
#include <omp.h>
#include <stdio.h>

__global__ void show(int sum) { printf("the threads' numbers add up to %d\n", sum); }

int main()
{
    int sum = 0;
#pragma omp parallel reduction(+ : sum) num_threads(3)
    sum += omp_get_thread_num();
    show<<<1, 1>>>(sum);
    return musaDeviceSynchronize();
}
