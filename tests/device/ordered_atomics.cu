// The __nv_atomic_ family, for each size and kind of value.
// RUN: %nvcc %s -o %t && %both %t | FileCheck %s --match-full-lines
// CHECK:      counts 256 -256 128 -64
// CHECK-NEXT: bits 0 ffffffff 0 extremes -128 255
// CHECK-NEXT: locked 256 swapped 256 exchanged 32640
// CHECK-NEXT: copied 7 1.5 1 2 3 4
#include <stdio.h>

struct Data {
    int4 wide, wide_copy;
    int up, lock, locked;
    long down, least;
    float halves, real;
    double quarters;
    unsigned all, any, odd, most, last, handed;
    unsigned short swapped;
    char byte;
};

__global__ void update(Data *d)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    __nv_atomic_fetch_add(&d->up, 1, __NV_ATOMIC_RELAXED);
    __nv_atomic_sub(&d->down, 1, __NV_ATOMIC_SEQ_CST, __NV_THREAD_SCOPE_DEVICE);
    __nv_atomic_add(&d->halves, 0.5f, __NV_ATOMIC_ACQ_REL, __NV_THREAD_SCOPE_SYSTEM);
    __nv_atomic_fetch_sub(&d->quarters, 0.25, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
    __nv_atomic_and(&d->all, ~(1u << i % 32), __NV_ATOMIC_RELAXED);
    __nv_atomic_or(&d->any, 1u << i % 32, __NV_ATOMIC_RELAXED);
    __nv_atomic_xor(&d->odd, i, __NV_ATOMIC_RELAXED);
    __nv_atomic_min(&d->least, i - 128, __NV_ATOMIC_RELAXED);
    __nv_atomic_max(&d->most, i, __NV_ATOMIC_RELAXED);
    __nv_atomic_add(&d->handed, __nv_atomic_exchange_n(&d->last, i, __NV_ATOMIC_RELAXED), __NV_ATOMIC_RELAXED);

    unsigned short seen = __nv_atomic_load_n(&d->swapped, __NV_ATOMIC_RELAXED);
    while (!__nv_atomic_compare_exchange_n(&d->swapped, &seen, seen + 1, true, __NV_ATOMIC_RELAXED, __NV_ATOMIC_RELAXED))
        ;
    for (int free = 0, held = 1;
         !__nv_atomic_compare_exchange(&d->lock, &free, &held, false, __NV_ATOMIC_ACQUIRE, __NV_ATOMIC_RELAXED);)
        free = 0;
    d->locked++;
    __nv_atomic_store_n(&d->lock, 0, __NV_ATOMIC_RELEASE);
}

__global__ void copy(Data *d)
{
    float real = 1.5f, old;
    __nv_atomic_store_n(&d->byte, 7, __NV_ATOMIC_SEQ_CST, __NV_THREAD_SCOPE_BLOCK);
    __nv_atomic_exchange(&d->real, &real, &old, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_THREAD);
    __nv_atomic_thread_fence(__NV_ATOMIC_ACQ_REL, __NV_THREAD_SCOPE_DEVICE);
    int4 wide;
    __nv_atomic_load(&d->wide, &wide, __NV_ATOMIC_ACQUIRE);
    __nv_atomic_store(&d->wide_copy, &wide, __NV_ATOMIC_RELEASE);
}

int main()
{
    Data *d;
    cudaMallocManaged(&d, sizeof *d);
    *d = {};
    d->wide = {1, 2, 3, 4}, d->all = ~0u;
    update<<<4, 64>>>(d);
    copy<<<1, 1>>>(d);
    cudaDeviceSynchronize();
    printf("counts %d %ld %g %g\n", d->up, d->down, d->halves, d->quarters);
    printf("bits %x %x %x extremes %ld %u\n", d->all, d->any, d->odd, d->least, d->most);
    printf("locked %d swapped %d exchanged %u\n", d->locked, d->swapped, d->handed + d->last);
    printf("copied %d %g %d %d %d %d\n", d->byte, d->real, d->wide_copy.x, d->wide_copy.y, d->wide_copy.z, d->wide_copy.w);
}
