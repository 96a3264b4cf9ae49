/* Bit fields, bytes, and the video instructions. */
#include "device/assembly/instruction.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define DISTANCE(a, b) ((a) > (b) ? (a) - (b) : (b) - (a))

/* Of a place and a length, only the low byte counts. */
#define FIELDS(bits)                                                                            \
    HELPER u##bits low_##bits(u32 count)                                                        \
    {                                                                                           \
        return count < (bits) ? ((u##bits)1 << count) - 1 : ~(u##bits)0;                        \
    }                                                                                           \
    INSTRUCTION("bfe.u" #bits, u##bits *d, u##bits a, u8 place, u8 length)                      \
    {                                                                                           \
        *d = place < (bits) ? a >> place & low_##bits(length) : 0;                              \
    }                                                                                           \
    INSTRUCTION("bfe.s" #bits, u##bits *d, s##bits a, u8 place, u8 length)                      \
    {                                                                                           \
        u##bits sign = length ? -(a >> MIN(place + length - 1, (bits) - 1) & 1) : 0;            \
        *d = (a >> MIN(place, (bits) - 1) & low_##bits(length)) | (sign & ~low_##bits(length)); \
    }                                                                                           \
    INSTRUCTION("bfi.b" #bits, u##bits *d, u##bits field, u##bits a, u8 place, u8 length)       \
    {                                                                                           \
        *d = place < (bits) ? a ^ ((a ^ field << place) & low_##bits(length) << place) : a;     \
    }                                                                                           \
    INSTRUCTION("brev.b" #bits, u##bits *d, u##bits a)                                          \
    {                                                                                           \
        *d = __builtin_bitreverse##bits(a);                                                     \
    }

FIELDS(32)
FIELDS(64)

/* A count either wraps round, or stops at 32. */
#define COUNTED(mode, limited)                                                       \
    HELPER u32 mode(u32 count)                                                       \
    {                                                                                \
        return limited;                                                              \
    }                                                                                \
    INSTRUCTION("shf.l." #mode ".b32", u32 *d, u32 low, u32 high, u32 count)         \
    {                                                                                \
        *d = mode(count) < 32 ? __builtin_elementwise_fshl(high, low, count) : low;  \
    }                                                                                \
    INSTRUCTION("shf.r." #mode ".b32", u32 *d, u32 low, u32 high, u32 count)         \
    {                                                                                \
        *d = mode(count) < 32 ? __builtin_elementwise_fshr(high, low, count) : high; \
    }                                                                                \
    INSTRUCTION("bmsk." #mode ".b32", u32 *d, u32 place, u32 length)                 \
    {                                                                                \
        *d = low_32(mode(place) + mode(length)) & ~low_32(mode(place));              \
    }                                                                                \
    INSTRUCTION("szext." #mode ".u32", u32 *d, u32 a, u32 length)                    \
    {                                                                                \
        *d = a & low_32(mode(length));                                               \
    }                                                                                \
    INSTRUCTION("szext." #mode ".s32", s32 *d, u32 a, u32 length)                    \
    {                                                                                \
        u32 rest = 32 - mode(length);                                                \
        *d = rest < 32 ? (s32)(a << rest) >> rest : 0;                               \
    }

COUNTED(wrap, count % 32)
COUNTED(clamp, MIN(count, 32))

INSTRUCTION("fns.b32", u32 *d, u32 mask, u32 base, s32 offset)
{
    *d = __heddle_fns(mask, base, offset);
}

/* Each digit of the selector picks a byte, or with its top bit that byte's sign. */
HELPER u32 permute(u32 low, u32 high, u32 selector)
{
    u32 result = 0;
    UNROLLED
    for (u32 i = 0; i < 4; i++, selector >>= 4) {
        s8 byte = (s8)((selector & 4 ? high : low) >> selector % 4 * 8);
        result |= (u32)(u8)(selector & 8 ? byte >> 7 : byte) << 8 * i;
    }
    return result;
}

INSTRUCTION("prmt.b32", u32 *d, u32 low, u32 high, u32 selector)
{
    *d = permute(low, high, selector);
}

/* A mode is four selectors. */
#define PERMUTATION(mode, selectors)                                        \
    INSTRUCTION("prmt.b32." #mode, u32 *d, u32 low, u32 high, u32 which)    \
    {                                                                       \
        *d = permute(low, high, (u32)((u64)(selectors) >> which % 4 * 16)); \
    }

PERMUTATION(f4e, 0x6543543243213210)
PERMUTATION(b4e, 0x0123701267015670)
PERMUTATION(rc8, 0x3333222211110000)
PERMUTATION(ecl, 0x3333322232113210)
PERMUTATION(ecr, 0x3210221011100000)
PERMUTATION(rc16, 0x3232101032321010)

#define SUM_OF_DISTANCES(type)                                  \
    INSTRUCTION("sad." #type, type *d, type a, type b, u64 sum) \
    {                                                           \
        *d = (type)(sum + (a > b ? (u64)a - b : (u64)b - a));   \
    }

SUM_OF_DISTANCES(u16)
SUM_OF_DISTANCES(u32)
SUM_OF_DISTANCES(u64)
SUM_OF_DISTANCES(s16)
SUM_OF_DISTANCES(s32)
SUM_OF_DISTANCES(s64)

#define DOT_PRODUCT(name, count, first, second, skipped)                                \
    INSTRUCTION(name, u32 *d, u32 a, u32 b, u32 sum)                                    \
    {                                                                                   \
        UNROLLED                                                                        \
        for (u32 i = 0; i < (count); i++)                                               \
            sum += (first)(a >> i * 32 / (count)) * (second)(b >> (i + (skipped)) * 8); \
        *d = sum;                                                                       \
    }
#define DOT_PRODUCTS(a, b)                                      \
    DOT_PRODUCT("dp4a." #a "32." #b "32", 4, a##8, b##8, 0)     \
    DOT_PRODUCT("dp2a.lo." #a "32." #b "32", 2, a##16, b##8, 0) \
    DOT_PRODUCT("dp2a.hi." #a "32." #b "32", 2, a##16, b##8, 2)

DOT_PRODUCTS(u, u)
DOT_PRODUCTS(u, s)
DOT_PRODUCTS(s, u)
DOT_PRODUCTS(s, s)

/* The video instructions, with one type for all operands and no selectors. `x` and `y` are the elements. */
#define TYPES(sign) "." #sign "32." #sign "32." #sign "32"
#define SATURATED(sign, bits, value)                                          \
    ((sign##bits) - 1 < 0 ? MIN(MAX(value, INT##bits##_MIN), INT##bits##_MAX) \
                          : MIN(MAX(value, 0), UINT##bits##_MAX))

#define SCALAR(name, sign, result)                    \
    INSTRUCTION(name, u32 *d, sign##32 a, sign##32 b) \
    {                                                 \
        s64 x = a, y = b;                             \
        *d = (u32)(result);                           \
    }
#define SCALAR_WITH(name, sign, result, combined)                 \
    INSTRUCTION(name, u32 *d, sign##32 a, sign##32 b, sign##32 c) \
    {                                                             \
        s64 x = a, y = b, z = result;                             \
        *d = (u32)(combined);                                     \
    }
#define SCALARS(name, sign, result)                   \
    SCALAR(name, sign, result)                        \
    SCALAR_WITH(name ".add", sign, result, z + c)     \
    SCALAR_WITH(name ".min", sign, result, MIN(z, c)) \
    SCALAR_WITH(name ".max", sign, result, MAX(z, c))

#define PACKED(name, sign, bits, start, step)                                         \
    INSTRUCTION(name, u32 *d, u32 a, u32 b, u32 c __attribute__((unused)))            \
    {                                                                                 \
        u32 all = start;                                                              \
        UNROLLED                                                                      \
        for (u32 place = 0; place < 32; place += (bits)) {                            \
            s32 x = (s32)(sign##bits)(a >> place), y = (s32)(sign##bits)(b >> place); \
            all += step;                                                              \
        }                                                                             \
        *d = all;                                                                     \
    }
#define PACKEDS(name, sign, bits, result)                                                      \
    PACKED(name, sign, bits, 0, (u32)(u##bits)(result) << place)                               \
    PACKED(name ".sat", sign, bits, 0, (u32)(u##bits)SATURATED(sign, bits, (result)) << place) \
    PACKED(name ".add", sign, bits, c, result)
#define VECTORS(name, sign, result) \
    PACKEDS(name "2" TYPES(sign), sign, 16, result) PACKEDS(name "4" TYPES(sign), sign, 8, result)

#define VIDEO(name, sign, result)                                        \
    SCALARS(name TYPES(sign), sign, result)                              \
    SCALAR(name TYPES(sign) ".sat", sign, SATURATED(sign, 32, (result))) \
    VECTORS(name, sign, result)
#define VIDEOS(sign)                                                                   \
    VIDEO("vadd", sign, x + y)                                                         \
    VIDEO("vsub", sign, x - y)                                                         \
    VIDEO("vabsdiff", sign, DISTANCE(x, y))                                            \
    VIDEO("vmin", sign, MIN(x, y))                                                     \
    VIDEO("vmax", sign, MAX(x, y))                                                     \
    VECTORS("vavrg", sign, (x + y + (x + y >= 0)) >> 1)                                \
    SCALARS("vshl." #sign "32." #sign "32.u32.clamp", sign, (s64)((u64)x << clamp(y))) \
    SCALARS("vshr." #sign "32." #sign "32.u32.clamp", sign, x >> clamp(y))             \
    SCALARS("vshl." #sign "32." #sign "32.u32.wrap", sign, (s64)((u64)x << wrap(y)))   \
    SCALARS("vshr." #sign "32." #sign "32.u32.wrap", sign, x >> wrap(y))

VIDEOS(u)
VIDEOS(s)

#define COMPARISON(sign, name, operator)                                                     \
    PACKED("vset2." #sign "32." #sign "32." name, sign, 16, 0, (u32)(x operator y) << place) \
    PACKED("vset4." #sign "32." #sign "32." name, sign, 8, 0, (u32)(x operator y) << place)  \
    PACKED("vset2." #sign "32." #sign "32." name ".add", sign, 16, c, x operator y)          \
    PACKED("vset4." #sign "32." #sign "32." name ".add", sign, 8, c, x operator y)
#define COMPARISONS(sign)      \
    COMPARISON(sign, "eq", ==) \
    COMPARISON(sign, "ne", !=) \
    COMPARISON(sign, "lt", <)  \
    COMPARISON(sign, "le", <=) \
    COMPARISON(sign, "gt", >)  \
    COMPARISON(sign, "ge", >=)

COMPARISONS(u)
COMPARISONS(s)
