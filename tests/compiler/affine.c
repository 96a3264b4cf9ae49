// Every rule for shapes covers what the operation gives, on random shapes and random values that have them.
// RUN: cc -O1 -std=c17 -D_GNU_SOURCE -I%S/../../src -I%S/../../sdk/include $(pkg-config --cflags glib-2.0) -I$(llvm-config --includedir) %s %S/../../src/compiler/cpu/vector/affine.c -o %t && %t
#include "compiler/cpu/vector/affine.h"

#include <stdio.h>

enum { SIZE = 8, TRIALS = 400000 };

/* A shape, and a value of it in each thread. */
struct sample {
    struct affine shape;
    uint64_t values[SIZE];
};

static uint64_t draw(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return state >> 32 ^ state << 29;
}

static uint64_t low(uint64_t number, unsigned bits)
{
    return bits < 64 ? number & ((UINT64_C(1) << bits) - 1) : number;
}

static int64_t with_sign(uint64_t number, unsigned bits)
{
    return (int64_t)(number << (64 - bits)) >> (64 - bits);
}

/* Often small, or next to a place where it would wrap. */
static uint64_t draw_number(unsigned bits)
{
    const uint64_t near[] = {0, 0, UINT64_C(1) << (bits - 1), draw()};
    return near[draw() % 4] + (draw() % 3 ? draw() % 9 : -(draw() % 9));
}

static struct sample draw_sample(unsigned bits)
{
    bool is_constant = draw() % 3 == 0;
    struct sample s = {.shape = affine_unknown(SIZE, bits, is_constant || draw() % 2 ? 0 : draw() % SIZE)};
    s.shape.zeros = is_constant ? CONSTANT : draw() % MIN(bits, 7);
    uint64_t start = draw() % 2 ? draw_number(bits) : 0, stride = draw() % 2 ? draw_number(bits) : draw() % 2;
    unsigned shift = draw() % 3;
    uint64_t bases[SIZE];
    for (unsigned t = 0; t < SIZE; t++) {
        bases[t] = is_constant ? 0 : draw_number(bits) >> s.shape.zeros << s.shape.zeros;
        s.shape.offsets[t] = (int64_t)(start + stride * (t >> shift));
        s.values[t] = low(bases[t & s.shape.depends] + (uint64_t)s.shape.offsets[t], bits);
    }
    affine_normalise(&s.shape);
    return s;
}

static bool covers(struct affine shape, const uint64_t *values)
{
    affine_normalise(&shape);
    for (unsigned t = 0; t < SIZE; t++) {
        unsigned leader = t & shape.depends;
        uint64_t base = low(values[t] - (uint64_t)shape.offsets[t], shape.bits);
        if (base != low(values[leader] - (uint64_t)shape.offsets[leader], shape.bits) ||
            low(base, shape.zeros))
            return false;
    }
    return true;
}

/* Returns false where the operation is undefined. */
static bool operate(LLVMOpcode opcode, uint64_t a, uint64_t b, unsigned bits, uint64_t *result)
{
    int64_t x = with_sign(a, bits), y = with_sign(b, bits);
    if (opcode >= LLVMShl && opcode <= LLVMAShr
            ? b >= bits
            : opcode >= LLVMUDiv && opcode <= LLVMSRem && (y == 0 || y == -1))
        return false;
    switch (opcode) {
    case LLVMAdd: *result = a + b; break;
    case LLVMSub: *result = a - b; break;
    case LLVMMul: *result = a * b; break;
    case LLVMUDiv: *result = a / b; break;
    case LLVMSDiv: *result = x / y; break;
    case LLVMURem: *result = a % b; break;
    case LLVMSRem: *result = x % y; break;
    case LLVMShl: *result = a << b; break;
    case LLVMLShr: *result = a >> b; break;
    case LLVMAShr: *result = x >> b; break;
    case LLVMAnd: *result = a & b; break;
    case LLVMOr: *result = a | b; break;
    default: *result = a ^ b;
    }
    return true;
}

static bool operations_hold(const struct sample *a, const struct sample *b)
{
    static const LLVMOpcode opcodes[] = {LLVMAdd, LLVMSub,  LLVMMul,  LLVMUDiv, LLVMSDiv, LLVMURem, LLVMSRem,
                                         LLVMShl, LLVMLShr, LLVMAShr, LLVMAnd,  LLVMOr,   LLVMXor};
    for (size_t i = 0; i < G_N_ELEMENTS(opcodes); i++) {
        uint64_t results[SIZE];
        bool is_defined = true;
        for (unsigned t = 0; t < SIZE; t++)
            is_defined &= operate(opcodes[i], a->values[t], b->values[t], a->shape.bits, &results[t]);
        if (is_defined && !covers(affine_operate(opcodes[i], a->shape, b->shape), results)) {
            printf("opcode %d is wrong\n", opcodes[i]);
            return false;
        }
    }
    return true;
}

static bool comparisons_hold(const struct sample *a, const struct sample *b)
{
    uint64_t equal[SIZE], below[SIZE], at_least[SIZE];
    for (unsigned t = 0; t < SIZE; t++) {
        equal[t] = a->values[t] == b->values[t];
        below[t] = a->values[t] < b->values[t];
        at_least[t] = with_sign(a->values[t], a->shape.bits) >= with_sign(b->values[t], a->shape.bits);
    }
    return covers(affine_compare(LLVMIntEQ, a->shape, b->shape), equal) &&
           covers(affine_compare(LLVMIntULT, a->shape, b->shape), below) &&
           covers(affine_compare(LLVMIntSGE, a->shape, b->shape), at_least);
}

static bool conversions_hold(const struct sample *a)
{
    uint64_t extended[SIZE];
    for (unsigned t = 0; t < SIZE; t++)
        extended[t] = with_sign(a->values[t], a->shape.bits);
    return covers(affine_extend(a->shape, 64, false), a->values) &&
           covers(affine_extend(a->shape, 64, true), extended) &&
           covers(affine_truncate(a->shape, (a->shape.bits + 1) / 2), a->values);
}

int main(void)
{
    static const unsigned widths[] = {1, 8, 8, 16, 32, 64};
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        unsigned bits = widths[trial % G_N_ELEMENTS(widths)];
        const struct sample a = draw_sample(bits), b = draw_sample(bits);
        const struct affine either = affine_meet(a.shape, b.shape);
        if (!operations_hold(&a, &b) || !comparisons_hold(&a, &b) || !conversions_hold(&a) ||
            !covers(either, a.values) || !covers(either, b.values)) {
            printf("trial %u, of %u bits, fails\n", trial, bits);
            return 1;
        }
    }
    return 0;
}
