/* Takes addresses apart, to find those that lie a constant distance from each other. */
#include "compiler/cpu/target/aliases.h"

enum { MAX_VISITS = 64, BLOCK_MEMORY_BITS = 30 };

struct walk {
    const struct compilation *c;
    struct linear sum;
    LLVMValueRef pointer;
    enum linear_depth depth;
    unsigned visits;
};

unsigned object_bits(const struct compilation *c, LLVMValueRef pointer)
{
    bool outlives_facts = c->result.flags & ABI_WAITS; /* it may be handed an allocation that is made later */
    if (c->facts.span_bits <= ABI_MIN_SPAN_BITS && !outlives_facts)
        return c->facts.span_bits;
    if (is_block_memory(pointer))
        return BLOCK_MEMORY_BITS;
    LLVMValueRef base = ir_base_object(pointer);
    return !outlives_facts || (base && (LLVMIsAArgument(base) || reads_argument(base))) ? c->facts.span_bits
                                                                                        : 63;
}

static bool add_term(struct linear *sum, LLVMValueRef value, int64_t scale)
{
    unsigned i = 0;
    while (i < sum->count && sum->terms[i].index != value)
        i++;
    if (i == MAX_LINEAR_TERMS)
        return false;
    sum->count = MAX(sum->count, i + 1);
    sum->terms[i].index = value;
    sum->terms[i].scale += scale;
    return true;
}

static bool add_value(struct walk *w, LLVMValueRef value, int64_t scale);

static bool add_steps(struct walk *w, LLVMValueRef gep)
{
    bool fits = add_value(w, LLVMGetOperand(gep, 0), 1);
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(gep); i++) {
        struct ir_step step = ir_gep_step(w->c->unit.module, gep, i);
        w->sum.constant = (int64_t)((uint64_t)w->sum.constant + (uint64_t)step.constant);
        if (step.index)
            fits &= (w->depth == INTO_ALL || LLVMTypeOf(step.index) == ir_int(64)) &&
                    add_value(w, step.index, step.scale);
    }
    return fits;
}

/* Looking into an extension makes the sum right only modulo 2^32 times the scale's lowest bit. */
static bool may_look_into(const struct walk *w, LLVMValueRef extension, int64_t scale)
{
    if (w->depth < INTO_EXTENSIONS || LLVMTypeOf(LLVMGetOperand(extension, 0)) != ir_int(32) || scale == 0)
        return false;
    return w->depth == INTO_ALL || 32U + __builtin_ctzll(scale) > object_bits(w->c, w->pointer);
}

static bool add_value(struct walk *w, LLVMValueRef value, int64_t scale)
{
    LLVMOpcode opcode = w->visits++ < MAX_VISITS && ABS(scale) <= INT32_MAX ? ir_opcode(value) : 0;
    LLVMValueRef left = opcode && LLVMGetNumOperands(value) > 0 ? LLVMGetOperand(value, 0) : NULL;
    LLVMValueRef right = opcode && LLVMIsABinaryOperator(value) ? LLVMGetOperand(value, 1) : NULL;
    int64_t factor = right && LLVMIsAConstantInt(right) ? LLVMConstIntGetSExtValue(right) : 0;
    if (LLVMIsAConstantInt(value)) {
        w->sum.constant = (int64_t)((uint64_t)w->sum.constant +
                                    ((uint64_t)LLVMConstIntGetSExtValue(value) * (uint64_t)scale));
        return true;
    }
    if (opcode == LLVMGetElementPtr)
        return add_steps(w, value);
    if (w->depth == INTO_STEPS)
        return add_term(&w->sum, value, scale);
    if (opcode == LLVMAdd || opcode == LLVMSub || (opcode == LLVMOr && LLVMGetIsDisjoint(value)))
        return add_value(w, left, scale) && add_value(w, right, opcode == LLVMSub ? -scale : scale);
    if (factor > 0 && ((opcode == LLVMMul && factor <= INT32_MAX) || (opcode == LLVMShl && factor < 31)))
        return add_value(w, left, scale * (opcode == LLVMMul ? factor : INT64_C(1) << factor));
    if (opcode && ir_is_extension(value) && may_look_into(w, value, scale))
        return add_value(w, left, scale);
    return add_term(&w->sum, value, scale);
}

struct linear linear_address(const struct compilation *c, LLVMValueRef pointer, enum linear_depth depth)
{
    struct walk w = {.c = c, .pointer = pointer, .depth = depth};
    return add_value(&w, pointer, 1) ? w.sum : (struct linear){{{pointer, 1, 0}}, 1, 0};
}

bool linear_same_terms(const struct linear *a, const struct linear *b)
{
    unsigned matched = 0;
    for (unsigned i = 0; i < a->count; i++)
        for (unsigned k = 0; k < b->count; k++)
            matched += a->terms[i].index == b->terms[k].index && a->terms[i].scale == b->terms[k].scale;
    return matched == a->count && matched == b->count;
}
