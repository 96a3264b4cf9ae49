/* Sums and products by constants keep a value's offsets. Everything else rests on one idea: if a base is a
 * multiple of 2^k, the value splits into a high part, which is the same in a class, and k low bits, which are
 * known. Masks, shifts, divisions and comparisons then act on each part alone. That is how threadIdx.x / 32
 * is found to be uniform, and threadIdx.x % 32 to be a constant.
 *
 * Every rule holds for all bases, in arithmetic that wraps. None uses what the source promises about
 * overflow, as inactive threads do not keep such promises. tests/compiler/affine.c checks each on random
 * values. */
#include "compiler/cpu/vector/affine.h"

#define EACH_THREAD(t, a) for (unsigned t = 0; (t) < (a).size; (t)++)

static uint64_t low_bits(int64_t number, unsigned count)
{
    return count < 64 ? (uint64_t)number & ((UINT64_C(1) << count) - 1) : (uint64_t)number;
}

static int64_t wrap(uint64_t number, unsigned bits)
{
    return bits ? (int64_t)(number << (64 - bits)) >> (64 - bits) : 0;
}

/* The bits of a thread's number that a table's entry depends on. */
static unsigned variation(const int64_t *table, unsigned size)
{
    unsigned bits = 0;
    for (unsigned t = 1; t < size; t++)
        for (unsigned rest = t & ~bits; rest; rest &= rest - 1)
            if (table[t] != table[t ^ (rest & -rest)])
                bits |= rest & -rest;
    return bits;
}

static unsigned common_zeros(const int64_t *table, unsigned size)
{
    uint64_t any = 0;
    for (unsigned t = 0; t < size; t++)
        any |= (uint64_t)table[t];
    return any ? (unsigned)__builtin_ctzll(any) : CONSTANT;
}

/* Low bits that are 0 in the whole value. */
static unsigned alignment(const struct affine *a)
{
    return MIN(a->zeros, common_zeros(a->offsets, a->size));
}

static bool is_constant(const struct affine *a)
{
    return a->zeros == CONSTANT;
}

struct affine affine_unknown(unsigned size, unsigned bits, unsigned depends)
{
    return (struct affine){.size = size, .bits = bits, .depends = depends};
}

struct affine affine_constant(unsigned size, unsigned bits, int64_t number)
{
    struct affine a = {.size = size, .bits = bits, .zeros = CONSTANT};
    EACH_THREAD (t, a)
        a.offsets[t] = number;
    return a;
}

struct affine affine_lanes(unsigned size)
{
    struct affine a = affine_constant(size, 32, 0);
    EACH_THREAD (t, a)
        a.offsets[t] = t;
    return a;
}

unsigned affine_varies(const struct affine *a)
{
    return a->depends | variation(a->offsets, a->size);
}

void affine_normalise(struct affine *a)
{
    EACH_THREAD (t, *a)
        a->offsets[t] = wrap((uint64_t)a->offsets[t], a->bits);
    if (a->bits && a->zeros >= a->bits) {
        a->zeros = CONSTANT;
        a->depends = 0;
    }
}

/* Moves all but the low `count` bits of the offsets into the bases, which may take more classes. */
static struct affine split(struct affine a, unsigned count)
{
    if (count >= a.bits)
        return a;
    int64_t high[MAX_GANG];
    EACH_THREAD (t, a) {
        high[t] = a.offsets[t] >> count;
        a.offsets[t] = (int64_t)low_bits(a.offsets[t], count);
    }
    a.depends |= variation(high, a.size);
    a.zeros = count;
    return a;
}

static struct affine opaque(const struct affine *a, const struct affine *b, unsigned zeros)
{
    struct affine result = affine_unknown(a->size, a->bits, affine_varies(a) | affine_varies(b));
    result.zeros = MIN(zeros, a->bits - 1);
    return result;
}

struct affine affine_meet(struct affine a, struct affine b)
{
    int64_t difference[MAX_GANG] = {0};
    EACH_THREAD (t, a)
        difference[t] = wrap((uint64_t)b.offsets[t] - (uint64_t)a.offsets[t], a.bits);
    a.depends |= b.depends | variation(difference, a.size);
    a.zeros = MIN(MIN(a.zeros, b.zeros), common_zeros(difference, a.size));
    return a;
}

struct affine affine_add(struct affine a, struct affine b)
{
    EACH_THREAD (t, a)
        a.offsets[t] = wrap((uint64_t)a.offsets[t] + (uint64_t)b.offsets[t], a.bits);
    a.depends |= b.depends;
    a.zeros = MIN(a.zeros, b.zeros);
    return a;
}

struct affine affine_multiply(struct affine a, struct affine b)
{
    if (!is_constant(&b))
        return is_constant(&a) ? affine_multiply(b, a) : opaque(&a, &b, alignment(&a) + alignment(&b));
    EACH_THREAD (t, a)
        a.offsets[t] = wrap((uint64_t)a.offsets[t] * (uint64_t)b.offsets[t], a.bits);
    a.depends |= is_constant(&a) ? 0 : affine_varies(&b);
    a.zeros = MIN(a.zeros + alignment(&b), CONSTANT);
    return a;
}

static bool is_known_shift(const struct affine *amount)
{
    EACH_THREAD (t, *amount)
        if (low_bits(amount->offsets[t], amount->bits) >= amount->bits)
            return false;
    return is_constant(amount);
}

