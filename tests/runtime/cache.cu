// The kernel cache: what it keeps, and when it starts the compiler. tests/faults brings it trouble.
// RUN: rm -rf %t.d && mkdir %t.d && %nvcc %s -o %t && export HEDDLE_CACHE=%t.d/'my 缓存'

// RUN: %t 1 && ls "$HEDDLE_CACHE/kernels" | count 1
// RUN: env HEDDLE_LOG=cache,compile,launch %t 1 2>&1 | FileCheck %s --check-prefix=WARM
// WARM: heddle: launch _Z4markPi<<<(1, 1, 1), (1, 1, 1), 0>>>
// WARM-NEXT: heddle: hit for _Z4markPi
// WARM-NEXT: heddle: mark(int*), for blocks of 1x1x1: {{vector|fiber}} executor
// WARM: processes started: no

// A file cut short is made again.
// RUN: truncate -s 5000 "$HEDDLE_CACHE"/kernels/*.so && %t 1 | FileCheck %s --check-prefix=COLD
// RUN: env HEDDLE_EXECUTOR=fiber %t 1 | FileCheck %s --check-prefix=COLD
// COLD: processes started: yes
// COLD-NEXT: events left the compiler out: yes

// After eight shapes of block, one variant serves all others.
// RUN: rm -r "$HEDDLE_CACHE" && %t 40 && ls "$HEDDLE_CACHE/kernels" | count 9

// RUN: rm -r "$HEDDLE_CACHE" && env --ignore-signal=CHLD %t 1
#include "Inputs/check.h"
#include <chrono>
#include <sys/resource.h>

__global__ void mark(int *size) { if (threadIdx.x == 0) *size = blockDim.x; }

int main(int, char **argv)
{
    int *size;
    cudaEvent_t start, end;
    OK(cudaMallocManaged(&size, sizeof *size));
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&end));
    rusage before, after;
    getrusage(RUSAGE_CHILDREN, &before);
    auto began = std::chrono::steady_clock::now();
    OK(cudaEventRecord(start));
    for (int threads = 1; threads <= atoi(argv[1]); threads++) {
        mark<<<1, threads>>>(size);
        OK(cudaDeviceSynchronize());
        EQUAL(*size, threads);
    }
    OK(cudaEventRecord(end));
    std::chrono::duration<float, std::milli> whole = std::chrono::steady_clock::now() - began;
    getrusage(RUSAGE_CHILDREN, &after);
    float counted;
    OK(cudaEventElapsedTime(&counted, start, end));
    printf("processes started: %s\n", after.ru_minflt > before.ru_minflt ? "yes" : "no");
    printf("events left the compiler out: %s\n", whole.count() - counted > 1 ? "yes" : "no");
    return finish();
}
