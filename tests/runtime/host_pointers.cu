// A kernel that follows an ordinary host pointer faults, and one that only holds one does not.
// RUN: %nvcc -w --extended-lambda %s -lcurand -o %t
// RUN: env HEDDLE_CPU_DEVICES=2 %t 2>&1 | FileCheck %s --implicit-check-not=line
// RUN: env HEDDLE_CPU_DEVICES=2 HEDDLE_EXECUTOR=fiber %t 2>&1 | FileCheck %s --implicit-check-not=line
// RUN: env HEDDLE_PAGEABLE=1 %t pageable
#include "Inputs/check.h"

#include <curand.h>
#include <vector>

#define T threadIdx.x

struct Matrix {
    int width;
    float *elements;
};

// CHECK: heddle: {{.*}}host_pointers.cu:[[@LINE+1]]: copy({{.*}}) follows argument 1 (in) to 0x{{.*}}, which is not device memory
__global__ void copy(const float *in, float *out, int n) { if (T < n) out[T] = in[T]; }
// CHECK-NEXT: copy({{.*}}) follows argument 2 (out)
// CHECK-NEXT: first_row({{.*}}) follows a pointer in argument 2 (m)
__global__ void first_row(float *out, Matrix m) { out[T] = m.elements[T % m.width]; }
// CHECK-NEXT: count(int&) follows argument 1 (total)
__global__ void count(int &total) { atomicAdd(&total, 1); }
// CHECK-NEXT: alternate({{.*}}) follows argument {{[12]}}
__global__ void alternate(float *a, float *b, int turns)
{
    for (int i = 0; i < turns; i++) {
        float *next = b;
        b = a, a = next;
        a[T] += 1;
    }
}
// CHECK-NEXT: apply<{{.*}} follows a pointer in argument 1 (f)
template <class F> __global__ void apply(F f) { f(); }
// CHECK-NEXT: a call of a library follows a pointer to 0x{{.*}}, which is not device memory
// CHECK-NEXT: copy({{.*}}) follows argument 1 (in) to the memory of device 0, but device 1 has no peer access to that

__global__ void keep(const float *pointer, const float **place) { *place = pointer; }
__global__ void shifted(const float *in, long long offset, float *out) { out[T] = in[offset + T]; }
__global__ void make(float **place) { *place = (float *)malloc(512); }

static std::vector<float> host(64, 1);
static float *device;

static void begin()
{
    OK(cudaDeviceReset());
    OK(cudaMalloc(&device, 256));
}

static void expect_fault()
{
    FAILS(cudaDeviceSynchronize(), IllegalAddress);
    begin();
}

int main(int argc, char **)
{
    begin();
    if (argc > 1) {
        copy<<<1, 64>>>(host.data(), device, 64);
        return cudaDeviceSynchronize();
    }
    float on_stack[64], *data = host.data(), **place;
    int total = 0;
    copy<<<100, 64>>>(data, device, 64), expect_fault();
    copy<<<1, 64>>>(device, on_stack, 1), expect_fault();
    first_row<<<1, 64>>>(device, {8, data}), expect_fault();
    count<<<1, 64>>>(total), expect_fault();
    alternate<<<1, 64>>>(device, data, 3), expect_fault();
    apply<<<1, 64>>>([=] __device__ { data[T] = 0; }), expect_fault();
    curandGenerator_t generator;
    OK(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10));
    OK(curandGenerateUniform(generator, data, 64));
    expect_fault();
    EQUAL(total + host[0], 1);

    OK(cudaMallocManaged(&place, sizeof *place));
    copy<<<1, 64>>>(data, device, 0);
    keep<<<1, 1>>>(data, (const float **)place);
    shifted<<<1, 64>>>(data, device - data, device);
    shifted<<<1, 64>>>(device - 1, 1, device);
    OK(cudaDeviceSynchronize());
    HOLDS(*place == data);
    make<<<1, 1>>>(place);
    OK(cudaDeviceSynchronize());
    copy<<<1, 64>>>(device, *place + 3, 64);
    OK(cudaHostRegister(data, 256, 0));
    shifted<<<1, 64>>>(data - 100, 100, device);
    OK(cudaDeviceSynchronize());

    float *on_first = device;
    OK(cudaSetDevice(1));
    begin();
    copy<<<1, 64>>>(on_first, device, 64), expect_fault();
    OK(cudaDeviceEnablePeerAccess(0, 0));
    copy<<<1, 64>>>(on_first, device, 64);
    OK(cudaDeviceSynchronize());
    return finish();
}
