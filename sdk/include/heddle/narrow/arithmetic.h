/* Arithmetic and comparisons on a 16-bit floating type, and on each element of its pair: see family.h.
 * Every operation rounds, and none is fused with a neighbour. */

/* In each of these, `value` is an expression of the elements a, b and c. */
#define __HEDDLE_UNARY(name, pair_name, value)                   \
    __HEDDLE_NARROW(name, __HEDDLE_ONE, (__HEDDLE_ONE a), value) \
    __HEDDLE_NARROW(pair_name, __HEDDLE_TWO, (__HEDDLE_TWO a), {name(a.x), name(a.y)})
#define __HEDDLE_BINARY(name, pair_name, value)                                  \
    __HEDDLE_NARROW(name, __HEDDLE_ONE, (__HEDDLE_ONE a, __HEDDLE_ONE b), value) \
    __HEDDLE_NARROW(pair_name, __HEDDLE_TWO, (__HEDDLE_TWO a, __HEDDLE_TWO b),   \
                    {name(a.x, b.x), name(a.y, b.y)})
#define __HEDDLE_TERNARY(name, pair_name, value)                                                 \
    __HEDDLE_NARROW(name, __HEDDLE_ONE, (__HEDDLE_ONE a, __HEDDLE_ONE b, __HEDDLE_ONE c), value) \
    __HEDDLE_NARROW(pair_name, __HEDDLE_TWO, (__HEDDLE_TWO a, __HEDDLE_TWO b, __HEDDLE_TWO c),   \
                    {name(a.x, b.x, c.x), name(a.y, b.y, c.y)})

#define __HEDDLE_OPERATION(name, sign)                                        \
    __HEDDLE_BINARY(name, name##2, a.__nearest(a.__value() sign b.__value())) \
    __HEDDLE_BINARY(name##_rn, name##2_rn, name(a, b))                        \
    __HEDDLE_BINARY(name##_sat, name##2_sat, a.__nearest(__heddle::saturate(a.__value() sign b.__value())))
#define __HEDDLE_FUSED __heddle::fused_to_odd(a.__value(), b.__value(), c.__value())

__HEDDLE_OPERATION(__hadd, +)
__HEDDLE_OPERATION(__hsub, -)
__HEDDLE_OPERATION(__hmul, *)
__HEDDLE_BINARY(__hdiv, __h2div, a.__nearest(__heddle::quotient(a.__value(), b.__value())))
__HEDDLE_TERNARY(__hfma, __hfma2, a.__nearest(__HEDDLE_FUSED))
__HEDDLE_TERNARY(__hfma_sat, __hfma2_sat, a.__nearest(__heddle::saturate(__HEDDLE_FUSED)))
__HEDDLE_TERNARY(__hfma_relu, __hfma2_relu, a.__nearest(__HEDDLE_FUSED <= 0 ? 0 : __HEDDLE_FUSED))

__HEDDLE_NARROW(__hisnan, bool, (__HEDDLE_ONE a),
                (a.__x & ~__heddle::narrow_sign) > __HEDDLE_FORMAT::infinity)
__HEDDLE_NARROW(__hisinf, int, (__HEDDLE_ONE a),
                (a.__x == __HEDDLE_FORMAT::infinity) -
                    ((a.__x ^ __heddle::narrow_sign) == __HEDDLE_FORMAT::infinity))

#define __HEDDLE_UNLESS_NAN(nan, bits) __HEDDLE_ONE::__of_bits(nan ? (int)__heddle::narrow_nan : (bits))
__HEDDLE_UNARY(__hneg, __hneg2, __HEDDLE_UNLESS_NAN(__hisnan(a), a.__x ^ __heddle::narrow_sign))
__HEDDLE_UNARY(__habs, __habs2, __HEDDLE_UNLESS_NAN(__hisnan(a), a.__x & ~__heddle::narrow_sign))

/* Pairs as complex numbers: a b + c. */
__HEDDLE_NARROW(__hcmadd, __HEDDLE_TWO, (__HEDDLE_TWO a, __HEDDLE_TWO b, __HEDDLE_TWO c),
                {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))})

/* Here -0 is less than +0, and `tie` picks between them. NaN gives way to a number, except in the _nan forms.
 */
#define __HEDDLE_EXTREME(name, order, tie)                                                               \
    __HEDDLE_BINARY(name, name##2,                                                                       \
                    __HEDDLE_UNLESS_NAN(__hisnan(a) && __hisnan(b),                                      \
                                        a.__value() == b.__value()                     ? a.__x tie b.__x \
                                        : a.__value() order b.__value() || __hisnan(b) ? a.__x           \
                                                                                       : b.__x))         \
    __HEDDLE_BINARY(name##_nan, name##2_nan, __HEDDLE_UNLESS_NAN(__hisnan(a) || __hisnan(b), name(a, b).__x))

__HEDDLE_EXTREME(__hmax, >, &)
__HEDDLE_EXTREME(__hmin, <, |)

/* On pairs, a comparison gives 1 or 0 in each element, a mask of 16 bits for each, or whether it holds for
 * both. */
#define __HEDDLE_TRUTH(holds) __HEDDLE_ONE::__of_bits(holds ? (int)__HEDDLE_FORMAT::one : 0)
#define __HEDDLE_COMPARISON(name, holds)                                                           \
    __HEDDLE_NARROW(__h##name, bool, (__HEDDLE_ONE a, __HEDDLE_ONE b), holds)                      \
    __HEDDLE_NARROW(__h##name##2, __HEDDLE_TWO, (__HEDDLE_TWO a, __HEDDLE_TWO b),                  \
                    {__HEDDLE_TRUTH(__h##name(a.x, b.x)), __HEDDLE_TRUTH(__h##name(a.y, b.y))})    \
    __HEDDLE_NARROW(__h##name##2_mask, unsigned, (__HEDDLE_TWO a, __HEDDLE_TWO b),                 \
                    (__h##name(a.x, b.x) ? 0xffffU : 0) | (__h##name(a.y, b.y) ? 0xffff0000U : 0)) \
    __HEDDLE_NARROW(__hb##name##2, bool, (__HEDDLE_TWO a, __HEDDLE_TWO b),                         \
                    __h##name(a.x, b.x) && __h##name(a.y, b.y))

/* A NaN makes the plain forms false, and those that end in u true. */
__HEDDLE_COMPARISON(eq, a.__value() == b.__value())
__HEDDLE_COMPARISON(lt, a.__value() < b.__value())
__HEDDLE_COMPARISON(le, a.__value() <= b.__value())
__HEDDLE_COMPARISON(gt, __hlt(b, a))
__HEDDLE_COMPARISON(ge, __hle(b, a))
__HEDDLE_COMPARISON(ne, __hlt(a, b) || __hgt(a, b))
__HEDDLE_COMPARISON(equ, !__hne(a, b))
__HEDDLE_COMPARISON(ltu, !__hge(a, b))
__HEDDLE_COMPARISON(leu, !__hgt(a, b))
__HEDDLE_COMPARISON(gtu, !__hle(a, b))
__HEDDLE_COMPARISON(geu, !__hlt(a, b))
__HEDDLE_COMPARISON(neu, !__heq(a, b))
__HEDDLE_NARROW(__hisnan2, __HEDDLE_TWO, (__HEDDLE_TWO a), __hneu2(a, a))
