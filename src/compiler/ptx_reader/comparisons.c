/* Instructions that make or use a predicate. */
#include "compiler/ptx_reader/emitter.h"

#include <float.h>

static LLVMValueRef compare_integers(struct emitter *e, struct type type)
{
    static const LLVMIntPredicate predicates[][2] = {{LLVMIntEQ, LLVMIntEQ},   {LLVMIntNE, LLVMIntNE},
                                                     {LLVMIntULT, LLVMIntSLT}, {LLVMIntULE, LLVMIntSLE},
                                                     {LLVMIntUGT, LLVMIntSGT}, {LLVMIntUGE, LLVMIntSGE},
                                                     {LLVMIntULT, LLVMIntULT}, {LLVMIntULE, LLVMIntULE},
                                                     {LLVMIntUGT, LLVMIntUGT}, {LLVMIntUGE, LLVMIntUGE}};
    int which = take_one_of(e, "eq ne lt le gt ge lo ls hi hs");
    if (which < 0)
        emitter_fail(e, "a comparison is missing");
    return LLVMBuildICmp(e->builder, predicates[MAX(which, 0)][type.kind == TYPE_SIGNED], get_as(e, 1, type),
                         get_as(e, 2, type), "");
}

/* There are two results for a pair of numbers. */
static void compare_reals(struct emitter *e, struct type type, LLVMValueRef truths[2])
{
    int which = take_one_of(e, "eq gt ge lt le ne num nan equ gtu geu ltu leu neu"); /* in LLVM's order */
    bool flushes = take(e, "ftz");
    if (which < 0)
        emitter_fail(e, "a comparison is missing");
    for (unsigned i = 0; i < type.count; i++)
        truths[i] =
            LLVMBuildFCmp(e->builder, LLVMRealOEQ + which, to_real(e, get_as(e, 1, type), type, i, flushes),
                          to_real(e, get_as(e, 2, type), type, i, flushes), "");
}

/* Truth is 1.0 in a floating type, and all ones in an integer. */
static LLVMValueRef truth_as_number(struct emitter *e, LLVMValueRef truth, unsigned bits)
{
    LLVMValueRef yes = type_is_real(e->type) ? from_real(e, ir_real(LLVMFloatTypeInContext(ir_context()), 1),
                                                         e->type, ROUND_NEAREST)
                                             : LLVMConstAllOnes(ir_int(bits));
    return LLVMBuildSelect(e->builder, truth, yes, LLVMConstNull(LLVMTypeOf(yes)), "");
}

void emit_compare(struct emitter *e)
{
    static const LLVMOpcode connectives[] = {LLVMAnd, LLVMOr, LLVMXor};
    bool gives_number = e->variant;
    struct type compared = gives_number ? take_type(e) : e->type;
    LLVMValueRef truths[2] = {0};
    if (type_is_real(compared))
        compare_reals(e, compared, truths);
    else
        truths[0] = compare_integers(e, compared);
    if (!truths[1])
        truths[1] = LLVMBuildNot(e->builder, truths[0], "");
    int connective = take_one_of(e, "and or xor");
    for (unsigned i = 0; i < 2 && connective >= 0; i++)
        truths[i] =
            LLVMBuildBinOp(e->builder, connectives[connective], truths[i], get_as(e, 3, PREDICATE), "");

    if (gives_number && compared.count == 2) {
        set(e, join_halves(e, truth_as_number(e, truths[0], 16), truth_as_number(e, truths[1], 16)));
    } else if (gives_number) {
        set(e, truth_as_number(e, truths[0], e->type.bits));
    } else if (use_operand(e, 0)->form == OPERAND_PAIR) {
        set_term(e, &e->operands[0].terms[0], PREDICATE, truths[0]);
        set_term(e, &e->operands[0].terms[1], PREDICATE, truths[1]);
    } else {
        set_as(e, 0, PREDICATE, truths[0]);
    }
}

void emit_select(struct emitter *e)
{
    set(e, LLVMBuildSelect(e->builder, get_as(e, 3, PREDICATE), get(e, 1), get(e, 2), ""));
}

void emit_select_by_sign(struct emitter *e)
{
    struct type type = take_type(e);
    LLVMValueRef number = get_as(e, 3, type);
    if (type_is_real(type))
        number = to_real(e, number, type, 0, take(e, "ftz"));
    LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(number));
    LLVMValueRef is_first = type_is_real(type) ? LLVMBuildFCmp(e->builder, LLVMRealOGE, number, zero, "")
                                               : LLVMBuildICmp(e->builder, LLVMIntSGE, number, zero, "");
    set(e, LLVMBuildSelect(e->builder, is_first, get(e, 1), get(e, 2), ""));
}

/* Each class is a range of magnitudes, as bits. Zero counts as normal. */
void emit_test(struct emitter *e)
{
    uint64_t least_normal = UINT64_C(1) << (e->type.bits == 64 ? DBL_MANT_DIG - 1 : FLT_MANT_DIG - 1);
    uint64_t largest = e->type.bits == 64 ? INT64_MAX : INT32_MAX, infinity = largest + 1 - least_normal;
    enum { NORMAL = 4 };
    const uint64_t ranges[][2] = {
        {0, infinity - 1},       {infinity, infinity},         {0, infinity},
        {infinity + 1, largest}, {least_normal, infinity - 1}, {1, least_normal - 1}};
    int which = take_one_of(e, "finite infinite number notanumber normal subnormal");
    if (which < 0) {
        emitter_fail(e, "a class of numbers is missing");
        return;
    }
    LLVMTypeRef type = type_as_integer(e->type);
    LLVMValueRef size = LLVMBuildAnd(e->builder, get(e, 1), ir_constant(type, (int64_t)largest), "");
    LLVMValueRef above = LLVMBuildSub(e->builder, size, ir_constant(type, (int64_t)ranges[which][0]), "");
    LLVMValueRef within = LLVMBuildICmp(
        e->builder, LLVMIntULE, above, ir_constant(type, (int64_t)(ranges[which][1] - ranges[which][0])), "");
    if (which == NORMAL)
        within = LLVMBuildOr(e->builder, within, LLVMBuildIsNull(e->builder, size, ""), "");
    set_as(e, 0, PREDICATE, within);
}
