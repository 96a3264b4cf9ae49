// The host's calls, streams and memory, in MUSA's spelling and with the host's code optimised.
// RUN: %mcc -O2 %s -lmusart -o %t
// RUN: not %heddle check --json %t.json %t 2>&1 | FileCheck %s
// RUN: %python %S/Inputs/expect.py %s %t.json
#include <cstdio>
#include <musa_runtime.h>

__constant__ int limits[4];
__managed__ int result[2];
alignas(4096) static int registered[1024];

__global__ void increase(int *v)
{
    ++*v; // BUG: uninitialized
}

__global__ void fill(int *v, int value)
{
    v[threadIdx.x] = value; // BUG: race
}

__global__ void await(volatile int *flag)
{
    while (!*flag)
        ;
}

static void misuse(int *device, int *pinned)
{
    int host[64] = {}, *gone;
    musaMalloc(&gone, 4);
    musaFree(gone);
    // CHECK: the destination of a copy should be on the device, but is the host's memory
    musaMemcpy(host, device, 4, musaMemcpyHostToDevice); // BUG: bad-copy
    // CHECK: the destination of a fill of 260 bytes runs 4 bytes past the end of a device buffer of 256 bytes
    musaMemset(device, 0, 260); // BUG: bad-copy
    musaMemcpyToSymbol(limits, host, sizeof host); // BUG: bad-copy
    musaMemcpy(host, gone, 4, musaMemcpyDeviceToHost); // BUG: use-after-free
    musaFree(device + 1); // BUG: bad-free
    musaFree(pinned); // BUG: bad-free
    fill<<<1, 2048>>>(device, 0);
    musaGetLastError();
    // CHECK: a launch fails, and the program never reads the error: the grid's x is 0
    fill<<<0, 1>>>(device, 0); // BUG: launch
    puts("misused");
}

static void add_one(void *pinned)
{
    ++*(int *)pinned;
}

int main()
{
    int *device, *pinned, *lost;
    musaMalloc(&device, 256);
    musaMallocHost(&pinned, 512);
    musaMallocHost(&lost, 4); // BUG: leak
    musaStream_t first, second, blocking;
    musaStreamCreateWithFlags(&first, musaStreamNonBlocking);
    musaStreamCreateWithFlags(&second, musaStreamNonBlocking);
    musaStreamCreate(&blocking);
    musaEvent_t event;
    musaEventCreate(&event);
    volatile int *seen = pinned;

    // Ordered by the default stream, an event, a host function and the host.
    fill<<<1, 64>>>(device, 1);
    fill<<<1, 64, 0, blocking>>>(device, 2);
    musaEventRecord(event, blocking);
    musaStreamWaitEvent(first, event);
    musaMemcpyAsync(pinned, device, 256, musaMemcpyDeviceToHost, first);
    musaLaunchHostFunc(first, add_one, pinned);
    musaStreamSynchronize(first);
    musaMemcpyAsync(pinned + 64, device, 256, musaMemcpyDeviceToHost, second);
    int sum = seen[0] + seen[63];
    sum += seen[64]; // BUG: missing-sync
    musaDeviceSynchronize();

    musaMemcpyAsync(device, pinned, 256, musaMemcpyHostToDevice, first); // BUG: race
    sum += seen[0];
    seen[1] = 0; // BUG: missing-sync
    fill<<<1, 64>>>(device, 9);
    musaDeviceSynchronize();

    int *managed;
    musaGetSymbolAddress((void **)&managed, result);
    fill<<<1, 1>>>(managed, 1);
    sum += result[1];
    sum += *(volatile int *)result - 1; // BUG: missing-sync
    musaHostRegister(registered, sizeof registered, 0);
    musaMemcpyAsync(registered, result, 4, musaMemcpyDefault);
    sum += *(volatile int *)registered - 1; // BUG: missing-sync
    musaHostUnregister(registered);
    musaMemcpy(device, lost, 4, musaMemcpyHostToDevice);
    increase<<<1, 1>>>(device);

    seen[0] = 0;
    await<<<1, 1>>>(pinned);
    seen[0] = 1;
    musaDeviceSynchronize();

    misuse(device, pinned);
    musaFree(device);
    musaFreeHost(pinned);
    return sum != 10;
}
