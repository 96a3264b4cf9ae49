/* What the device tests share. A test prints its failures, and exits with the result of finish(). */
#ifndef CHECK_H
#define CHECK_H

#include <stdint.h>
#include <stdio.h>
#include <string.h>

static __managed__ int failures;
static __managed__ unsigned long long checks;

/* On the host or on the device. */
static __host__ __device__ bool check(bool holds, int line, const char *text)
{
#ifdef __CUDA_ARCH__
    atomicAdd(&checks, 1);
    if (!holds && atomicAdd(&failures, 1) < 20)
        printf("line %d, thread %u: %s\n", line, threadIdx.x, text);
#else
    checks++;
    if (!holds && failures++ < 20)
        printf("line %d: %s\n", line, text);
#endif
    return holds;
}

#define EXPECT(...) check((__VA_ARGS__), __LINE__, #__VA_ARGS__)

static void wait_for_device()
{
    cudaError_t launch = cudaGetLastError(), run = cudaDeviceSynchronize();
    if (launch != cudaSuccess || run != cudaSuccess) {
        printf("%s\n", cudaGetErrorString(launch != cudaSuccess ? launch : run));
        exit(1);
    }
}

static int finish()
{
    wait_for_device();
    printf("%llu checks, %d failed\n", checks, failures);
    return failures > 0 || checks == 0;
}

template <class Element> static Element *shared_with_device(size_t count)
{
    Element *elements;
    cudaMallocManaged(&elements, count * sizeof(Element));
    memset((void *)elements, 0, count * sizeof(Element));
    return elements;
}

/* Hides a value from the optimiser. */
template <class Value> static __host__ __device__ Value opaque(Value value)
{
    volatile Value hidden = value;
    return hidden;
}

/* Equal, with zeros told apart and all NaNs alike. */
static inline __host__ __device__ bool same(double a, double b)
{
    return a != a ? b != b : a == b && signbit(a) == signbit(b);
}

/* SplitMix64. */
static inline uint64_t random_bits()
{
    static uint64_t state;
    uint64_t bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

#endif
