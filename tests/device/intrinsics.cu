// Intrinsics on bits, integers and packed words, conversions, fast maths, and the functions that take numbers apart.
// RUN: %nvcc %s -o %t
// RUN: %both %t
#include "Inputs/check.h"

#include <math_constants.h>

__global__ void bits(unsigned x, unsigned y)
{
    EXPECT(__popc(x) == 13 && __popcll(~0ULL << x % 64) == 8 && __brev(x) == 0x1e6a2c48 && __brevll(x) == 0x1e6a2c48ULL << 32);
    EXPECT(__clz(x) == 3 && __clz(x - x) == 32 && __clzll(x) == 35 && __ffs(y) == 5 && __ffs(0) == 0 && __ffsll(1LL << 40) == 41);
    EXPECT(__funnelshift_l(x, y, 36) == 0xabcdef01 && __funnelshift_lc(x, y, 36) == x);
    EXPECT(__funnelshift_r(x, y, 36) == 0x01234567 && __funnelshift_rc(x, y, 36) == y);
    EXPECT(__byte_perm(x, y, 0x7305) == 0x9a1278de && __nv_bswap32(x) == 0x78563412 && __nv_bswap64(x) == 0x78563412ULL << 32);
    EXPECT(__mul24(x, 0x800000) == 0xc4000000 && __umul24(y, 2) == 0x179bde0);
    EXPECT(__mulhi(y, 2) == -1 && __umulhi(y, 2) == 1 && __mul64hi(-1, x) == -1 && __umul64hi(~0ULL, x) == x - 1);
    EXPECT(__hadd(INT_MAX, INT_MAX - 1) == INT_MAX - 1 && __rhadd(-3, 0) == -1 && __uhadd(~0U, 2) == 0x80000000 && __urhadd(~0U, 2) == 0x80000001);
    EXPECT(__sad(-1, 2, 10) == 13 && __usad(x, y, 1) == y - x + 1);
    EXPECT(__dp4a((int)0xff020304, 0x05060708, 100) == 160 && __dp4a(0xff020304U, 0x05060708U, 100U) == 1440);
    EXPECT(__dp2a_lo((int)0xffff0002, 0x05060708, 0) == 9 && __dp2a_hi(short2{2, -1}, char4{8, 7, 6, 5}, 0) == 7);
}

__global__ void nth_set_bit()
{
    unsigned mask = blockIdx.x * 0x9e3779b9U, base = threadIdx.x;
    EXPECT(__fns(mask, base, 0) == (mask >> base & 1 ? base : ~0U));
    for (int step = -1; step <= 1; step += 2) {
        int found = 0;
        for (unsigned position = base; position < 32; position += step)
            if (mask >> position & 1)
                EXPECT(__fns(mask, base, found += step) == position);
        EXPECT(__fns(mask, base, found + step) == ~0U);
    }
}

// Applies a formula of a and b to each element.
#define PACKED(name, Element, formula)                                        \
    {                                                                         \
        Element first[4 / sizeof(Element)], second[4 / sizeof(Element)];      \
        memcpy(first, &x, 4), memcpy(second, &y, 4);                          \
        for (unsigned i = 0; i < 4 / sizeof(Element); i++) {                  \
            [[maybe_unused]] int a = first[i], b = second[i], top = (1 << 8 * sizeof(Element)) - 1; \
            first[i] = formula;                                               \
        }                                                                     \
        unsigned expected;                                                    \
        memcpy(&expected, first, 4);                                          \
        EXPECT(name == expected);                                             \
    }
#define SIGNED(name, arguments, formula) PACKED(name##2 arguments, int16_t, formula) PACKED(name##4 arguments, int8_t, formula)
#define UNSIGNED(name, formula) PACKED(name##2(x, y), uint16_t, formula) PACKED(name##4(x, y), uint8_t, formula)
#define EITHER(name, formula) SIGNED(name##s, (x, y), formula) UNSIGNED(name##u, formula)
#define CLAMPED(value) max(-top / 2 - 1, min(top / 2, value))

__global__ void packed(const uint2 *words)
{
    auto [x, y] = words[blockIdx.x * blockDim.x + threadIdx.x];
    SIGNED(__vabs, (x), abs(a)) SIGNED(__vabsss, (x), CLAMPED(abs(a))) SIGNED(__vneg, (x), -a) SIGNED(__vnegss, (x), CLAMPED(-a))
    UNSIGNED(__vadd, a + b) UNSIGNED(__vaddus, min(a + b, top)) SIGNED(__vaddss, (x, y), CLAMPED(a + b))
    UNSIGNED(__vsub, a - b) UNSIGNED(__vsubus, max(a - b, 0)) SIGNED(__vsubss, (x, y), CLAMPED(a - b))
    UNSIGNED(__vhaddu, (a + b) / 2) EITHER(__vavg, lroundf((a + b) / 2.0f)) EITHER(__vabsdiff, abs(a - b))
    EITHER(__vmax, max(a, b)) EITHER(__vmin, min(a, b))
    UNSIGNED(__vcmpeq, -(a == b)) UNSIGNED(__vcmpne, -(a != b)) UNSIGNED(__vseteq, a == b) UNSIGNED(__vsetne, a != b)
    EITHER(__vcmpge, -(a >= b)) EITHER(__vcmpgt, -(a > b)) EITHER(__vcmple, -(a <= b)) EITHER(__vcmplt, -(a < b))
    EITHER(__vsetge, a >= b) EITHER(__vsetgt, a > b) EITHER(__vsetle, a <= b) EITHER(__vsetlt, a < b)
    EXPECT(__vsadu4(x, y) == __dp4a(__vabsdiffu4(x, y), 0x01010101U, 0U));
    EXPECT(__vsads2(x, y) == __dp2a_lo(__vabsdiffs2(x, y), 0x0101U, 0U));

    PACKED(__vimax_s16x2_relu(x, y), int16_t, max(max(a, b), 0))
    PACKED(__vimin3_u16x2(x, y, 0x40004000), uint16_t, min(min(a, b), 0x4000))
    PACKED(__viaddmax_s16x2(x, y, 0xfff0fff0), int16_t, max((int16_t)(a + b), -16))
    PACKED(__viaddmin_s16x2_relu(x, y, y), int16_t, max(min((int16_t)(a + b), b), 0))
    bool high, low;
    EXPECT(__vibmin_s16x2(x, y, &high, &low) == __vmins2(x, y) && (high << 16 | low) == __vsetles2(x, y));
    EXPECT(__vibmax_u32(x, y, &low) == max(x, y) && low == (x >= y));
    EXPECT(__vimax3_s32(x, y, 7) == max(max((int)x, (int)y), 7) && __viaddmin_u32(x, y, x) == min(x + y, x));
}

