/* Arguments for tests of floating-point functions, and MPFR's numbers to judge the results by. */
#ifndef REALS_H
#define REALS_H

#include "check.h"

#include <limits>
#include <mpfr.h>

struct Exact {
    mpfr_t value;

    Exact(double x = 0)
    {
        mpfr_init2(value, 128);
        mpfr_set_d(value, x, MPFR_RNDN);
    }
    Exact(const Exact &other) : Exact()
    {
        mpfr_set(value, other.value, MPFR_RNDN);
    }
    ~Exact()
    {
        mpfr_clear(value);
    }
    void operator=(Exact other)
    {
        mpfr_swap(value, other.value);
    }
    operator mpfr_srcptr() const
    {
        return value;
    }

    template <class Real> Real rounded(mpfr_rnd_t mode = MPFR_RNDN) const
    {
        return sizeof(Real) == sizeof(float) ? mpfr_get_flt(value, mode) : mpfr_get_d(value, mode);
    }
};

/* Calls one of MPFR's functions. */
template <class Function, class... Arguments> Exact exact(Function *function, const Arguments &...arguments)
{
    Exact result;
    function(result.value, arguments..., MPFR_RNDN);
    return result;
}

inline Exact operator+(const Exact &a, const Exact &b)
{
    return exact(mpfr_add, a, b);
}
inline Exact operator-(const Exact &a, const Exact &b)
{
    return exact(mpfr_sub, a, b);
}
inline Exact operator*(const Exact &a, const Exact &b)
{
    return exact(mpfr_mul, a, b);
}
inline Exact operator/(const Exact &a, const Exact &b)
{
    return exact(mpfr_div, a, b);
}

enum { EDGES = 32 };

template <class Real> Real edge(int index)
{
    typedef std::numeric_limits<Real> limits;
    const Real sizes[EDGES / 2] = {0,
                                   limits::denorm_min(),
                                   limits::min(),
                                   limits::epsilon(),
                                   0.5,
                                   1 - limits::epsilon() / 2,
                                   1,
                                   1 + limits::epsilon(),
                                   1.5,
                                   2,
                                   3,
                                   10,
                                   1 / limits::epsilon() + 1,
                                   limits::max(),
                                   limits::infinity(),
                                   limits::quiet_NaN()};
    return index % 2 ? -sizes[index / 2] : sizes[index / 2];
}

/* Any bit pattern, or a number from one of the ranges in which functions change their method or overflow. */
template <class Real> Real random_real()
{
    uint64_t bits = random_bits();
    double unit = (double)(int64_t)bits * 0x1p-63;
    Real any;
    memcpy(&any, &bits, sizeof any);
    switch (random_bits() % 8) {
    case 0: return any;
    case 1: return (Real)unit;
    case 2: return (Real)(unit * 4);
    case 3: return (Real)(unit * 30);
    case 4: return (Real)(unit * (sizeof(Real) == sizeof(float) ? 160 : 1100));
    case 5: return (Real)(1 + ldexp(unit, -(int)(random_bits() % std::numeric_limits<Real>::digits)));
    case 6: return (Real)(rint(unit * 64) / 4);
    default: return (Real)ldexp(unit, (int)(random_bits() % 64) - 32);
    }
}

/* Every pair of edges comes first, as x and y. */
template <class Real> struct Arguments {
    Real x, y, z;

    static Arguments *make(int count)
    {
        Arguments *all = shared_with_device<Arguments>(count);
        for (int i = 0; i < count; i++)
            if (i < EDGES * EDGES)
                all[i] = {edge<Real>(i % EDGES), edge<Real>(i / EDGES), edge<Real>(random_bits() % EDGES)};
            else
                all[i] = {random_real<Real>(), random_real<Real>(), random_real<Real>()};
        return all;
    }
};

#endif
