/* Puts the tests of bounds in code from PTX back as a source has them. It is a step of prepare.c.
 *
 * A card's compiler branches round an access if any test fails, and merges tests that have one bound:
 *
 *     if (max(row, column) >= n || k >= m) goto skip;     =>     if (row < n && column < n && k < m) access;
 *
 * The row is often the same in all lanes, and the column in all rows of a gang. Apart, each test is made
 * once, and most of them on scalars. */
#include "compiler/cpu/vector/vectoriser.h"

enum { MAX_DEPTH = 8 };

static LLVMIntPredicate opposite_of(LLVMIntPredicate predicate)
{
    static const LLVMIntPredicate pairs[][2] = {{LLVMIntEQ, LLVMIntNE},
                                                {LLVMIntULT, LLVMIntUGE},
                                                {LLVMIntULE, LLVMIntUGT},
                                                {LLVMIntSLT, LLVMIntSGE},
                                                {LLVMIntSLE, LLVMIntSGT}};
    const LLVMIntPredicate(*pair)[2] = pairs;
    while ((*pair)[0] != predicate && (*pair)[1] != predicate)
        pair++;
    return (*pair)[(*pair)[0] == predicate];
}

/* Unlike `and`, it lets a uniform first operand stay a scalar. It is poison no more often. */
static LLVMValueRef both(LLVMBuilderRef builder, LLVMValueRef a, LLVMValueRef b)
{
    return LLVMBuildSelect(builder, a, b, ir_bool(false), "");
}

/* Whether `value` is the greater of two that must both be less than a bound, or the reverse. */
static bool merges_tests(LLVMValueRef value, LLVMIntPredicate predicate)
{
    switch (predicate) {
    case LLVMIntSLT:
    case LLVMIntSLE: return ir_calls(value, "llvm.smax.");
    case LLVMIntULT:
    case LLVMIntULE: return ir_calls(value, "llvm.umax.");
    case LLVMIntSGT:
    case LLVMIntSGE: return ir_calls(value, "llvm.smin.");
    case LLVMIntUGT:
    case LLVMIntUGE: return ir_calls(value, "llvm.umin.");
    default: return false;
    }
}

static LLVMValueRef compare(LLVMBuilderRef builder, LLVMIntPredicate predicate, LLVMValueRef value,
                            LLVMValueRef bound, unsigned depth)
{
    if (depth == MAX_DEPTH || !merges_tests(value, predicate))
        return LLVMBuildICmp(builder, predicate, value, bound, "");
    LLVMValueRef first = compare(builder, predicate, LLVMGetOperand(value, 0), bound, depth + 1);
    return both(builder, first, compare(builder, predicate, LLVMGetOperand(value, 1), bound, depth + 1));
}

/* Whether `condition` is `truth`. */
static LLVMValueRef restate(LLVMBuilderRef builder, LLVMValueRef condition, bool truth, unsigned depth)
{
    if (LLVMIsAICmpInst(condition)) {
        LLVMIntPredicate predicate = LLVMGetICmpPredicate(condition);
        return compare(builder, truth ? predicate : opposite_of(predicate), LLVMGetOperand(condition, 0),
                       LLVMGetOperand(condition, 1), depth);
    }
    if (depth == MAX_DEPTH || ir_opcode(condition) != (truth ? LLVMAnd : LLVMOr))
        return truth ? condition : LLVMBuildNot(builder, condition, "");
    LLVMValueRef first = restate(builder, LLVMGetOperand(condition, 0), truth, depth + 1);
    return both(builder, first, restate(builder, LLVMGetOperand(condition, 1), truth, depth + 1));
}

static bool has_one_way_in(LLVMBasicBlockRef block)
{
    return !LLVMGetNextUse(LLVMGetFirstUse(LLVMBasicBlockAsValue(block)));
}

void restate_guards(struct compilation *c)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_BLOCK (block, c->unit.kernel) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
        if (!LLVMIsABranchInst(branch) || !LLVMIsConditional(branch))
            continue;
        LLVMBasicBlockRef ways[] = {LLVMGetSuccessor(branch, 0), LLVMGetSuccessor(branch, 1)};
        bool skips = !has_one_way_in(ways[0]);
        if (skips != has_one_way_in(ways[1]) || LLVMIsAFCmpInst(LLVMGetCondition(branch)))
            continue;
        ir_before(builder, branch);
        LLVMSetCondition(branch, restate(builder, LLVMGetCondition(branch), !skips, 0));
        LLVMSetSuccessor(branch, 0, ways[skips]);
        LLVMSetSuccessor(branch, 1, ways[!skips]);
    }
    unit_optimise(&c->unit, "function(dce)");
}
