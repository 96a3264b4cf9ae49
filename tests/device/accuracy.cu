// Each maths function stays within CUDA's error bound, as float and as double, and is exact at infinities, NaNs and
// signed zeros. Given a number of arguments to try, the program also prints each function's largest error.
// RUN: %nvcc -O1 %s -lmpfr -o %t
// RUN: %both %t
#include "Inputs/reals.h"

enum { FIRST_ROW = __COUNTER__ + 1 };

template <class Real> __global__ void evaluate(int row, const Arguments<Real> *arguments, Real *results, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    auto [x, y, z] = arguments[i];
    switch (row + FIRST_ROW) {
#define ROW(call, ...) case __COUNTER__: results[i] = call; break;
#include "Inputs/accuracy.def"
#undef ROW
    }
}

static const Exact minus_root_2 = Exact(0) - exact(mpfr_sqrt, Exact(2));
static const Exact half_root_pi = exact(mpfr_gamma, Exact(1.5));

static double plain(const Exact &x) { return x.rounded<double>(); }

static Exact length(const Exact &x, const Exact &y) { return exact(mpfr_hypot, x, y); }

static Exact scaled_erfc(const Exact &x)
{
    if (plain(x) > 1e4) {
        Exact t = Exact(-0.5) / (x * x);
        return (Exact(1) + t * (Exact(1) + Exact(3) * t)) / (Exact(2) * half_root_pi * x);
    }
    return exact(mpfr_exp, x * x) * exact(mpfr_erfc, x);
}

// Newton's method stays at a guess only if the guess is right.
template <class Function> static Exact solve(Function *function, double slope, const Exact &y, Exact x)
{
    for (int step = 0; step < 2; step++)
        x = x + Exact(slope) * (y - exact(function, x)) * exact(mpfr_exp, x * x) * half_root_pi;
    return mpfr_number_p(x.value) ? x : Exact(12345);
}

static Exact inverse_erf(const Exact &y, const Exact &guess)
{
    double size = fabs(plain(y));
    return size == 0 ? y : size < 1 ? solve(mpfr_erf, 1, y, guess) : size == 1 ? y / Exact(0) : Exact(NAN);
}

static Exact inverse_erfc(const Exact &y, const Exact &guess)
{
    double value = plain(y);
    return value > 0 && value < 2 && value != 1 ? solve(mpfr_erfc, -1, y, guess)
           : value < 0                          ? Exact(NAN)
                                                : inverse_erf(Exact(1) - y, guess);
}

// Near the zeros of lgamma and of the Bessel functions, only the absolute error is bounded.
static Exact unless_close(const Exact &expected, const Exact &got, double tolerance)
{
    return fabs(plain(expected - got)) <= tolerance ? got : expected;
}

static Exact log_gamma(const Exact &x, const Exact &got)
{
    Exact result;
    int sign;
    mpfr_lgamma(result.value, &sign, x, MPFR_RNDN);
    return plain(x) > -11.0001 && plain(x) < -2.2637 ? unless_close(result, got, 1e-6) : result;
}

template <class Real, class Function> static Exact bessel(Function *function, long order, const Exact &x, const Exact &got, double from)
{
    Exact result = exact(function, order, x);
    return fabs(plain(x)) >= from ? unless_close(result, got, sizeof(Real) == sizeof(float) ? 2.2e-6 : 5e-12) : result;
}

static Exact modified_bessel(int order, const Exact &x)
{
    if (!(fabs(plain(x)) < 800))
        return (order ? x : x * x) * Exact(INFINITY);
    Exact term = order ? x / Exact(2) : Exact(1), sum = term, ratio = x * x / Exact(4);
    for (int k = 1; k < 20 + fabs(plain(x)); k++) {
        term = term * ratio / Exact(k * (k + order));
        sum = sum + term;
    }
    return sum;
}

template <class Real> static uint64_t distance(Real a, Real b)
{
    if (same(a, b))
        return 0;
    if (a != a || b != b || signbit(a) != signbit(b))
        return UINT64_MAX;
    uint64_t first = 0, second = 0;
    memcpy(&first, &a, sizeof a);
    memcpy(&second, &b, sizeof b);
    return max(first, second) - min(first, second);
}

struct Row {
    const char *call;
    Exact (*reference)(const Exact &x, const Exact &y, const Exact &z, const Exact &got);
    unsigned float_bound, double_bound;
};

template <class Real> static const Row rows[] = {
#define ROW(call, reference, ...) \
    {#call, [](const Exact &x, const Exact &y, const Exact &z, const Exact &got) { return reference; }, __VA_ARGS__},
#include "Inputs/accuracy.def"
#undef ROW
};

template <class Real> static void test(const char *type, int count, bool report)
{
    const Arguments<Real> *arguments = Arguments<Real>::make(count);
    Real *results = shared_with_device<Real>(count);
    uint64_t digest = 0;
    for (const Row &row : rows<Real>) {
        evaluate<<<(count + 127) / 128, 128>>>(&row - rows<Real>, arguments, results, count);
        wait_for_device();
        uint64_t worst = 0;
        int where = 0;
        for (int i = 0; i < count; i++) {
            if (i >= EDGES && i < EDGES * EDGES && !strstr(row.call, ", y"))
                continue;
            auto [x, y, z] = arguments[i];
            Real expected = row.reference(x, y, z, results[i]).template rounded<Real>();
            uint64_t error = distance(results[i], expected);
            if (error > 0 && (isinf(x) || x == 0) && (isinf(expected) || expected == trunc(expected)) && !strstr(row.call, ", y"))
                error = UINT64_MAX;
            if (error > worst)
                worst = error, where = i;
            digest = digest * 1000003 + (results[i] == results[i] ? distance<Real>(fabs(results[i]), 0) : 0);
        }
        if (!EXPECT(worst <= (sizeof(Real) == sizeof(float) ? row.float_bound : row.double_bound)) || report)
            printf("%s %s: %lu, at x = %a, y = %a, giving %a\n", type, row.call, worst, (double)arguments[where].x,
                   (double)arguments[where].y, (double)results[where]);
    }
    printf("%s: the results' digest is %016lx\n", type, digest);
}

int main(int argc, char **argv)
{
    int count = EDGES * EDGES + (argc > 1 ? atoi(argv[1]) : 1000);
    test<float>("float", count, argc > 1);
    test<double>("double", count, argc > 1);
    return finish();
}
