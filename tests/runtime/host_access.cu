// Host code that touches device memory stops, with a message that names the allocation.
// RUN: %nvcc -w %s -o %t
// RUN: not --crash %t fresh 2>&1 | FileCheck %s --check-prefix=FRESH
// RUN: not --crash %t result 2>&1 | FileCheck %s --check-prefix=RESULT
// RUN: not --crash %t large 2>&1 | FileCheck %s --check-prefix=LARGE
// RUN: not --crash %t pool 2>&1 | FileCheck %s --check-prefix=POOL
// RUN: not --crash %t callback 2>&1 | FileCheck %s --check-prefix=RESULT
// RUN: not --crash %t free 2>&1 | FileCheck %s --check-prefix=FREE
// RUN: %t correct
// RUN: env HEDDLE_DEVICE_MEMORY=open %t result | FileCheck %s --check-prefix=OPEN
// RUN: not env HEDDLE_DEVICE_MEMORY=shut %t correct 2>&1 | FileCheck %s --check-prefix=CHOICE
// FRESH: heddle: host code writes byte 12 of device allocation 2 (256 bytes at 0x{{.*}}), which only kernels can reach
// RESULT: heddle: host code reads byte 4 of device allocation 2 (256 bytes
// LARGE: heddle: host code reads byte 4194304 of device allocation 3 (8388608 bytes
// POOL: heddle: host code reads byte 0 of device allocation {{[0-9]+}} (
// FREE: heddle: host code reads just before device allocation 2 {{.*}} Free it with cudaFree
// OPEN: read 7
// CHOICE: HEDDLE_DEVICE_MEMORY is 'shut'
#include "Inputs/check.h"

#include <string>
#include <thread>
#include <unistd.h>

__global__ void add(int *p, int amount) { p[threadIdx.x] += amount; }

static void show(void *p) { printf("read %d\n", *(volatile int *)p); }

// Threads work and wait in their own time, so memory is opened and closed under each other's feet.
static void work(int *managed)
{
    int *p, seen = 0;
    cudaStream_t stream;
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    OK(cudaMalloc(&p, 256));
    OK(cudaMemsetAsync(p, 0, 256, stream));
    for (int turn = 1; turn <= 2000; turn++) {
        add<<<1, 64, 0, stream>>>(p, 1);
        OK(cudaMemcpyAsync(&seen, p, sizeof seen, cudaMemcpyDeviceToHost, stream));
        EQUAL(seen, turn);
        ++*managed;
    }
}

int main(int, char **argv)
{
    std::string mode = argv[1];
    int *first, *p, *managed;
    OK(cudaMalloc(&first, 64));
    OK(cudaMallocManaged(&managed, 64));
    OK(cudaMalloc(&p, 256));
    if (failures)
        return 1;
    if (mode == "fresh")
        ((volatile int *)p)[3] = 1;
    OK(cudaMemset(p, 0, 256));
    add<<<1, 64>>>(p, 7);
    OK(cudaDeviceSynchronize());
    if (mode == "result")
        show(p + 1);
    if (mode == "callback")
        OK(cudaLaunchHostFunc(0, show, p + 1));
    if (mode == "free")
        free(p);
    if (mode == "large") {
        OK(cudaMalloc(&p, 8 << 20));
        OK(cudaMemset(p, 0, 8 << 20));
        usleep(100000); // so that the allowance of time is full, however long the system took so far
        OK(cudaDeviceSynchronize());
        show(p + (1 << 20));
    }
    if (mode == "pool") {
        OK(cudaMallocAsync(&p, 512, 0));
        OK(cudaStreamSynchronize(0));
        show(p);
    }
    if (mode == "correct") {
        std::thread other(work, managed);
        work(managed + 1);
        other.join();
    }
    OK(cudaDeviceSynchronize());
    return finish();
}
