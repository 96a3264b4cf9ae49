/* The functions that the vendors' compilers add to the host's maths library. They work in long double, and
 * give way to the C library's own, where it has them. */
#ifndef HEDDLE_DEVICE_HOST_MATH_H
#define HEDDLE_DEVICE_HOST_MATH_H

namespace __heddle
{

inline long double sin_pi(long double x)
{
    long double turn = remainderl(x, 2), angle = fabsl(turn);
    return turn == 0 || angle == 1 ? 0 * x : copysignl(sinl(M_PIl * fminl(angle, 1 - angle)), turn);
}

inline long double cos_pi(long double x)
{
    return sinl(M_PIl * (0.5L - fabsl(remainderl(x, 2))));
}

inline long double scaled_erfc(long double x)
{
    if (!(x > 10))
        return expl(x * x) * erfcl(x);
    long double fraction = x; /* Laplace's continued fraction */
    for (int depth = 24; depth > 0; depth--)
        fraction = x + depth / (2 * fraction);
    return M_2_SQRTPIl / (2 * fraction);
}

/* Newton's method on the logarithm of erfc, which is concave, so that it converges from any start. */
inline long double inverse_erfc_tail(long double y)
{
    if (!(y > 0))
        return y == 0 ? HUGE_VALL : (long double)NAN;
    long double x = sqrtl(-logl(y));
    for (int step = 0; step < 7; step++)
        x += logl(erfcl(x) / y) * scaled_erfc(x) / M_2_SQRTPIl;
    return x;
}

inline long double inverse_erf(long double y)
{
    if (!(fabsl(y) <= 0.5L))
        return copysignl(inverse_erfc_tail(1 - fabsl(y)), y);
    long double x = y;
    for (int step = 0; step < 5; step++)
        x -= (erfl(x) - y) * expl(x * x) / M_2_SQRTPIl;
    return copysignl(x, y);
}

inline long double inverse_erfc(long double y)
{
    return y < 0.5L ? inverse_erfc_tail(y) : inverse_erf(1 - y);
}

} // namespace __heddle

#define __HEDDLE_HOST_MATH(name, value)                                                     \
    __HEDDLE_YIELDING inline double name(double x)                                          \
    {                                                                                       \
        return (double)(value);                                                             \
    }                                                                                       \
    __HEDDLE_YIELDING inline float name(float x)                                            \
    {                                                                                       \
        return (float)(value);                                                              \
    }                                                                                       \
    __HEDDLE_YIELDING inline float name##f(float x)                                         \
    {                                                                                       \
        return (float)(value);                                                              \
    }                                                                                       \
    template <class Integer>                                                                \
    inline typename __heddle::only_if<__is_integral(Integer), double>::type name(Integer x) \
    {                                                                                       \
        return name((double)x);                                                             \
    }

__HEDDLE_HOST_MATH(rsqrt, 1 / sqrt((double)x))
__HEDDLE_HOST_MATH(rcbrt, 1 / cbrtl(x))
__HEDDLE_HOST_MATH(sinpi, __heddle::sin_pi(x))
__HEDDLE_HOST_MATH(cospi, __heddle::cos_pi(x))
__HEDDLE_HOST_MATH(erfcx, __heddle::scaled_erfc(x))
__HEDDLE_HOST_MATH(erfinv, __heddle::inverse_erf(x))
__HEDDLE_HOST_MATH(erfcinv, __heddle::inverse_erfc(x))
__HEDDLE_HOST_MATH(normcdf, erfcl(-M_SQRT1_2l *x) / 2)
__HEDDLE_HOST_MATH(normcdfinv, 0 - M_SQRT2l * __heddle::inverse_erfc(2.0L * x))

__HEDDLE_YIELDING inline void sincospi(double x, double *sine, double *cosine)
{
    *sine = sinpi(x), *cosine = cospi(x);
}
__HEDDLE_YIELDING inline void sincospi(float x, float *sine, float *cosine)
{
    *sine = sinpi(x), *cosine = cospi(x);
}
__HEDDLE_YIELDING inline void sincospif(float x, float *sine, float *cosine)
{
    sincospi(x, sine, cosine);
}
__HEDDLE_YIELDING inline void sincos(float x, float *sine, float *cosine)
{
    sincosf(x, sine, cosine);
}

#endif
