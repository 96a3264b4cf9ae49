// The intrinsics that name a rounding mode are exact in it, through overflow, underflow and signed zeros.
// RUN: %nvcc -O1 %s -lmpfr -o %t
// RUN: %both %t
#include "Inputs/reals.h"

enum { COUNT = 6144, OPERATIONS = 12 };
static const mpfr_rnd_t modes[] = {MPFR_RNDN, MPFR_RNDZ, MPFR_RNDU, MPFR_RNDD};

#define IN_MODES(name, ...) \
    *next++ = name##_rn(__VA_ARGS__), *next++ = name##_rz(__VA_ARGS__), *next++ = name##_ru(__VA_ARGS__), *next++ = name##_rd(__VA_ARGS__)

template <class Real> struct Results {
    Real values[OPERATIONS][4];
};

__device__ void operate(float x, float y, float z, long long n, float *next)
{
    IN_MODES(__fadd, x, y), IN_MODES(__fsub, x, y), IN_MODES(__fmul, x, y), IN_MODES(__fdiv, x, y);
    IN_MODES(__fmaf, x, y, z), IN_MODES(__frcp, x), IN_MODES(__fsqrt, x);
    IN_MODES(__ll2float, n), IN_MODES(__ull2float, n), IN_MODES(__int2float, n), IN_MODES(__uint2float, n);
    IN_MODES(__double2float, (double)x * y);
}

__device__ void operate(double x, double y, double z, long long n, double *next)
{
    IN_MODES(__dadd, x, y), IN_MODES(__dsub, x, y), IN_MODES(__dmul, x, y), IN_MODES(__ddiv, x, y);
    IN_MODES(__fma, x, y, z), IN_MODES(__drcp, x), IN_MODES(__dsqrt, x);
    IN_MODES(__ll2double, n), IN_MODES(__ull2double, n);
}

template <class Real> __global__ void evaluate(const Arguments<Real> *arguments, const long long *integers, Results<Real> *results)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    operate(arguments[i].x, arguments[i].y, arguments[i].z, integers[i], results[i].values[0]);
}

// Rounding first to 128 bits does no harm, except in a fused multiply-add.
static void expect(int operation, Exact &result, const Exact &x, const Exact &y, const Exact &z, long n, mpfr_rnd_t mode)
{
    mpfr_ptr to = result.value;
    mpfr_set_prec(to, operation == 4 ? 4400 : 128);
    switch (operation) {
    case 0: mpfr_add(to, x, y, mode); break;
    case 1: mpfr_sub(to, x, y, mode); break;
    case 3: mpfr_div(to, x, y, mode); break;
    case 4: mpfr_fma(to, x, y, z, mode); break;
    case 5: mpfr_ui_div(to, 1, x, mode); break;
    case 6: mpfr_sqrt(to, x, mode); break;
    case 7: mpfr_set_si(to, n, mode); break;
    case 8: mpfr_set_ui(to, n, mode); break;
    case 9: mpfr_set_si(to, (int)n, mode); break;
    case 10: mpfr_set_ui(to, (unsigned)n, mode); break;
    default: mpfr_mul(to, x, y, mode);
    }
}

template <class Real> static void test(int operations)
{
    Arguments<Real> *arguments = Arguments<Real>::make(COUNT);
    long long *integers = shared_with_device<long long>(COUNT);
    Results<Real> *results = shared_with_device<Results<Real>>(COUNT);
    for (int i = 0; i < COUNT; i++) {
        integers[i] = (long long)random_bits() >> random_bits() % 64;
        if (i % 5 == 0) // a sum that cancels
            arguments[i].z = -arguments[i].x * arguments[i].y;
    }
    evaluate<<<COUNT / 128, 128>>>(arguments, integers, results);
    wait_for_device();

    Exact result;
    for (int i = 0; i < COUNT; i++)
        for (int operation = 0; operation < operations; operation++)
            for (int mode = 0; mode < 4; mode++) {
                auto [x, y, z] = arguments[i];
                expect(operation, result, x, y, z, integers[i], modes[mode]);
                Real got = results[i].values[operation][mode], expected = result.rounded<Real>(modes[mode]);
                if (!EXPECT(same(got, expected)) && failures < 20)
                    printf("operation %d, mode %d, of %a, %a, %a: %a, not %a\n", operation, mode, x, y, z, got, expected);
            }
}

// 1 + 2^-12 squared loses its last bit unless it is fused.
__global__ void never_fused(float x)
{
    EXPECT(__fmul_rn(x, x) - 1 == 0x1p-11f);
    EXPECT(__fadd_rn(x * x, -1) == 0x1p-11f);
    EXPECT(fmaf(x, x, -1) == 0x1p-11f + 0x1p-24f);
}

int main()
{
    test<float>(12);
    test<double>(9);
    never_fused<<<1, 1>>>(1 + 0x1p-12f);
    return finish();
}
