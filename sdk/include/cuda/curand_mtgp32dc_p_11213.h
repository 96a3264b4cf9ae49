/* The parameters of MTGP32's generators. Valid as C and as C++. */
#ifndef CURAND_MTGP32DC_P_11213_H
#define CURAND_MTGP32DC_P_11213_H

#include "curand/mtgp32.h"

#define MTGPDC_PARAM_TABLE mtgp32dc_params_fast_11213

// clang-format off
#define __MTGP_FOUR(base, a, b) base, (base) ^ (a), (base) ^ (b), (base) ^ (a) ^ (b)
#define __MTGP_TABLE(base, a, b, c, d)                          \
    {__MTGP_FOUR(base, a, b), __MTGP_FOUR((base) ^ (c), a, b),  \
     __MTGP_FOUR((base) ^ (d), a, b), __MTGP_FOUR((base) ^ (c) ^ (d), a, b)}
#define __MTGP(middle, left, right, a, b, c, d, e, f, g, h)                                    \
    {MTGPDC_MEXP, middle, left, right, __MTGP_TABLE(0u, a, b, c, d), __MTGP_TABLE(0u, e, f, g, h), \
     __MTGP_TABLE(0x3f800000u, (e) >> 9, (f) >> 9, (g) >> 9, (h) >> 9), 0xfff80000u, {0}},
// clang-format on

__attribute__((unused)) static mtgp32_params_fast_t mtgp32dc_params_fast_11213[CURAND_NUM_MTGP32_PARAMS] = {
#include "curand/mtgp32_sets.def"
};

#undef __MTGP
#undef __MTGP_TABLE
#undef __MTGP_FOUR

#endif
