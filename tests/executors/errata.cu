// Kernels that LLVM 22 gets wrong unless it is steered: see docs/llvm-errata.md. Most need AVX-512 to go wrong.
// RUN: %nvcc %s -o %t
// RUN: %both %t
// RUN: env HEDDLE_CPU=x86-64 HEDDLE_EXECUTOR=vector %t
// RUN: env HEDDLE_CPU=x86-64-v3 HEDDLE_EXECUTOR=vector %t
#include "../device/Inputs/check.h"

enum { COUNT = 256 };

template <class Element> static Element *random_elements()
{
    Element *elements = shared_with_device<Element>(COUNT);
    for (int i = 0; i < COUNT; i++)
        elements[i] = (Element)random_bits();
    return elements;
}

__global__ void swap_positive(int *kept, int *offered)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, value = offered[i];
    if (value > 0) {
        int old = kept[i];
        kept[i] = value;
        value = old;
    }
    offered[i] = value;
}

static void swaps()
{
    int *kept = random_elements<int>(), *offered = random_elements<int>(), before[2][COUNT];
    memcpy(before[0], kept, sizeof before[0]);
    memcpy(before[1], offered, sizeof before[1]);
    swap_positive<<<COUNT / 64, 64>>>(kept, offered);
    wait_for_device();
    for (int i = 0; i < COUNT; i++)
        EXPECT(kept[i] == before[before[1][i] > 0][i] && offered[i] == before[before[1][i] <= 0][i]);
}

// LLVM finds that the last piece has one such thread, which the vectoriser did not know.
__global__ void store_some(const unsigned *in, short *out)
{
    unsigned sum = in[threadIdx.x] + in[threadIdx.x + 64];
    if (__popc(threadIdx.x) == 4)
        out[threadIdx.x] = (short)sum;
}

static void narrow_stores()
{
    unsigned *in = random_elements<unsigned>();
    short *out = shared_with_device<short>(COUNT);
    store_some<<<1, 64>>>(in, out);
    wait_for_device();
    for (int i = 0; i < 64; i++)
        EXPECT(out[i] == (__builtin_popcount(i) == 4 ? (short)(in[i] + in[i + 64]) : 0));
}

__global__ void vote_twice(const char *flags, const int *values, unsigned *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    bool is_odd = flags[i] & 1;
    out[i] = __ballot_sync(~0U, is_odd) + 3 * __ballot_sync(~0U, is_odd && values[i] > 5);
}

static void votes()
{
    char *flags = random_elements<char>();
    int *values = random_elements<int>();
    unsigned *out = shared_with_device<unsigned>(COUNT);
    vote_twice<<<COUNT / 64, 64>>>(flags, values, out);
    wait_for_device();
    for (int first = 0; first < COUNT; first += 32) {
        unsigned sum = 0;
        for (int i = first; i < first + 32; i++)
            sum += (flags[i] & 1U) * (values[i] > 5 ? 4 : 1) << i % 32;
        EXPECT(out[first] == sum);
    }
}

static __host__ __device__ unsigned blend_if(int condition, unsigned x, unsigned y)
{
    return condition > 0 ? (x & 0xf0f3) | (y & ~0xf0f3) : x;
}

__global__ void blend(const int *in, unsigned *out)
{
    out[threadIdx.x] = blend_if(in[threadIdx.x], in[threadIdx.x + 64] * 3U, in[threadIdx.x + 128] * 5U);
}

// It goes wrong where a single piece uses the constant.
static void blends()
{
    int *in = random_elements<int>();
    unsigned *out = shared_with_device<unsigned>(COUNT);
    blend<<<1, 48>>>(in, out);
    wait_for_device();
    for (int i = 0; i < 48; i++)
        EXPECT(out[i] == blend_if(in[i], in[i + 64] * 3U, in[i + 128] * 5U));
}

__global__ void clamp(const float *narrow, const double *wide, double *widened, float *narrowed)
{
    int i = threadIdx.x;
    widened[i] = narrow[i] < 0 ? 0.0 : (double)narrow[i];
    narrowed[i] = wide[i] > 0 ? 0.0F : (float)wide[i];
    widened[i + 2] = narrow[i] > 0 ? 0 : narrow[i];
}

static void signed_zeros()
{
    float *narrow = shared_with_device<float>(4);
    double *wide = shared_with_device<double>(6);
    narrow[1] = wide[1] = -0.0F;
    clamp<<<1, 2>>>(narrow, wide, wide + 2, narrow + 2);
    wait_for_device();
    for (int i = 0; i < 2; i++)
        EXPECT(same(wide[2 + i], wide[i]) && same(wide[4 + i], wide[i]) && same(narrow[2 + i], narrow[i]));
}

int main()
{
    swaps();
    narrow_stores();
    votes();
    blends();
    signed_zeros();
    return finish();
}
