/* Intrinsics on the parts of a word: the __v family, which treats it as two halfwords or four bytes,
 * __byte_perm and __fns. */
#include <heddle/device/math_primitives.h>
#include <stdbool.h>

#define HELPER static inline __attribute__((always_inline))

enum signedness { UNSIGNED, SIGNED };

HELPER int element(unsigned word, int position, int bits, enum signedness signedness)
{
    unsigned top = word << (32 - bits - position);
    return signedness == SIGNED ? (int)top >> (32 - bits) : (int)(top >> (32 - bits));
}

HELPER int saturate(int value, int bits, enum signedness signedness)
{
    int least = signedness == SIGNED ? -(1 << (bits - 1)) : 0, greatest = least + (1 << bits) - 1;
    return value < least ? least : value > greatest ? greatest : value;
}

HELPER int magnitude(int value)
{
    return value < 0 ? -value : value;
}

/* How an element's result joins the word. */
#define WRAPPED(value) (((value) & ((1U << bits) - 1)) << position)
#define SATURATED(value) WRAPPED(saturate(value, bits, signedness))
#define SUMMED(value) (value)

/* `term` is an expression of the elements a and b. */
#define OF_WIDTH(name, width, parameters, second, kind, term)                            \
    unsigned __heddle_##name parameters                                                  \
    {                                                                                    \
        const int bits = width;                                                          \
        const enum signedness signedness = kind;                                         \
        unsigned result = 0;                                                             \
        for (int position = 0; position < 32; position += bits) {                        \
            int a = element(x, position, bits, signedness);                              \
            __attribute__((unused)) int b = element(second, position, bits, signedness); \
            result += term;                                                              \
        }                                                                                \
        return result;                                                                   \
    }
#define UNARY(name, term) \
    OF_WIDTH(name##2, 16, (unsigned x), 0, SIGNED, term) OF_WIDTH(name##4, 8, (unsigned x), 0, SIGNED, term)
#define BINARY(name, kind, term)                                   \
    OF_WIDTH(name##2, 16, (unsigned x, unsigned y), y, kind, term) \
    OF_WIDTH(name##4, 8, (unsigned x, unsigned y), y, kind, term)
#define SIGNED_AND_NOT(name, term) BINARY(name##s, SIGNED, term) BINARY(name##u, UNSIGNED, term)
#define EQUALITY(name, holds) \
    BINARY(vset##name, UNSIGNED, WRAPPED(holds)) BINARY(vcmp##name, UNSIGNED, WRAPPED(-(holds)))
#define ORDER(name, holds) \
    SIGNED_AND_NOT(vset##name, WRAPPED(holds)) SIGNED_AND_NOT(vcmp##name, WRAPPED(-(holds)))

UNARY(vabs, WRAPPED(magnitude(a)))
UNARY(vabsss, SATURATED(magnitude(a)))
UNARY(vneg, WRAPPED(-a))
UNARY(vnegss, SATURATED(-a))
BINARY(vadd, UNSIGNED, WRAPPED(a + b))
BINARY(vaddss, SIGNED, SATURATED(a + b))
BINARY(vaddus, UNSIGNED, SATURATED(a + b))
BINARY(vsub, UNSIGNED, WRAPPED(a - b))
BINARY(vsubss, SIGNED, SATURATED(a - b))
BINARY(vsubus, UNSIGNED, SATURATED(a - b))
BINARY(vhaddu, UNSIGNED, WRAPPED((a + b) >> 1))
SIGNED_AND_NOT(vavg, WRAPPED((a + b + (a + b >= 0)) >> 1)) /* halves round away from zero */
SIGNED_AND_NOT(vabsdiff, WRAPPED(magnitude(a - b)))
SIGNED_AND_NOT(vsad, SUMMED(magnitude(a - b)))
SIGNED_AND_NOT(vmax, WRAPPED(a > b ? a : b))
SIGNED_AND_NOT(vmin, WRAPPED(a < b ? a : b))
EQUALITY(eq, a == b)
EQUALITY(ne, a != b)
ORDER(ge, a >= b)
ORDER(gt, a > b)
ORDER(le, a <= b)
ORDER(lt, a < b)

/* Each of the four low nibbles of z picks one of the eight bytes of y:x. */
unsigned __heddle_byte_perm(unsigned x, unsigned y, unsigned z)
{
    unsigned result = 0;
    for (int i = 0; i < 4; i++) {
        unsigned choice = z >> 4 * i;
        result |= ((choice & 4 ? y : x) >> 8 * (choice & 3) & 0xff) << 8 * i;
    }
    return result;
}

/* The position of the set bit that has `below` others under it, by bisection. */
HELPER unsigned select_bit(unsigned bits, unsigned below)
{
    unsigned position = 0;
    for (unsigned step = 16; step > 0; step /= 2)
        position += (unsigned)__builtin_popcount(bits << (32 - position - step)) <= below ? step : 0;
    return below < (unsigned)__builtin_popcount(bits) ? position : ~0U;
}

/* The position of the |offset|th set bit from `base` on, upwards or downwards by the sign of `offset`. */
unsigned __heddle_fns(unsigned mask, unsigned base, int offset)
{
    base %= 32;
    if (offset == 0)
        return mask >> base & 1 ? base : ~0U;
    if (offset > 0)
        return select_bit(mask >> base << base, offset - 1);
    unsigned candidates = mask & ~0U >> (31 - base);
    return select_bit(candidates, (unsigned)__builtin_popcount(candidates) + offset);
}
