/* Reciprocal roots, and the lengths of vectors with no overflow on the way. */
#include "device/pair.h"

/* The compiler supplies the quickest way that the processor has. */
__attribute__((const)) float __heddle_machine_rsqrtf(float x);

float __heddle_rsqrtf(float x)
{
    return __heddle_machine_rsqrtf(x);
}

/* A GPU multiplies by the reciprocal, which vanishes for the largest divisors. */
float __heddle_fast_dividef(float x, float y)
{
    return x / (fabs(y) > 0x1p126f ? y * 4 : y);
}

double __heddle_rsqrt(double x)
{
    return 1 / sqrt(x);
}

/* One step of Newton's method removes the error of two roundings. */
double __heddle_rcbrt(double x)
{
    double root = 1 / __heddle_cbrt(x);
    struct pair cube = pair_multiply(exact_product(root, root), exact_product(root, x));
    return x == 0 || isinf(x) ? root : fma(root, ((1 - cube.high) - cube.low) / 3, root);
}

float __heddle_rcbrtf(float x)
{
    return (float)(1 / __heddle_cbrt(x));
}

/* An infinite element makes the length infinite, even beside a NaN. */
HELPER double length_of_doubles(int count, const double *values, bool reciprocal)
{
    double largest = 0;
    for (int i = 0; i < count; i++)
        largest = at_least(largest, fabs(values[i]));
    if (isinf(largest))
        return reciprocal ? 0 : largest;

    double scale = largest > 0x1p400 ? 0x1p-600 : largest < 0x1p-400 ? 0x1p600 : 1;
    struct pair sum = pair_of(0);
    for (int i = 0; i < count; i++)
        sum = pair_add(sum, exact_product(values[i] * scale, values[i] * scale));
    double root = sqrt(sum.high);
    if (!reciprocal)
        return root / scale;
    double inverse = 1 / root;
    struct pair unit = pair_multiply(sum, exact_product(inverse, inverse));
    return root == 0 ? inverse : fma(inverse, 0.5 * ((1 - unit.high) - unit.low), inverse) * scale;
}

HELPER float length_of_floats(int count, const float *values, bool reciprocal)
{
    double sum = 0;
    bool infinite = false;
    for (int i = 0; i < count; i++) {
        sum = fma((double)values[i], (double)values[i], sum);
        infinite |= isinf(values[i]);
    }
    double root = infinite ? INFINITY : sqrt(sum);
    return (float)(reciprocal ? 1 / root : root);
}

#define LENGTHS(real, prefix, suffix, reciprocal)                          \
    real __heddle_##prefix##hypot##suffix(real x, real y)                  \
    {                                                                      \
        return length_of_##real##s(2, (real[]){x, y}, reciprocal);         \
    }                                                                      \
    real __heddle_##prefix##norm3d##suffix(real x, real y, real z)         \
    {                                                                      \
        return length_of_##real##s(3, (real[]){x, y, z}, reciprocal);      \
    }                                                                      \
    real __heddle_##prefix##norm4d##suffix(real x, real y, real z, real w) \
    {                                                                      \
        return length_of_##real##s(4, (real[]){x, y, z, w}, reciprocal);   \
    }                                                                      \
    real __heddle_##prefix##norm##suffix(int count, const real *values)    \
    {                                                                      \
        return length_of_##real##s(count, values, reciprocal);             \
    }

LENGTHS(double, , , false)
LENGTHS(double, r, , true)
LENGTHS(float, , f, false)
LENGTHS(float, r, f, true)
