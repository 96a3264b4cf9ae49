// The instructions on narrow formats, each against plain C++ that follows PTX's manual.
// RUN: %nvcc -arch=sm_89 %s -o %t && %both %t
#include <cstdio>
#include <cuda_fp16.h>

__managed__ int failures;
#define EXPECT(...) ((__VA_ARGS__) || (atomicAdd(&failures, 1) < 8 && printf("line %d: %x\n", __LINE__, n)))

__device__ unsigned mix(unsigned x)
{
    x = (x ^ x >> 15) * 0x2c1b3c6d;
    x = (x ^ x >> 12) * 0x297a2d39;
    return x ^ x >> 15;
}

// The value of a finite 8-bit float that is not negative.
__device__ float tiny(int code, int places)
{
    int exponent = code >> places, fraction = code % (1 << places), bias = places == 3 ? 7 : 15;
    return ldexpf(fraction + (exponent ? 1 << places : 0), max(exponent, 1) - bias - places);
}

__device__ int nearest(float x, int places, int largest)
{
    int code = 0;
    for (; code < largest; code++) {
        float middle = (tiny(code, places) + tiny(code + 1, places)) / 2;
        if (fabsf(x) < middle || (fabsf(x) == middle && code % 2 == 0))
            break;
    }
    return x != x ? 0x7f : code | signbit(x) << 7;
}

// Every half, and the floats just beside it.
__global__ void eight_bits()
{
    unsigned n = blockIdx.x * blockDim.x + threadIdx.x, pair;
    float x = __half2float(__ushort_as_half(n)), y = nextafterf(x, mix(n) % 2 ? INFINITY : -INFINITY);
    unsigned short both;
    asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(both) : "f"(x), "f"(y));
    EXPECT(both == (nearest(x, 3, 0x7e) << 8 | nearest(y, 3, 0x7e)));
    asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(pair) : "h"(both));
    EXPECT(x != x || __half2float(__ushort_as_half(pair >> 16)) == copysignf(tiny(both >> 8 & 0x7f, 3), x));
    asm("cvt.rn.satfinite.e5m2x2.f16x2 %0, %1;" : "=h"(both) : "r"(0x3c000000 | n));
    EXPECT(both == (0x3c00 | nearest(x, 2, 0x7b)));
    asm("cvt.rn.relu.f16x2.e5m2x2 %0, %1;" : "=r"(pair) : "h"(both));
    EXPECT(x != x || pair == (0x3c000000 | (x > 0 ? both % 256 << 8 : 0)));
}

__global__ void packed()
{
    unsigned n = blockIdx.x * blockDim.x + threadIdx.x, c = mix(n), d;
    int a = (int)mix(c) >> n % 32, b = (int)mix(a) >> 22;
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(c));
    EXPECT(d == (c << 16 | min(max(a, 0), 255) << 8 | min(max(b, 0), 255)));
    asm("vset2.s32.s32.lt.add %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(c));
    EXPECT(d == c + ((short)a < (short)b) + (a >> 16 < b >> 16));

    float x = n / 4000.0f - 0.01f, power; // the powers of two that NVIDIA's exponentials find
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(x * 260 - 130));
    double exact = exp2((double)(x * 260 - 130));
    EXPECT(exact < 0x1p-126 ? power == 0 : exact >= 0x1p128 ? isinf(power) : fabs(power - exact) < exact * 0x1p-22);
}

// Element k of a row that four lanes hold in each of two words, where lane l's word w is mix(8 * l + w).
__device__ int element(int row, int k, int first_word, int step, int bits, bool is_signed)
{
    int in_word = 32 / bits;
    unsigned top = mix(8 * (4 * row + k / in_word % 4) + first_word + k / (4 * in_word) * step)
                   << (32 - bits - k % in_word * bits);
    return is_signed ? (int)top >> (32 - bits) : top >> (32 - bits);
}

#define PRODUCT(form, bits, a_signed, b_signed, saturates)                                              \
    {                                                                                                   \
        int c[4] = {5, 0x7fffff00, -0x7fffff00, -5}, d[4];                                              \
        asm("mma.sync.aligned." form " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, %11, %12, %13};" \
            : "=r"(d[0]), "=r"(d[1]), "=r"(d[2]), "=r"(d[3])                                            \
            : "r"(mix(8 * n)), "r"(mix(8 * n + 1)), "r"(mix(8 * n + 2)), "r"(mix(8 * n + 3)),           \
              "r"(mix(8 * n + 4)), "r"(mix(8 * n + 5)), "r"(c[0]), "r"(c[1]), "r"(c[2]), "r"(c[3]));    \
        EXPECT(is_product(d, c, bits, a_signed, b_signed, saturates));                                  \
    }

__device__ bool is_product(const int *d, const int *c, int bits, bool a_signed, bool b_signed, bool saturates)
{
    bool agrees = true;
#pragma unroll 1
    for (int i = 0; i < 4; i++) {
        long long sum = c[i];
#pragma unroll 1
        for (int k = 0; k < 256 / bits; k++)
            sum += element(threadIdx.x / 4, k, i / 2, 2, bits, a_signed) *
                   element(threadIdx.x % 4 * 2 + i % 2, k, 4, 1, bits, b_signed);
        agrees &= d[i] == (int)(saturates ? min(max(sum, -0x80000000LL), 0x7fffffffLL) : sum);
    }
    return agrees;
}

__global__ void products()
{
    unsigned n = threadIdx.x;
    PRODUCT("m16n8k32.row.col.satfinite.s32.s8.s8.s32", 8, true, true, true)
    PRODUCT("m16n8k32.row.col.s32.u8.s8.s32", 8, false, true, false)
    PRODUCT("m16n8k64.row.col.s32.s4.u4.s32", 4, true, false, false)
    PRODUCT("m16n8k256.row.col.s32.b1.b1.s32.and.popc", 1, false, false, false)
}

int main()
{
    eight_bits<<<256, 256>>>();
    packed<<<16, 256>>>();
    products<<<1, 32>>>();
    return cudaDeviceSynchronize() || failures;
}
