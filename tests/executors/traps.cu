// What a GPU does that a plain translation to SIMD code would get wrong. Kernels that wait for one another, and so need
// fibers, are in runtime/waiting.cu.
// RUN: %nvcc %s -o %t
// RUN: %both %t
// RUN: env HEDDLE_CPU=x86-64-v3 HEDDLE_EXECUTOR=vector %t
// RUN: %nvcc -fmad=false -DUNFUSED %s -o %t.unfused && %both %t.unfused
// RUN: %nvcc -ftz=true -DFLUSHED %s -o %t.flushed && %both %t.flushed
#include "../device/Inputs/check.h"
#include <climits>

// A warp is 32 lanes in lock step, whatever the processor's width.
__global__ void lock_step(int *out)
{
    __shared__ volatile int sums[64];
    int t = threadIdx.x;
    sums[t] = t * t;
    __syncthreads();
    for (int step = 32; t < 32 && step > 0; step /= 2)
        sums[t] += sums[t + step];
    if (t == 0)
        out[0] = sums[0], out[1] = warpSize;
}

// Thread 0 is the first to leave, and the barriers go on without it.
__global__ void leaving_in_turn(int *out)
{
    __shared__ int present;
    for (int round = 0; round < threadIdx.x; round++) {
        if (threadIdx.x == blockDim.x - 1)
            present = 0;
        __syncthreads();
        atomicAdd(&present, 1);
        __syncthreads();
        if (threadIdx.x == blockDim.x - 1)
            out[round] = present;
        __syncthreads();
    }
}

__global__ void different_barriers(int *out)
{
    __shared__ int box[64];
    int t = threadIdx.x % 64;
    for (int round = 1; round <= 3; round++)
        if (threadIdx.x >= 64) {
            __syncthreads();
            out[t] += box[63 - t];
            __syncthreads();
        } else {
            box[t] = t * round;
            __syncthreads();
            __syncthreads();
        }
}

// Indices wrap at 32 bits, and idle lanes may hold any address or divisor.
__global__ void wrapping(int *out, long long *wide, unsigned below_zero, int *null)
{
    unsigned i = threadIdx.x + below_zero;
    wide[threadIdx.x] = (long long)i + (int)(i + 0x80000000U);
    int *mine = out + i;
    if (threadIdx.x >= 5)
        *mine = 100 / (int)(threadIdx.x - 4);
    if (threadIdx.x > 1000 - below_zero % 7)
        null[threadIdx.x] = null[0] + null[i * i];
}

__global__ void arithmetic(const float *reals, const int *numbers, int *out)
{
    int t = threadIdx.x, zero = numbers[t], minus_one = numbers[t] - 1;
    float nan = reals[t] / reals[t], huge = reals[t] + 3e9f, near_one = reals[t] + 0x1.001p0f;
    int results[] = {
        opaque((INT_MIN + zero) / minus_one) == INT_MIN, opaque(7 / zero) == -1,
        (int)huge == INT_MAX, (int)-huge == INT_MIN, (unsigned)-huge == 0, (int)nan == 0, (int)(double)nan == INT_MIN,
        opaque(1U << (32 + zero)) == 0, opaque(minus_one >> (40 + zero)) == -1,
        fminf(nan, 2) == 2, fmaxf(-2, nan) == -2,
        __fadd_rn(__fmul_rn(near_one, near_one), -0x1.002p0f) == 0,
#ifdef UNFUSED
        near_one * near_one - 0x1.002p0f == 0,
#else
        near_one * near_one - 0x1.002p0f == 0x1p-24f,
#endif
    };
    for (int i = 0; i < sizeof results / sizeof *results; i++)
        out[t] |= !results[i] << i;
}

__global__ void quarter(float *x)
{
    x[threadIdx.x] *= 0.25f;
}

__global__ void subnormal_sums(float *global, float tiny)
{
    __shared__ float shared;
    shared = 0;
    __syncthreads();
    atomicAdd(&shared, tiny);
    atomicAdd(global, tiny);
    __syncthreads();
    global[1] = shared;
}

// The last block to finish sees what all the others wrote before their fences, and may run a little past its array.
__global__ void last_block(volatile int *parts, unsigned *finished, int *out)
{
    parts[blockIdx.x] = blockIdx.x;
    __threadfence();
    if (atomicInc(finished, gridDim.x) == gridDim.x - 1)
        for (int i = 0; i <= gridDim.x; i++)
            *out += parts[i] * (i < gridDim.x);
}

static int *fresh()
{
    return shared_with_device<int>(128);
}

int main()
{
    int *out = fresh();
    lock_step<<<1, 64>>>(out), wait_for_device();
    EXPECT(out[0] == 63 * 64 * 127 / 6 && out[1] == 32);

    leaving_in_turn<<<1, 70>>>(out = fresh()), wait_for_device();
    for (int round = 0; round < 69; round++)
        EXPECT(out[round] == 69 - round);

    different_barriers<<<1, 128>>>(out = fresh()), wait_for_device();
    for (int t = 0; t < 64; t++)
        EXPECT(out[t] == 6 * (63 - t));

    long long *wide = shared_with_device<long long>(64);
    wrapping<<<1, 64>>>(out = fresh(), wide, -5, nullptr), wait_for_device();
    for (int t = 0; t < 64; t++)
        EXPECT(wide[t] == (t < 5 ? 0x17ffffff6 + 2 * t : -0x8000000aLL + 2 * t) && out[t] == (t < 59 ? 100 / (t + 1) : 0));

    arithmetic<<<1, 40>>>(shared_with_device<float>(40), fresh(), out = fresh()), wait_for_device();
    for (int t = 0; t < 40; t++)
        EXPECT(out[t] == 0);

    float *sums = shared_with_device<float>(3);
    sums[2] = 0x1p-126f;
    subnormal_sums<<<1, 32>>>(sums, 0x1p-140f), quarter<<<1, 1>>>(sums + 2), wait_for_device();
#ifdef FLUSHED
    EXPECT(sums[2] == 0 && opaque(0x1p-126f) / 4 > 0);
#else
    EXPECT(sums[0] == 0 && sums[1] == 0x1p-135f && sums[2] == 0x1p-128f);
#endif

    int *parts;
    cudaMalloc(&parts, 1000 * sizeof *parts);
    last_block<<<1000, 1>>>(parts, (unsigned *)fresh(), out = fresh()), wait_for_device();
    EXPECT(*out == 999 * 500 && (uintptr_t)parts % 256 == 0);
    return finish();
}
