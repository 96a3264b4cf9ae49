/* Bessel functions. They are rare in kernels, so this is short and exact, and not fast: power series in pairs
 * of doubles, whose spare digits absorb the cancellation, and Hankel's expansion for large arguments. The
 * formulae are those of the NIST Digital Library of Mathematical Functions, 10.2, 10.8, 10.17 and 10.25. */
#include "device/pair.h"

#define SERIES_LIMIT 20

struct series {
    struct pair plain;    /* the sum of t(k) = (x/2)^order (sign x^2/4)^k / (k! (k + order)!) */
    struct pair weighted; /* the sum of t(k) (H(k) + H(k + order)), with H the harmonic numbers */
};

/* For order 0 or 1. */
static struct series sum_series(int order, double x, double sign)
{
    struct pair ratio = exact_product(0.5 * sign * x, 0.5 * x), term = pair_of(order ? 0.5 * x : 1);
    struct pair weight = pair_of(order);
    struct series sums = {term, pair_multiply(term, weight)};
    for (double k = 1; fabs(term.high) > 0x1p-110 * fabs(sums.plain.high); k++) { // NOLINT(cert-flp30-c)
        term = pair_multiply(term, pair_divide(ratio, k * (k + order)));
        weight = pair_add(weight, pair_divide(pair_of(2 * k + order), k * (k + order)));
        sums.plain = pair_add(sums.plain, term);
        sums.weighted = pair_add(sums.weighted, pair_multiply(term, weight));
    }
    return sums;
}

/* log(x/2) plus Euler's constant, from the series of atanh. */
static struct pair shifted_log(double x)
{
    const struct pair ln2 = {LN2, 2.3190468138462995584e-17},
                      euler = {0.57721566490153286061, -4.942915152430645e-18};
    int exponent;
    double mantissa = __heddle_frexp(x, &exponent);
    struct pair above = exact_sum(mantissa, 1), s = pair_divide(pair_of(mantissa - 1), above.high);
    s = pair_add(s, pair_of(-s.high * above.low / above.high));
    struct pair square = pair_multiply(s, s), power = pair_add(s, s);
    struct pair sum = pair_add(euler, pair_multiply(ln2, pair_of(exponent - 1)));
#pragma nounroll
    for (int odd = 1; odd < 68; odd += 2) {
        sum = pair_add(sum, pair_divide(power, odd));
        power = pair_multiply(power, square);
    }
    return sum;
}

/* J at a large x, or Y, which lags it by a quarter turn. */
static double hankel(int order, double x, bool second_kind)
{
    if (isinf(x))
        return 0;
    double p = 1, q = 0, term = 1;
#pragma nounroll
    for (int k = 1; k < 2 * SERIES_LIMIT; k += 2) {
        term *= (4 * order - (2 * k - 1) * (2 * k - 1)) / (8 * k * x);
        q += term;
        term *= ((2 * k + 1) * (2 * k + 1) - 4 * order) / (8 * (k + 1) * x);
        p += term;
    }
    double sine = __heddle_sin(x), cosine = __heddle_cos(x);
    double along = cosine + sine, across = sine - cosine; /* of x - pi/4, times the root of 2 */
    for (int turns = order + second_kind; turns > 0; turns--) {
        double previous = along;
        along = across;
        across = -previous;
    }
    return (p * along - q * across) / (SQRT_PI * sqrt(x));
}

static double first_kind(int order, double x)
{
    double size = fabs(x);
    double value = size > SERIES_LIMIT ? hankel(order, size, false) : sum_series(order, size, -1).plain.high;
    return isnan(x) ? x : order && signbit(x) ? -value : value;
}

static double second_kind(int order, double x)
{
    if (!(x > 0))
        return x == 0 ? -INFINITY : NAN;
    if (x > SERIES_LIMIT)
        return hankel(order, x, true);
    if (order && x < 0x1p-60)
        return -2 / PI / x;
    struct series sums = sum_series(order, x, -1);
    struct pair sum =
        pair_add(pair_multiply(shifted_log(x), sums.plain), pair_multiply(sums.weighted, pair_of(-0.5)));
    return 2 / PI * (order ? pair_add(sum, pair_divide(pair_of(-1), x)) : sum).high;
}

static double modified(int order, double x)
{
    double value = sum_series(order, at_most(fabs(x), 715.0), 1).plain.high;
    value = isnan(x) ? x : isnan(value) ? INFINITY : value; /* pairs overflow to NaN */
    return order ? copysign(value, x) : value;
}

/* Steps up from orders 0 and 1. This is stable for Y, and for J while the order is below x. */
static double recur_upwards(int order, double x, double previous, double current)
{
    for (int k = 1; k < order && !isinf(current); k++) {
        double next = 2.0 * k / x * current - previous;
        previous = current;
        current = next;
    }
    return order ? current : previous;
}

/* Above x, the ratios J(k) / J(k - 1) are stable downwards from any start that is far enough up. */
double __heddle_jn(int order, double x)
{
    if (order < 0 || isnan(x))
        return NAN;
    double size = fabs(x);
    int stable = size < order ? (int)size : order;
    double value = recur_upwards(stable, size, first_kind(0, size), first_kind(1, size));
    if (stable < order) {
        double ratio = 0;
        for (long k = order + 20L + (long)sqrt(40.0 * order); k > stable; k--) {
            ratio = size / (2.0 * (double)k - size * ratio);
            value *= k <= order ? ratio : 1;
        }
    }
    return order & 1 && signbit(x) ? -value : value;
}

double __heddle_yn(int order, double x)
{
    return order < 0 ? NAN : recur_upwards(order, x, second_kind(0, x), second_kind(1, x));
}

float __heddle_jnf(int order, float x)
{
    return (float)__heddle_jn(order, x);
}

float __heddle_ynf(int order, float x)
{
    return (float)__heddle_yn(order, x);
}

#define OF_ORDER(name, function, order)   \
    double __heddle_##name(double x)      \
    {                                     \
        return function(order, x);        \
    }                                     \
    float __heddle_##name##f(float x)     \
    {                                     \
        return (float)function(order, x); \
    }

OF_ORDER(j0, first_kind, 0)
OF_ORDER(j1, first_kind, 1)
OF_ORDER(y0, second_kind, 0)
OF_ORDER(y1, second_kind, 1)
OF_ORDER(cyl_bessel_i0, modified, 0)
OF_ORDER(cyl_bessel_i1, modified, 1)
