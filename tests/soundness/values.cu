// Values that a thread holds while others run: partly set words, old values, divisors, and pointers in structs.
// RUN: %nvcc -w %s -o %t && %everywhere %t
#include "../runtime/Inputs/check.h"

enum { THREADS = 200 };
#define T threadIdx.x
#define KERNEL(name) __global__ void name(int *data, int *out, int four)

// In each, `data` holds 0, 1, 2 and so on, and thread t must find t.
KERNEL(partly_set)
{
    unsigned word;
    for (int i = 0; i < four; i++)
        word = word << 8 | (unsigned char)(data[T] >> (24 - 8 * i));
    out[T] = word;
}

// LLVM lets every thread read the cell, and only the leader's reading is free of races.
KERNEL(old_value)
{
    __shared__ int cell;
    for (int i = 0; i < four; i++) {
        if (T == 0)
            cell = 0;
        __syncthreads();
        int old = T == 0 ? cell : T;
        out[T] = -1;
        if (T == 0)
            cell = old + 9;
        __syncthreads();
        out[T] = old;
        __syncthreads();
    }
}

// The divisor is 0 in threads that wait elsewhere.
KERNEL(divisors)
{
    __shared__ volatile int flag;
    flag = 0;
    __syncthreads();
    long long divisor = T % 2 ? data[four] : 0, quotient = T;
    if (divisor) {
        quotient = 4ll * T / divisor;
        while (!flag) {}
        quotient = (quotient << 34) / divisor >> 32;
    } else if (T == THREADS - 2) {
        flag = 1;
    }
    out[T] = quotient;
}

// The pointers in these are at no multiple of 8, before their array, or chosen at run time.
struct __attribute__((packed)) Odd { char tag; int *p; };
struct Several { int *p[3]; };
template <class Pointer> __device__ void overwrite(int *a, int *out, Pointer other)
{
    a[T] = -1;
    other[T] = T;
    out[T] = a[T];
}
__global__ void packed(Odd odd, int *a, int *out) { overwrite(a, out, odd.p); }
__global__ void from_one(Several s, int *a, int *out) { overwrite(a, out, s.p[0] + 70); }
__global__ void chosen(Several s, int *a, int *out, int i) { overwrite(a, out, s.p[i]); }
__global__ void referred(int &first, int *a, const int &unused, int *out) { overwrite(a, out, &first); }

static int *data, *out;

static void expect_numbers(int kernel)
{
    OK(cudaDeviceSynchronize());
    for (int t = 0; t < THREADS; t++) {
        EQUAL(1000 * kernel + out[t], 1000 * kernel + t);
        data[t] = t, out[t] = -2;
    }
}

int main()
{
    OK(cudaMallocManaged(&data, THREADS * sizeof *data));
    OK(cudaMallocManaged(&out, THREADS * sizeof *out));
    for (int t = 0; t < THREADS; t++)
        data[t] = t;
    partly_set<<<1, THREADS>>>(data, out, 4), expect_numbers(0);
    old_value<<<1, THREADS>>>(data, out, 4), expect_numbers(1);
    divisors<<<1, THREADS>>>(data, out, 4), expect_numbers(2);
    packed<<<1, THREADS>>>({1, data}, data, out), expect_numbers(3);
    from_one<<<1, THREADS>>>({{data - 70}}, data, out), expect_numbers(4);
    chosen<<<1, THREADS>>>({{NULL, NULL, data}}, data, out, 2), expect_numbers(5);
    referred<<<1, THREADS>>>(*data, data, *(int *)NULL, out), expect_numbers(6);
    return finish();
}
