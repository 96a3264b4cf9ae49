// Half and bfloat16 round correctly in every mode, alike on host and device. The oracle is a search among all values.
// RUN: %nvcc -O1 %s -o %t
// RUN: %both %t
#include "Inputs/check.h"

#include <algorithm>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <type_traits>
#include <vector>

enum Mode { NEAREST, ZERO, UP, DOWN };

template <int FractionBits, int Bias> struct Oracle {
    enum { INFINITE = (2 * Bias + 1) << FractionBits };
    std::vector<double> sizes; // infinity counts as the next power of two

    Oracle()
    {
        for (int bits = 0; bits <= INFINITE; bits++) {
            int exponent = bits >> FractionBits, fraction = bits % (1 << FractionBits);
            sizes.push_back(ldexp(fraction + (exponent ? 1 << FractionBits : 0), max(exponent, 1) - Bias - FractionBits));
        }
    }

    double value(unsigned bits) const
    {
        unsigned size = bits & 0x7fff;
        return (bits >> 15 ? -1 : 1) * (size > INFINITE ? NAN : size == INFINITE ? INFINITY : sizes[size]);
    }

    // Rounds x + a little, where `little` is far below x's last place.
    unsigned round(long double x, Mode mode = NEAREST, long double little = 0) const
    {
        if (x != x)
            return 0x7fff;
        unsigned sign = signbit(x) ? 0x8000 : 0;
        long double size = fabsl(x);
        if (isinf(x))
            return sign | INFINITE;
        unsigned below = std::upper_bound(sizes.begin(), sizes.end() - 1, size) - sizes.begin() - 1;
        long double beyond_middle = size - ((long double)sizes[below] + sizes[below + 1]) / 2 + (sign ? -little : little);
        if (mode == NEAREST)
            return sign | (below + (beyond_middle > 0 || (beyond_middle == 0 && below % 2)));
        return sign | (below + (size > sizes[below] && mode == (sign ? DOWN : UP)));
    }

    unsigned fused(long double a, long double b, long double c) const
    {
        long double product = a * b, sum = product + c;
        long double lost = fabsl(product) > fabsl(c) ? c - (sum - product) : product - (sum - c);
        return round(sum, NEAREST, isfinite(sum) ? lost : 0);
    }
};

struct Case {
    unsigned short a, b, c;
    double real;
    long long whole;
};

struct Outcome {
    float wide;
    int rounded[4];
    unsigned short sum, difference, product, quotient, fused, from_double, from_float[4], from_long[4], from_int[4];
};

