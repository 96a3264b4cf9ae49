/* Intrinsics on numbers and bits. Those that are one expression are here, and the rest in intrinsics.def. */
#ifndef HEDDLE_DEVICE_INTRINSICS_H
#define HEDDLE_DEVICE_INTRINSICS_H

#define INTRINSIC(name, result, parameters, arguments) \
    __HEDDLE_FUNCTION(__##name, result, parameters, __heddle_##name arguments)
#include <heddle/intrinsics.def>
#undef INTRINSIC

/* The same bits as another type. */
__HEDDLE_FUNCTION(__float_as_int, int, (float x), __builtin_bit_cast(int, x))
__HEDDLE_FUNCTION(__float_as_uint, unsigned, (float x), __builtin_bit_cast(unsigned, x))
__HEDDLE_FUNCTION(__int_as_float, float, (int x), __builtin_bit_cast(float, x))
__HEDDLE_FUNCTION(__uint_as_float, float, (unsigned x), __builtin_bit_cast(float, x))
__HEDDLE_FUNCTION(__double_as_longlong, long long, (double x), __builtin_bit_cast(long long, x))
__HEDDLE_FUNCTION(__longlong_as_double, double, (long long x), __builtin_bit_cast(double, x))
__HEDDLE_FUNCTION(__double2hiint, int, (double x), (int)(__double_as_longlong(x) >> 32))
__HEDDLE_FUNCTION(__double2loint, int, (double x), (int)__double_as_longlong(x))
__HEDDLE_FUNCTION(__hiloint2double, double, (int high, int low),
                  __longlong_as_double((unsigned long long)high << 32 | (unsigned)low))

/* To integers. In device code a cast saturates. */
#define __HEDDLE_TO_INTEGER(real, name, integer)                                   \
    __HEDDLE_FUNCTION(__##real##2##name##_rn, integer, (real x), (integer)rint(x)) \
    __HEDDLE_FUNCTION(__##real##2##name##_rz, integer, (real x), (integer)x)       \
    __HEDDLE_FUNCTION(__##real##2##name##_ru, integer, (real x), (integer)ceil(x)) \
    __HEDDLE_FUNCTION(__##real##2##name##_rd, integer, (real x), (integer)floor(x))
#define __HEDDLE_TO_INTEGERS(real)            \
    __HEDDLE_TO_INTEGER(real, int, int)       \
    __HEDDLE_TO_INTEGER(real, uint, unsigned) \
    __HEDDLE_TO_INTEGER(real, ll, long long)  \
    __HEDDLE_TO_INTEGER(real, ull, unsigned long long)

__HEDDLE_TO_INTEGERS(float)
__HEDDLE_TO_INTEGERS(double)
__HEDDLE_FUNCTION(__int2double_rn, double, (int x), x)
__HEDDLE_FUNCTION(__uint2double_rn, double, (unsigned x), x)

__HEDDLE_FUNCTION(__saturatef, float, (float x), x > 0 ? (x < 1 ? x : 1.0f) : 0.0f)
__HEDDLE_FUNCTION(__fdividef, float, (float x, float y), __heddle_fast_dividef(x, y))

/* Bits. */
__HEDDLE_FUNCTION(__popc, int, (unsigned x), __builtin_popcount(x))
__HEDDLE_FUNCTION(__popcll, int, (unsigned long long x), __builtin_popcountll(x))
__HEDDLE_FUNCTION(__clz, int, (int x), __builtin_clzg((unsigned)x, 32))
__HEDDLE_FUNCTION(__clzll, int, (long long x), __builtin_clzg((unsigned long long)x, 64))
__HEDDLE_FUNCTION(__ffs, int, (int x), __builtin_ffs(x))
__HEDDLE_FUNCTION(__ffsll, int, (long long x), __builtin_ffsll(x))
__HEDDLE_FUNCTION(__brev, unsigned, (unsigned x), __builtin_bitreverse32(x))
__HEDDLE_FUNCTION(__brevll, unsigned long long, (unsigned long long x), __builtin_bitreverse64(x))
__HEDDLE_FUNCTION(__nv_bswap16, unsigned short, (unsigned short x), __builtin_bswap16(x))
__HEDDLE_FUNCTION(__nv_bswap32, unsigned, (unsigned x), __builtin_bswap32(x))
__HEDDLE_FUNCTION(__nv_bswap64, unsigned long long, (unsigned long long x), __builtin_bswap64(x))
__HEDDLE_FUNCTION(__funnelshift_l, unsigned, (unsigned low, unsigned high, unsigned shift),
                  __builtin_elementwise_fshl(high, low, shift))
__HEDDLE_FUNCTION(__funnelshift_r, unsigned, (unsigned low, unsigned high, unsigned shift),
                  __builtin_elementwise_fshr(high, low, shift))
__HEDDLE_FUNCTION(__funnelshift_lc, unsigned, (unsigned low, unsigned high, unsigned shift),
                  shift < 32 ? __funnelshift_l(low, high, shift) : low)
__HEDDLE_FUNCTION(__funnelshift_rc, unsigned, (unsigned low, unsigned high, unsigned shift),
                  shift < 32 ? __funnelshift_r(low, high, shift) : high)

/* Integer arithmetic. */
__HEDDLE_FUNCTION(__mul24, int, (int x, int y),
                  (unsigned)((int)((unsigned)x << 8) >> 8) * ((int)((unsigned)y << 8) >> 8))
__HEDDLE_FUNCTION(__umul24, unsigned, (unsigned x, unsigned y), (x & 0xffffff) * (y & 0xffffff))
__HEDDLE_FUNCTION(__mulhi, int, (int x, int y), (long long)x *y >> 32)
__HEDDLE_FUNCTION(__umulhi, unsigned, (unsigned x, unsigned y), (unsigned long long)x *y >> 32)
__HEDDLE_FUNCTION(__mul64hi, long long, (long long x, long long y), (__int128)x *y >> 64)
__HEDDLE_FUNCTION(__umul64hi, unsigned long long, (unsigned long long x, unsigned long long y),
                  (unsigned __int128)x *y >> 64)
__HEDDLE_FUNCTION(__hadd, int, (int x, int y), (x & y) + ((x ^ y) >> 1))
__HEDDLE_FUNCTION(__rhadd, int, (int x, int y), (x | y) - ((x ^ y) >> 1))
__HEDDLE_FUNCTION(__uhadd, unsigned, (unsigned x, unsigned y), (x & y) + ((x ^ y) >> 1))
__HEDDLE_FUNCTION(__urhadd, unsigned, (unsigned x, unsigned y), (x | y) - ((x ^ y) >> 1))
__HEDDLE_FUNCTION(__sad, unsigned, (int x, int y, unsigned sum),
                  sum + (x > y ? (unsigned)x - y : (unsigned)y - x))
__HEDDLE_FUNCTION(__usad, unsigned, (unsigned x, unsigned y, unsigned sum), sum + (x > y ? x - y : y - x))

/* Dot products of bytes with bytes (dp4a) or with halfwords (dp2a), given as vectors or packed in words. */
#define __HEDDLE_DOT_PRODUCTS(word, bytes, halves)                                                           \
    __HEDDLE_FUNCTION(__dp4a, word, (bytes a, bytes b, word sum),                                            \
                      (unsigned)sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w)                         \
    __HEDDLE_FUNCTION(__dp2a_lo, word, (halves a, bytes b, word sum), (unsigned)sum + a.x * b.x + a.y * b.y) \
    __HEDDLE_FUNCTION(__dp2a_hi, word, (halves a, bytes b, word sum), (unsigned)sum + a.x * b.z + a.y * b.w) \
    __HEDDLE_DOT_OF_WORDS(__dp4a, word, bytes, bytes)                                                        \
    __HEDDLE_DOT_OF_WORDS(__dp2a_lo, word, halves, bytes)                                                    \
    __HEDDLE_DOT_OF_WORDS(__dp2a_hi, word, halves, bytes)
#define __HEDDLE_DOT_OF_WORDS(name, word, first, second)      \
    __HEDDLE_FUNCTION(name, word, (word a, word b, word sum), \
                      name(__builtin_bit_cast(first, a), __builtin_bit_cast(second, b), sum))

__HEDDLE_DOT_PRODUCTS(int, char4, short2)
__HEDDLE_DOT_PRODUCTS(unsigned, uchar4, ushort2)

#endif
