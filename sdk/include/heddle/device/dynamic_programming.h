/* The intrinsics for dynamic programming (DPX): minima and maxima joined to an addition, to a third operand,
 * or to a floor of zero (_relu). They work on words, or on two halfwords packed in one (x2), on host and
 * device. */
#ifndef HEDDLE_DEVICE_DYNAMIC_PROGRAMMING_H
#define HEDDLE_DEVICE_DYNAMIC_PROGRAMMING_H

#include <heddle/device/min_max.h>

#define __HEDDLE_DPX(name, word, parameters, value)          \
    __HEDDLE_YIELDING __HEDDLE_ANYWHERE word name parameters \
    {                                                        \
        return (word)(value);                                \
    }

namespace __heddle
{

#define __HEDDLE_ELEMENTWISE(extreme)                                                        \
    template <class Element> __HEDDLE_ANYWHERE unsigned extreme##_of(unsigned a, unsigned b) \
    {                                                                                        \
        unsigned low = extreme((Element)a, (Element)b),                                      \
                 high = extreme((Element)(a >> 16), (Element)(b >> 16));                     \
        return sizeof(Element) == 4 ? low : (low & 0xffff) | high << 16;                     \
    }

__HEDDLE_ELEMENTWISE(min)
__HEDDLE_ELEMENTWISE(max)

template <class Element> __HEDDLE_ANYWHERE unsigned sum_of(unsigned a, unsigned b)
{
    return sizeof(Element) == 4 ? a + b : ((a + b) & 0xffff) | ((a & 0xffff0000) + (b & 0xffff0000));
}

} // namespace __heddle

#define __HEDDLE_DPX_FORMS(extreme, suffix, word, element)                                  \
    __HEDDLE_DPX(__vi##extreme##3_##suffix, word, (word a, word b, word c),                 \
                 __heddle::extreme##_of<element>(__heddle::extreme##_of<element>(a, b), c)) \
    __HEDDLE_DPX(__viadd##extreme##_##suffix, word, (word a, word b, word c),               \
                 __heddle::extreme##_of<element>(__heddle::sum_of<element>(a, b), c))
#define __HEDDLE_DPX_SIGNED_FORMS(extreme, suffix, word, element)                     \
    __HEDDLE_DPX_FORMS(extreme, suffix, word, element)                                \
    __HEDDLE_DPX(__vi##extreme##_##suffix##_relu, word, (word a, word b),             \
                 __heddle::max_of<element>(__heddle::extreme##_of<element>(a, b), 0)) \
    __HEDDLE_DPX(__vi##extreme##3_##suffix##_relu, word, (word a, word b, word c),    \
                 __heddle::max_of<element>(__vi##extreme##3_##suffix(a, b, c), 0))    \
    __HEDDLE_DPX(__viadd##extreme##_##suffix##_relu, word, (word a, word b, word c),  \
                 __heddle::max_of<element>(__viadd##extreme##_##suffix(a, b, c), 0))

/* These also say whether the result is the first operand. */
#define __HEDDLE_DPX_CHOICES(extreme, order, sign, word, half)                                             \
    __HEDDLE_DPX(__vib##extreme##_##sign##32, word, (word a, word b, bool *first),                         \
                 (*first = a order b) ? a : b)                                                             \
    __HEDDLE_DPX(__vib##extreme##_##sign##16x2, unsigned, (unsigned a, unsigned b, bool *high, bool *low), \
                 (*high = (half)(a >> 16) order(half)(b >> 16), *low = (half)a order(half) b,              \
                  __heddle::extreme##_of<half>(a, b)))

#define __HEDDLE_DPX_FAMILY(extreme, order)                      \
    __HEDDLE_DPX_SIGNED_FORMS(extreme, s32, int, int)            \
    __HEDDLE_DPX_SIGNED_FORMS(extreme, s16x2, unsigned, short)   \
    __HEDDLE_DPX_FORMS(extreme, u32, unsigned, unsigned)         \
    __HEDDLE_DPX_FORMS(extreme, u16x2, unsigned, unsigned short) \
    __HEDDLE_DPX_CHOICES(extreme, order, s, int, short)          \
    __HEDDLE_DPX_CHOICES(extreme, order, u, unsigned, unsigned short)

__HEDDLE_DPX_FAMILY(min, <=)
__HEDDLE_DPX_FAMILY(max, >=)

#endif
