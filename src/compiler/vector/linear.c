/* Takes addresses apart, to find those that lie a constant distance from each other. */
#include "compiler/vector/vectoriser.h"

enum { MAX_DEPTH = 10 };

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

static bool add_value(const struct compilation *c, struct linear *sum, LLVMValueRef value, int64_t scale,
                      unsigned depth);

static bool add_steps(const struct compilation *c, struct linear *sum, LLVMValueRef gep, unsigned depth)
{
    bool fits = add_value(c, sum, LLVMGetOperand(gep, 0), 1, depth);
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(gep); i++) {
        struct ir_step step = ir_gep_step(c->module, gep, i);
        sum->constant += step.constant;
        if (step.index && LLVMTypeOf(step.index) != ir_int(64) && !narrow_index(c, step))
            fits &= add_term(sum, step.index, step.scale);
        else if (step.index)
            fits &= add_value(c, sum, step.index, step.scale, depth);
    }
    return fits;
}

static bool add_value(const struct compilation *c, struct linear *sum, LLVMValueRef value, int64_t scale,
                      unsigned depth)
{
    LLVMOpcode opcode = depth++ < MAX_DEPTH && ABS(scale) <= INT32_MAX ? ir_opcode(value) : 0;
    LLVMValueRef left = opcode && LLVMGetNumOperands(value) > 0 ? LLVMGetOperand(value, 0) : NULL;
    LLVMValueRef right = opcode && LLVMIsABinaryOperator(value) ? LLVMGetOperand(value, 1) : NULL;
    int64_t factor = right && LLVMIsAConstantInt(right) ? LLVMConstIntGetSExtValue(right) : 0;
    if (LLVMIsAConstantInt(value)) {
        sum->constant += (int64_t)((uint64_t)LLVMConstIntGetSExtValue(value) * (uint64_t)scale);
        return true;
    }
    if (opcode == LLVMGetElementPtr)
        return add_steps(c, sum, value, depth);
    if (opcode == LLVMAdd || opcode == LLVMSub || (opcode == LLVMOr && LLVMGetIsDisjoint(value)))
        return add_value(c, sum, left, scale, depth) &&
               add_value(c, sum, right, opcode == LLVMSub ? -scale : scale, depth);
    if (factor > 0 && ((opcode == LLVMMul && factor <= INT32_MAX) || (opcode == LLVMShl && factor < 31)))
        return add_value(c, sum, left, scale * (opcode == LLVMMul ? factor : INT64_C(1) << factor), depth);
    if ((opcode == LLVMSExt || opcode == LLVMZExt) && narrow_index(c, (struct ir_step){value, ABS(scale), 0}))
        return add_value(c, sum, left, scale, depth);
    return add_term(sum, value, scale);
}

struct linear linear_address(const struct compilation *c, LLVMValueRef pointer)
{
    struct linear sum = {0};
    return add_value(c, &sum, pointer, 1, 0) ? sum : (struct linear){{{pointer, 1, 0}}, 1, 0};
}

bool linear_same_terms(const struct linear *a, const struct linear *b)
{
    unsigned matched = 0;
    for (unsigned i = 0; i < a->count; i++)
        for (unsigned k = 0; k < b->count; k++)
            matched += a->terms[i].index == b->terms[k].index && a->terms[i].scale == b->terms[k].scale;
    return matched == a->count && matched == b->count;
}

unsigned column_height(struct compilation *c, LLVMValueRef access)
{
    const struct layout *l = &c->vectoriser->layout;
    if (l->width < l->lanes)
        return 1;
    struct linear address = linear_address(c, ir_address(access));
    unsigned height = MIN(l->size / l->width, l->lanes);
    for (unsigned t = l->width; t < l->size; t++) {
        uint64_t distance = 0;
        for (unsigned i = 0; i < address.count; i++) {
            const struct shape *shape = shape_of(c->vectoriser, address.terms[i].index);
            if (shape->depends & BY_THREAD & -l->width)
                return 1;
            distance += ((uint64_t)shape->offsets[t] - (uint64_t)shape->offsets[t - l->width]) *
                        (uint64_t)address.terms[i].scale;
        }
        if (distance != ir_size_of(c->module, ir_accessed_type(access)))
            return 1;
    }
    return height;
}