__global__ void conversions(float one)
{
    EXPECT(__float2int_rn(2.5f * one) == 2 && __float2int_ru(-0.5f * one) == 0 && __float2int_rd(-0.5f * one) == -1);
    EXPECT(__float2uint_rz(-one) == 0 && __float2int_rz(3e9f * one) == INT_MAX && __double2ull_ru(1e30 * one) == ~0ULL);
    EXPECT(__float2int_rn(NAN * one) == 0 && __double2ll_rn(NAN * one) == LLONG_MIN && llroundf(-2.5f * one) == -3 && lrint(2.5 * one) == 2);
    EXPECT(__float_as_uint(one) == 0x3f800000 && __int_as_float(0x40000000) == 2 && __float_as_int(CUDART_NAN_F) == INT_MAX);
    EXPECT(__double2hiint(one) == 0x3ff00000 && __double2loint(one) == 0 && __hiloint2double(0x40000000, 0) == 2);
    EXPECT(__saturatef(2 * one) == 1 && __saturatef(-one) == 0 && __saturatef(NAN * one) == 0 && __fdividef(one, 0x1p127f) == 0);
}

template <class Real> __global__ void taking_apart(Real six, Real tiniest, int lowest_exponent)
{
    int exponent, quotient;
    Real whole, infinite = six / 0, values[] = {2, 3, six};
    EXPECT(frexp(six, &exponent) == 0.75 && exponent == 3 && frexp(tiniest, &exponent) == 0.5 && exponent == lowest_exponent + 1);
    EXPECT(ldexp(six, lowest_exponent - 2) == 2 * tiniest && scalbn(six, INT_MAX) == infinite && scalbln(six, LONG_MIN) == 0);
    EXPECT(ilogb(tiniest) == lowest_exponent && ilogb(0 * six) == INT_MIN && ilogb(infinite) == INT_MAX && logb(six) == 2);
    EXPECT(modf(-six / 4, &whole) == -0.5 && whole == -1 && same(modf(-infinite, &whole), -0.0));
    EXPECT(remquo(-six, (Real)4, &quotient) == 2 && quotient == -2);
    EXPECT(nextafter(0 * six, -six) == -tiniest && nextafter(six, six) == six && isfinite(nextafter(infinite, six)));
    EXPECT(fmin((Real)NAN, six) == six && fmax(six, (Real)NAN) == six && copysign(six, -tiniest) == -6 && norm(3, values) == 7);
}

// The bounds are those of CUDA's programming guide.
__global__ void fast_maths()
{
    float x = (blockIdx.x * blockDim.x + threadIdx.x + 0.5f) / (gridDim.x * blockDim.x), angle = (2 * x - 1) * CUDART_PI_F;
    float sine, cosine;
    __sincosf(angle, &sine, &cosine);
    EXPECT(fabs(__sinf(angle) - sin((double)angle)) <= exp2(-21.41) && sine == __sinf(angle));
    EXPECT(fabs(__cosf(angle) - cos((double)angle)) <= exp2(-21.19) && cosine == __cosf(angle));
    EXPECT(fabs(__tanf(x) - tan((double)x)) < 2e-6 && fabs(__expf(angle) / exp((double)angle) - 1) < 6e-7);
    EXPECT(fabs(__logf(0.5f + x) - log((double)(0.5f + x))) <= exp2(-21.41) && fabs(__powf(x, 1.5f) - pow((double)x, 1.5)) < 3e-7);
    EXPECT(__frsqrt_rn(x) == (float)rsqrt((double)x));
}

// No counter can be read back, so all that shows is that the threads go on, whatever they name.
__global__ void counters()
{
    __prof_trigger(0);
    if (threadIdx.x & 1)
        __prof_trigger((int)threadIdx.x - 4);
    EXPECT(__ballot_sync(~0U, threadIdx.x & 1) == 0xaaaaaaaa);
}

int main()
{
    uint2 *words = shared_with_device<uint2>(1024);
    const uint8_t edges[] = {0, 1, 0x7f, 0x80, 0xff};
    for (int i = 0; i < 8 * 1024; i++)
        ((uint8_t *)words)[i] = i < 6 * 1024 ? edges[random_bits() % 5] : random_bits();

    bits<<<1, 1>>>(0x12345678, 0x9abcdef0);
    nth_set_bit<<<64, 32>>>();
    packed<<<8, 128>>>(words);
    conversions<<<1, 1>>>(1);
    taking_apart<float><<<1, 1>>>(6, CUDART_MIN_DENORM_F, -149);
    taking_apart<double><<<1, 1>>>(6, CUDART_MIN_DENORM, -1074);
    fast_maths<<<256, 128>>>();
    counters<<<1, 32>>>();
    return finish();
}
