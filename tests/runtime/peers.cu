// Several devices on one CPU: each has its own variables, streams and sticky error.
// RUN: %nvcc %s -o %t && env HEDDLE_CPU_DEVICES=3 %t
// RUN: env HEDDLE_CPU_DEVICES=3 HEDDLE_THREADS=1 %t
// RUN: env HEDDLE_CPU_DEVICES=17 not %t 2>&1 | FileCheck %s --check-prefix=MANY
// RUN: env HEDDLE_CPU_DEVICES=3 %home/cuda/bin/nvidia-smi -L | FileCheck %s --check-prefix=LIST
// MANY: heddle: HEDDLE_CPU_DEVICES is '17'; choose a number from 1 to 16
// LIST: GPU 2: Heddle CPU
#include "Inputs/check.h"

#include <string.h>

__device__ int own = 5;
__managed__ int common = 7;

__global__ void add(int *value, int amount)
{
    // CHECK: peer-access
    // CHECK-SAME: on device 1 goes to {{.*}} on device 0
    *value += amount + own;
}

__global__ void bump()
{
    common++;
}

__global__ void spin(volatile int *flag)
{
    while (!*flag)
        continue;
}

static int *buffers[3];

static int fetch(const int *buffer)
{
    int value = -1;
    OK(cudaMemcpy(&value, buffer, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

static void check_variables_and_copies()
{
    for (int device = 0; device < 3; device++) {
        OK(cudaSetDevice(device));
        if (device > 0)
            OK(cudaMemcpyToSymbol(own, &device, sizeof device));
        add<<<1, 1>>>(buffers[device], 100);
        bump<<<1, 1>>>();
        OK(cudaDeviceSynchronize());
    }
    EQUAL(fetch(buffers[0]), 105);
    EQUAL(fetch(buffers[2]), 102);
    EQUAL(common, 10);
    // A peer copy comes after the source's work, and before the destination's.
    OK(cudaSetDevice(0));
    add<<<1, 1>>>(buffers[0], 0);
    OK(cudaSetDevice(2));
    OK(cudaMemcpyPeer(buffers[1], 1, buffers[0], 0, sizeof(int)));
    OK(cudaSetDevice(1));
    add<<<1, 1>>>(buffers[1], 0);
    EQUAL(fetch(buffers[1]), 111);
}

static void check_access()
{
    int value = 0;
    OK(cudaDeviceCanAccessPeer(&value, 1, 0));
    EQUAL(value, 1);
    FAILS(cudaDeviceDisablePeerAccess(0), PeerAccessNotEnabled);
    FAILS(cudaDeviceEnablePeerAccess(3, 0), InvalidDevice);
    OK(cudaDeviceEnablePeerAccess(0, 0));
    FAILS(cudaDeviceEnablePeerAccess(0, 0), PeerAccessAlreadyEnabled);
    add<<<1, 1>>>(buffers[0], 0);
    EQUAL(fetch(buffers[0]), 111);
    OK(cudaDeviceDisablePeerAccess(0));

    cudaMemPool_t pool;
    cudaMemAccessDesc access = {{cudaMemLocationTypeDevice, 2}, cudaMemAccessFlagsProtReadWrite};
    cudaMemAccessFlags flags;
    OK(cudaDeviceGetMemPool(&pool, 1));
    OK(cudaMemPoolGetAccess(&flags, pool, &access.location));
    EQUAL(flags, cudaMemAccessFlagsProtNone);
    OK(cudaMemPoolSetAccess(pool, &access, 1));
    int *pooled;
    cudaEvent_t ready;
    OK(cudaEventCreate(&ready));
    OK(cudaMallocAsync(&pooled, sizeof *pooled, 0));
    OK(cudaMemsetAsync(pooled, 0, sizeof *pooled));
    OK(cudaEventRecord(ready));
    OK(cudaSetDevice(2));
    FAILS(cudaEventRecord(ready), InvalidResourceHandle);
    OK(cudaStreamWaitEvent(0, ready));
    add<<<1, 1>>>(pooled, 1);
    EQUAL(fetch(pooled), 3);
    OK(cudaFree(pooled));

    char bus[16];
    OK(cudaDeviceGetPCIBusId(bus, sizeof bus, 2));
    OK(cudaDeviceGetByPCIBusId(&value, bus));
    EQUAL(value, 2);
}

// Waiting for one device does not wait for another, and a fault spares it.
static void check_independence()
{
    int *flag;
    OK(cudaSetDevice(0));
    OK(cudaMallocHost(&flag, sizeof *flag));
    *flag = 0;
    spin<<<1, 1>>>(flag);
    OK(cudaSetDevice(1));
    OK(cudaDeviceSynchronize());
    add<<<1, 1>>>(nullptr, 0);
    FAILS(cudaDeviceSynchronize(), IllegalAddress);
    OK(cudaSetDevice(0));
    FAILS(cudaStreamQuery(0), NotReady);
    *(volatile int *)flag = 1;
    OK(cudaDeviceSynchronize());
    OK(cudaDeviceEnablePeerAccess(1, 0));
    OK(cudaSetDevice(1));
    OK(cudaDeviceReset());
    OK(cudaSetDevice(0));
    OK(cudaDeviceEnablePeerAccess(1, 0));
    EQUAL(fetch(buffers[0]), 111);
}

int main(int argc, char **argv)
{
    for (int device = 0; device < 3; device++) {
        OK(cudaSetDevice(device));
        OK(cudaMalloc(&buffers[device], sizeof(int)));
        OK(cudaMemset(buffers[device], 0, sizeof(int)));
    }
    if (failures)
        return finish();
    check_variables_and_copies();
    check_access();
    if (argc == 1) {
        check_independence();
        return finish();
    }
    OK(cudaSetDevice(1));
    if (strcmp(argv[1], "trespass") == 0)
        add<<<1, 1>>>(buffers[0], 0);
    OK(cudaDeviceSynchronize());
    for (int *buffer : buffers)
        OK(cudaFree(buffer));
    return finish();
}