#define EACH_MODE(array, wrap, name, x) \
    array[NEAREST] = wrap(name##_rn(x)), array[ZERO] = wrap(name##_rz(x)), array[UP] = wrap(name##_ru(x)), array[DOWN] = wrap(name##_rd(x))
#define OUTCOME(name, bits)                                                                 \
    __host__ __device__ Outcome outcome(Case in, name##_t *)                                \
    {                                                                                       \
        name##_t a = __ushort_as_##name(in.a), b = __ushort_as_##name(in.b), c = __ushort_as_##name(in.c); \
        Outcome out = {a, {}, bits(a + b), bits(a - b), bits(a * b), bits(a / b), bits(__hfma(a, b, c)), bits(in.real)}; \
        EACH_MODE(out.rounded, , __##name##2int, a);                                        \
        EACH_MODE(out.from_float, bits, __float2##name, (float)in.real);                    \
        EACH_MODE(out.from_long, bits, __ll2##name, in.whole);                              \
        EACH_MODE(out.from_int, bits, __int2##name, (int)in.whole);                         \
        return out;                                                                         \
    }
typedef half half_t;
typedef nv_bfloat16 bfloat16_t;
OUTCOME(half, __half_as_ushort)
OUTCOME(bfloat16, __bfloat16_as_ushort)

template <class Narrow> __global__ void evaluate(const Case *cases, Outcome *outcomes)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    outcomes[i] = outcome(cases[i], (Narrow *)nullptr);
}

template <class Format> static void judge(const Format &oracle, const Case &in, const Outcome &out)
{
    long double a = oracle.value(in.a), b = oracle.value(in.b);
    EXPECT(same(out.wide, a));
    EXPECT(out.sum == oracle.round(a + b));
    EXPECT(out.difference == oracle.round(a - b));
    EXPECT(out.product == oracle.round(a * b));
    EXPECT(out.quotient == oracle.round(a / b));
    EXPECT(out.fused == oracle.fused(a, b, oracle.value(in.c)));
    EXPECT(out.from_double == oracle.round(in.real));
    const long double wholes[] = {rintl(a), truncl(a), ceill(a), floorl(a)};
    for (Mode mode : {NEAREST, ZERO, UP, DOWN}) {
        EXPECT(out.rounded[mode] == (a != a ? 0 : std::clamp<long double>(wholes[mode], INT_MIN, INT_MAX)));
        EXPECT(out.from_float[mode] == oracle.round((float)in.real, mode));
        EXPECT(out.from_long[mode] == oracle.round(in.whole, mode));
        EXPECT(out.from_int[mode] == oracle.round((int)in.whole, mode));
    }
}

// The numbers to convert lie on, or a hair from, the values and the midpoints between them.
template <class Narrow, class Format> static void test_rounding(const Format &oracle)
{
    enum { COUNT = 1 << 16 };
    Case *cases = shared_with_device<Case>(COUNT);
    Outcome *outcomes = shared_with_device<Outcome>(COUNT);
    for (unsigned i = 0; i < COUNT; i++) {
        const double hairs[] = {0, 0x1p-50, -0x1p-50, 0x1p-22, -0x1p-22};
        double near = i % 3 ? (oracle.value(i) + oracle.value(i + 1)) / 2 : oracle.value(i);
        long long whole = ((long long)random_bits() >> 52 << 52 >> random_bits() % 53) | random_bits() % 2;
        unsigned short b = i % 2 ? random_bits() : i + random_bits() % 512;
        cases[i] = {(unsigned short)i, b, (unsigned short)random_bits(), near * (1 + hairs[i % 5]), whole};
    }
    evaluate<Narrow><<<COUNT / 256, 256>>>(cases, outcomes);
    wait_for_device();
    for (unsigned i = 0; i < COUNT; i++) {
        judge(oracle, cases[i], outcomes[i]);
        judge(oracle, cases[i], outcome(cases[i], (Narrow *)nullptr));
    }
}

template <class One, class Two> __host__ __device__ void test_interface()
{
    static_assert(std::is_trivial<One>() && sizeof(One) == 2 && std::is_trivial<Two>() && alignof(Two) == 4);
    const One one = opaque(1), two = 2.0, half = 0.5f, zero = 0U, nan = NAN, infinite = INFINITY;
    const Two low(one, two), high(two, two), odd(nan, one);
    EXPECT(one < two && two >= two && nan != nan && !(nan == nan) && -one == One(-1) && zero == -zero);
    EXPECT(!__hne(nan, one) && __hneu(nan, one) && __hequ(nan, one) && __hltu(nan, one) && !__hge(nan, one));
    EXPECT(__hisinf(infinite) == 1 && __hisinf(-infinite) == -1 && !__hisinf(nan) && __hisnan(nan));
    EXPECT(__hmax(nan, one) == one && __hmin(two, nan) == two && __hisnan(__hmax_nan(nan, one)) && __hmin_nan(one, two) == one);
    EXPECT(same(__hmax(-zero, zero), 0.0) && same(__hmin(zero, -zero), -0.0) && __habs(-two) == two);
    EXPECT(__hadd_sat(one, one) == one && __hsub_sat(one, two) == zero && __hmul_sat(nan, one) == zero);
    EXPECT(__hfma_relu(-two, two, one) == zero && __hisnan(__hfma_relu(nan, one, one)) && __hfma_sat(half, half, half) == One(0.75));
    EXPECT((int)One(-2.5f) == -2 && (unsigned char)One(512) == 255 && (signed char)-infinite == -128 && (unsigned)-two == 0);
    EXPECT((long long)nan == LLONG_MIN && (short)nan == 0 && (bool)nan && !(bool)-zero);

    EXPECT(low + high == Two(3, 4) && low * high == Two(2, 4) && low / high == Two(half, one) && -low == Two(-1, -2));
    EXPECT(low <= high && !(low < high) && __hlt2(low, high) == Two(one, zero) && __hge2_mask(low, high) == 0xffff0000);
    EXPECT(__hisnan2(odd) == Two(one, zero) && __hbgtu2(odd, Two(zero, zero)) && __hmax2(odd, low) == low);
    EXPECT(__hfma2(low, high, low) == Two(3, 6) && __hcmadd(low, high, low) == Two(-1, 8));
    EXPECT(__lowhigh2highlow(low) == Two(two, one) && __low2float(low) == 1 && __high2float(low) == 2);

    One counter = one;
    counter += two, counter *= two, counter -= one, counter /= two;
    EXPECT(counter++ == One(2.5) && --counter == One(2.5));
    volatile One stored;
    stored = two;
    One loaded = stored;
    EXPECT(loaded == two && (float)__half(loaded) == 2 && (float)__nv_bfloat16(loaded) == 2);
}

template <class One, class Two> __global__ void test_on_device(One *total, Two *totals)
{
    __shared__ One lanes[32];
    test_interface<One, Two>();
    One four = opaque(4), own = threadIdx.x;
    EXPECT(hsqrt(four) == One(2) && hrsqrt(four) == One(0.5) && hrcp(four) == One(0.25) && hlog2(four) == One(2));
    EXPECT(hexp(four) == One(54.598150033) && hsin(four) == One(-0.756802495) && htanh(four) == One(0.9993293));
    EXPECT(h2floor(Two(1.5, -1.5)) == Two(1, -2) && h2rint(Two(1.5, 2.5)) == Two(2, 2) && h2exp2(Two(four, 0)) == Two(16, 1));
    lanes[threadIdx.x] = own;
    __syncwarp();
    EXPECT(__shfl_xor_sync(~0U, own, 1) == lanes[threadIdx.x ^ 1]);
    EXPECT(__shfl_sync(~0U, Two(own, four), 7) == Two(7, 4));
    atomicAdd(total + threadIdx.x % 2, One(1 + threadIdx.x % 2));
    atomicAdd(totals, Two(1, -2));
}

template <class One, class Two> static void test_everywhere()
{
    One *total = shared_with_device<One>(2);
    Two *totals = shared_with_device<Two>(1);
    test_interface<One, Two>();
    test_on_device<<<4, 32>>>(total, totals);
    wait_for_device();
    EXPECT(total[0] == One(64) && total[1] == One(128) && *totals == Two(128, -256));
}

int main()
{
    test_rounding<half>(Oracle<10, 15>());
    test_rounding<nv_bfloat16>(Oracle<7, 127>());
    test_everywhere<half, half2>();
    test_everywhere<nv_bfloat16, nv_bfloat162>();

    half2 pair = __floats2half2_rn(1, 2);
    EXPECT(__half22float2(pair).y == 2 && __lows2half2(pair, __half2half2(3)) == make_half2(1, 3));
    EXPECT(__bfloat1622float2(__float22bfloat162_rn({1, 2})).y == 2 && __hisinf(CUDART_INF_BF16) && __hisnan(CUDART_NAN_FP16));
    return finish();
}