static struct affine shift_left(struct affine a, struct affine amount)
{
    if (!is_known_shift(&amount))
        return opaque(&a, &amount, alignment(&a));
    EACH_THREAD (t, a)
        amount.offsets[t] = (int64_t)(UINT64_C(1) << amount.offsets[t]);
    return affine_multiply(a, amount);
}

static struct affine shift_right(struct affine a, struct affine amount, bool is_signed)
{
    if (!is_known_shift(&amount) || (!is_constant(&a) && affine_varies(&amount)))
        return opaque(&a, &amount, 0);
    a = split(a, a.zeros);
    EACH_THREAD (t, a)
        a.offsets[t] = is_signed ? a.offsets[t] >> amount.offsets[t]
                                 : (int64_t)(low_bits(a.offsets[t], a.bits) >> amount.offsets[t]);
    if (!is_constant(&a))
        a.zeros -= MIN(a.zeros, (unsigned)amount.offsets[0]);
    return a;
}

/* A mask can clear the unknown part altogether, or clear low bits of it. */
static unsigned zeros_under_mask(const struct affine *mask, unsigned count)
{
    int64_t high[MAX_GANG];
    EACH_THREAD (t, *mask)
        high[t] = mask->offsets[t] - (int64_t)low_bits(mask->offsets[t], count);
    return MAX(count, MIN(mask->zeros, common_zeros(high, mask->size)));
}

static struct affine bitwise(LLVMOpcode opcode, struct affine a, struct affine b)
{
    unsigned count = MIN(a.zeros, b.zeros);
    unsigned zeros =
        opcode == LLVMAnd ? MAX(zeros_under_mask(&a, count), zeros_under_mask(&b, count)) : count;
    a = split(a, count);
    b = split(b, count);
    EACH_THREAD (t, a) {
        int64_t x = a.offsets[t], y = b.offsets[t];
        a.offsets[t] = opcode == LLVMAnd ? x & y : opcode == LLVMOr ? x | y : x ^ y;
    }
    a.depends |= b.depends;
    a.zeros = zeros;
    return a;
}

/* If the divisor is a multiple of 2^k too, the low bits go to the remainder untouched. */
static struct affine divide(struct affine a, struct affine b, bool gives_remainder)
{
    if (is_constant(&a) && is_constant(&b)) {
        EACH_THREAD (t, a) {
            uint64_t dividend = low_bits(a.offsets[t], a.bits),
                     divisor = MAX(low_bits(b.offsets[t], a.bits), 1);
            a.offsets[t] = (int64_t)(gives_remainder ? dividend % divisor : dividend / divisor);
        }
        return a;
    }
    a = split(a, MIN(MIN(a.zeros, alignment(&b)), a.bits - 1));
    a.depends |= affine_varies(&b);
    return gives_remainder ? a : affine_unknown(a.size, a.bits, a.depends);
}

static bool is_natural(const struct affine *a)
{
    EACH_THREAD (t, *a)
        if (a->offsets[t] < 0)
            return false;
    return is_constant(a);
}

struct affine affine_operate(LLVMOpcode opcode, struct affine a, struct affine b)
{
    switch (opcode) {
    case LLVMAdd: return affine_add(a, b);
    case LLVMSub: return affine_add(a, affine_multiply(b, affine_constant(b.size, b.bits, -1)));
    case LLVMMul: return affine_multiply(a, b);
    case LLVMShl: return shift_left(a, b);
    case LLVMLShr:
    case LLVMAShr: return shift_right(a, b, opcode == LLVMAShr);
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor: return bitwise(opcode, a, b);
    case LLVMUDiv:
    case LLVMURem: return divide(a, b, opcode == LLVMURem);
    default: return is_natural(&a) && is_natural(&b) ? divide(a, b, opcode == LLVMSRem) : opaque(&a, &b, 0);
    }
}

static bool holds(LLVMIntPredicate predicate, int64_t a, int64_t b)
{
    switch (predicate) {
    case LLVMIntEQ: return a == b;
    case LLVMIntNE: return a != b;
    case LLVMIntSLT: return a < b;
    case LLVMIntSLE: return a <= b;
    case LLVMIntSGT: return a > b;
    case LLVMIntSGE: return a >= b;
    case LLVMIntULT: return (uint64_t)a < (uint64_t)b;
    case LLVMIntULE: return (uint64_t)a <= (uint64_t)b;
    case LLVMIntUGT: return (uint64_t)a > (uint64_t)b;
    default: return (uint64_t)a >= (uint64_t)b;
    }
}

/* The high parts decide, unless they are equal; then the low ones do. */
struct affine affine_compare(LLVMIntPredicate predicate, struct affine a, struct affine b)
{
    unsigned count = MIN(a.zeros, b.zeros);
    a = split(a, count);
    b = split(b, count);
    struct affine result = affine_constant(a.size, 1, 0);
    EACH_THREAD (t, a)
        result.offsets[t] = -(int64_t)holds(predicate, a.offsets[t], b.offsets[t]);
    return count == CONSTANT ? result
                             : affine_unknown(a.size, 1, a.depends | b.depends | affine_varies(&result));
}

/* Only the low bits are sure not to carry out of the value. extensions.c gets round that. */
struct affine affine_extend(struct affine a, unsigned bits, bool is_signed)
{
    if (bits <= a.bits)
        return affine_truncate(a, bits);
    a = split(a, a.zeros);
    if (!is_signed)
        EACH_THREAD (t, a)
            a.offsets[t] = (int64_t)low_bits(a.offsets[t], a.bits);
    a.bits = bits;
    return a;
}

struct affine affine_truncate(struct affine a, unsigned bits)
{
    a.bits = bits;
    return a;
}
