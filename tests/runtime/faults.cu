// A kernel's fault is a sticky error that a reset clears. The host's own faults are still its own.
// TSan blocks every signal until a handler returns, and ours does not.
// UNSUPPORTED: thread-sanitizer
// RUN: %nvcc %s -o %t
// RUN: timeout 60 %t 2>&1 | FileCheck %s
// RUN: env HEDDLE_EXECUTOR=fiber timeout 60 %t 2>&1 | FileCheck %s --check-prefixes=CHECK,FIBER
// RUN: %t handled | FileCheck %s --check-prefix=HANDLED
// RUN: ulimit -c 0; %t unhandled || test $? -eq 139
// RUN: env CUDA_LAUNCH_BLOCKING=1 not %t handled 2>&1 | FileCheck %s --check-prefix=BLOCKING
// RUN: env HEDDLE_EXECUTOR=vector not timeout 60 %t 2>&1 | FileCheck %s --check-prefix=VECTOR
// BLOCKING: cudaGetLastError() is 700, not 0
// VECTOR: heddle: cannot compile {{.*}}overflow{{.*}}recurs
// VECTOR-NEXT: cudaGetLastError() is 209, not 0
// CHECK: faults.cu:[[#]]: void insist(int): block: [2,0,0], thread: [5,0,0] Assertion `blockIdx.x * 8 + threadIdx.x != culprit` failed.
// CHECK: heddle: a kernel freed 0x{{.*}}, which is not in use on the device's heap
// FIBER: heddle: deadlock in block (0, 0, 0)
// CHECK: all faults were survived
// HANDLED: the program's handler saw address 8
#include "Inputs/check.h"
#include <cassert>
#include <csignal>
#include <unistd.h>

__global__ void store(int *p) { p[blockIdx.x * 64 + threadIdx.x] = 1; }
__global__ void store_after_barrier(int *p) { __syncthreads(); if (threadIdx.x == 40) *p = 1; __syncthreads(); }
__device__ int descend(volatile int *above) { volatile int here[64] = {*above}; return *above ? descend(here) + here[1] : 0; }
__global__ void overflow(int start, int *out) { __syncthreads(); *out = descend(&start); }
__global__ void insist(int culprit) { assert(blockIdx.x * 8 + threadIdx.x != culprit); }
__device__ void nothing() {}
__device__ void (*known)() = nothing;
__global__ void call(void (*function)()) { known(), function(); }
__global__ void trap() { __trap(); }
__global__ void print(const char *text) { printf("%s", text); }
__global__ void free_twice() { void *volatile p = malloc(8); free(p), free(p); }
__global__ void deadlock(unsigned *out) { *out = __ballot_sync(7 & ~(1 << (threadIdx.x + 2) % 3), 1); }
// The first block waits for the second, which dies.
__global__ void abandon(volatile int *flag, int *wild) { if (blockIdx.x == 0) while (!*flag) {} else *wild = 1; }

static int *good;

static void expect(cudaError_t fault)
{
    static cudaError_t reported;
    static bool ran;
    OK(cudaGetLastError());
    OK(cudaLaunchHostFunc(0, [](void *) { ran = true; }, nullptr));
    OK(cudaStreamAddCallback(0, [](cudaStream_t, cudaError_t status, void *) { reported = status; }, nullptr, 0));
    EQUAL(cudaDeviceSynchronize(), fault);
    HOLDS(reported == fault && !ran);
    EQUAL(cudaMemset(good, 0, 4), fault);
    EQUAL(cudaGetLastError(), fault);
    OK(cudaDeviceReset());
    OK(cudaMallocManaged(&good, 256));
    store<<<1, 64>>>(good);
    OK(cudaDeviceSynchronize());
    EQUAL(good[63], 1);
    *good = 0;
}

static void handle(int, siginfo_t *info, void *)
{
    printf("the program's handler saw address %ld\n", (long)info->si_addr);
    fflush(stdout);
    _exit(finish());
}

int main(int argc, char **argv)
{
    struct sigaction action = {};
    action.sa_sigaction = handle;
    action.sa_flags = SA_SIGINFO;
    if (argc > 1 && argv[1][0] == 'h')
        sigaction(SIGSEGV, &action, nullptr);
    OK(cudaMallocManaged(&good, 256));
    store<<<1000, 64>>>(nullptr), expect(cudaErrorIllegalAddress);
    if (argc > 1)
        *(volatile int *)(4L * argc) = 0;

    store<<<1, 64>>>((int *)0xdeadbeefdeadbee0), expect(cudaErrorIllegalAddress);
    store_after_barrier<<<4, 64>>>(nullptr), expect(cudaErrorIllegalAddress);
    overflow<<<1, 64>>>(1, good), expect(cudaErrorIllegalAddress);
    print<<<1, 1>>>((const char *)8), expect(cudaErrorIllegalAddress);
    abandon<<<2, 1>>>(good, nullptr), expect(cudaErrorIllegalAddress);
    insist<<<4, 8>>>(21), expect(cudaErrorAssert);
    call<<<1, 1>>>((void (*)())16), expect(cudaErrorInvalidPc);
    trap<<<1, 1>>>(), expect(cudaErrorLaunchFailure);
    free_twice<<<1, 1>>>(), expect(cudaErrorLaunchFailure);
    if (getenv("HEDDLE_EXECUTOR")) // lanes of vector code cannot miss each other
        deadlock<<<1, 3>>>((unsigned *)good), expect(cudaErrorLaunchFailure);
    if (!failures)
        puts("all faults were survived");
    return finish();
}
