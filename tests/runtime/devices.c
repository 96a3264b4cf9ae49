// The device's queries and settings, from plain C.
// RUN: %nvcc %s -o %t && %t
// RUN: env HEDDLE_THREADS=3 %t | FileCheck %s
// RUN: taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')" %t | FileCheck %s --check-prefix=ONE
// RUN: env HEDDLE_THREADS=many not %t 2>&1 | FileCheck %s --check-prefix=THREADS
// RUN: env HEDDLE_EXECUTOR=fast not %t 2>&1 | FileCheck %s --check-prefix=EXECUTOR
// RUN: env HEDDLE_DEVICE=abacus not %t 2>&1 | FileCheck %s --check-prefix=DEVICE
// RUN: env CUDA_VISIBLE_DEVICES=-1 not %t 2>&1 | FileCheck %s --check-prefix=HIDDEN
// HIDDEN: heddle: CUDA_VISIBLE_DEVICES hides every device
// HIDDEN-NEXT: no CUDA-capable device is detected; 0 devices
// CHECK: Heddle CPU: {{.+}}, 3 cores; 3 processors, capability 8.0, release 13000
// ONE: , 1 core; 1 processors
// THREADS: heddle: HEDDLE_THREADS is 'many'; choose a number from 1 to 1024
// THREADS-NEXT: initialization error
// EXECUTOR: heddle: HEDDLE_EXECUTOR is 'fast'; choose 'vector' or 'fiber'
// DEVICE: heddle: HEDDLE_DEVICE is 'abacus'
// DEVICE-NEXT: no CUDA-capable device is detected
#include "Inputs/check.h"

#include <cuda_runtime.h>

static void check_settings(void)
{
    size_t bytes = 0;
    unsigned flags = 0;
    OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
    OK(cudaDeviceGetLimit(&bytes, cudaLimitMallocHeapSize));
    EQUAL(bytes, 32 << 20);
    FAILS(cudaDeviceSetLimit((enum cudaLimit)99, 1), InvalidValue);
    FAILS(cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceScheduleYield), InvalidValue);
    OK(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
    OK(cudaGetDeviceFlags(&flags));
    EQUAL(flags, cudaDeviceScheduleBlockingSync | cudaDeviceMapHost);
    OK(cudaDeviceReset());
    OK(cudaDeviceGetLimit(&bytes, cudaLimitMallocHeapSize));
    EQUAL(bytes, 8 << 20);
}

static void check_identity(void)
{
    int value = -1;
    char bus[16];
    OK(cudaDeviceGetPCIBusId(bus, sizeof bus, 0));
    OK(cudaDeviceGetByPCIBusId(&value, bus));
    EQUAL(value, 0);
    OK(cudaDeviceCanAccessPeer(&value, 0, 0));
    EQUAL(value, 0);
    FAILS(cudaDeviceEnablePeerAccess(0, 0), PeerAccessUnsupported);
    FAILS(cudaDeviceGetAttribute(&value, (enum cudaDeviceAttr)9999, 0), InvalidValue);
    FAILS(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 99), InvalidDevice);
    FAILS(cudaGetDeviceCount(NULL), InvalidValue);
}

int main(void)
{
    struct cudaDeviceProp p;
    int count = -1;
    cudaError_t status = cudaGetDeviceCount(&count);
    if (status != cudaSuccess) {
        fprintf(stderr, "%s; %d devices\n", cudaGetErrorString(status), count);
        return 1;
    }
    OK(cudaGetDeviceProperties(&p, count - 1));
    int processors = 0, release = 0;
    OK(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
    OK(cudaRuntimeGetVersion(&release));
    printf("%s; %d processors, capability %d.%d, release %d\n", p.name, processors, p.major, p.minor,
           release);
    HOLDS(p.totalGlobalMem && p.l2CacheSize && p.memoryBusWidth && p.regsPerBlock && p.warpSize == 32);
    FAILS(cudaGetDeviceProperties(&p, 99), InvalidDevice);
    check_identity();
    check_settings();
    return finish();
}
