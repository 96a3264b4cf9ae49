/* Complex numbers as pairs of floats or of doubles, for C and C++, host and device. */
#ifndef CU_COMPLEX_H_
#define CU_COMPLEX_H_

#include "vector_types.h"
#ifndef __HEDDLE_FREESTANDING__
#include <math.h>
#endif

#define __HEDDLE_COMPLEX(Complex, make, real, suffix)                                          \
    typedef real##2 Complex;                                                                   \
    static __HEDDLE_ANYWHERE Complex make(real x, real y)                                      \
    {                                                                                          \
        return make_##real##2(x, y);                                                           \
    }                                                                                          \
    static __HEDDLE_ANYWHERE real cuCreal##suffix(Complex a)                                   \
    {                                                                                          \
        return a.x;                                                                            \
    }                                                                                          \
    static __HEDDLE_ANYWHERE real cuCimag##suffix(Complex a)                                   \
    {                                                                                          \
        return a.y;                                                                            \
    }                                                                                          \
    static __HEDDLE_ANYWHERE real cuCabs##suffix(Complex a)                                    \
    {                                                                                          \
        return hypot##suffix(a.x, a.y);                                                        \
    }                                                                                          \
    static __HEDDLE_ANYWHERE Complex cuConj##suffix(Complex a)                                 \
    {                                                                                          \
        return make(a.x, -a.y);                                                                \
    }                                                                                          \
    static __HEDDLE_ANYWHERE Complex cuCadd##suffix(Complex a, Complex b)                      \
    {                                                                                          \
        return make(a.x + b.x, a.y + b.y);                                                     \
    }                                                                                          \
    static __HEDDLE_ANYWHERE Complex cuCsub##suffix(Complex a, Complex b)                      \
    {                                                                                          \
        return make(a.x - b.x, a.y - b.y);                                                     \
    }                                                                                          \
    static __HEDDLE_ANYWHERE Complex cuCmul##suffix(Complex a, Complex b)                      \
    {                                                                                          \
        return make(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                             \
    }                                                                                          \
    static __HEDDLE_ANYWHERE Complex cuCfma##suffix(Complex a, Complex b, Complex c)           \
    {                                                                                          \
        return make((a.x * b.x + c.x) - a.y * b.y, (a.x * b.y + c.y) + a.y * b.x);             \
    }                                                                                          \
    /* Both are scaled first, so that the divisor's square stays in range. */                  \
    static __HEDDLE_ANYWHERE Complex cuCdiv##suffix(Complex a, Complex b)                      \
    {                                                                                          \
        real scale = 1 / (fabs##suffix(b.x) + fabs##suffix(b.y));                              \
        Complex top = make(a.x * scale, a.y * scale), bottom = make(b.x * scale, b.y * scale); \
        Complex product = cuCmul##suffix(top, cuConj##suffix(bottom));                         \
        real reciprocal = 1 / (bottom.x * bottom.x + bottom.y * bottom.y);                     \
        return make(product.x * reciprocal, product.y * reciprocal);                           \
    }

__HEDDLE_COMPLEX(cuFloatComplex, make_cuFloatComplex, float, f)
__HEDDLE_COMPLEX(cuDoubleComplex, make_cuDoubleComplex, double, )

typedef cuFloatComplex cuComplex;

static __HEDDLE_ANYWHERE cuComplex make_cuComplex(float x, float y)
{
    return make_cuFloatComplex(x, y);
}

static __HEDDLE_ANYWHERE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a)
{
    return make_cuDoubleComplex(a.x, a.y);
}

static __HEDDLE_ANYWHERE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a)
{
    return make_cuFloatComplex((float)a.x, (float)a.y);
}

#endif
