/* Integer arithmetic and logic. Later passes give a division by zero, and a shift that is too long, the
 * results that they have on a GPU. */
#include "compiler/ptx_reader/emitter.h"

static bool is_signed(const struct emitter *e)
{
    return e->type.kind == TYPE_SIGNED;
}

static LLVMValueRef intrinsic(struct emitter *e, const char *name, LLVMValueRef a, LLVMValueRef b)
{
    return ir_intrinsic(e->builder, name, TYPES(LLVMTypeOf(a)), (LLVMValueRef[]){a, b}, b ? 2 : 1);
}

/* A subtraction keeps its borrow as the GPU does: as the carry of a + ~b + 1, which is its opposite. */
static LLVMValueRef add(struct emitter *e, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b,
                        bool takes_carry)
{
    LLVMBuilderRef builder = e->builder;
    bool subtracts = opcode == LLVMSub, gives_carry = take(e, "cc");
    if (take(e, "sat"))
        return intrinsic(e, subtracts ? "llvm.ssub.sat" : "llvm.sadd.sat", a, b);
    if (!takes_carry && !gives_carry)
        return LLVMBuildBinOp(builder, opcode, a, b, "");
    LLVMValueRef carry = takes_carry ? get_persistent(e, CARRY_REGISTER, ir_int(1)) : ir_bool(subtracts);
    LLVMValueRef partial = LLVMBuildAdd(builder, a, subtracts ? LLVMBuildNot(builder, b, "") : b, "");
    LLVMValueRef sum = LLVMBuildAdd(builder, partial, resize(e, carry, LLVMTypeOf(a), false), "");
    if (gives_carry)
        set_persistent(e, CARRY_REGISTER,
                       LLVMBuildOr(builder, LLVMBuildICmp(builder, LLVMIntULT, partial, a, ""),
                                   LLVMBuildICmp(builder, LLVMIntULT, sum, partial, ""), "carry"));
    return sum;
}

void emit_sum(struct emitter *e)
{
    set(e, add(e, e->variant, get(e, 1), get(e, 2), false));
}

void emit_sum_with_carry(struct emitter *e)
{
    set(e, add(e, e->variant, get(e, 1), get(e, 2), true));
}

static void finish_product(struct emitter *e, LLVMValueRef product)
{
    product = resize(e, product, type_as_integer(e->type), false);
    set(e, e->variant ? add(e, LLVMAdd, product, get(e, 3), e->variant == 2) : product);
}

void emit_product(struct emitter *e)
{
    enum { LOW, HIGH, WIDE };
    int part = take_one_of(e, "lo hi wide");
    LLVMTypeRef whole = ir_int(e->type.bits * (part > LOW ? 2 : 1));
    LLVMValueRef product = LLVMBuildMul(e->builder, resize(e, get(e, 1), whole, is_signed(e)),
                                        resize(e, get(e, 2), whole, is_signed(e)), "");
    if (part < 0)
        emitter_fail(e, "one of .lo, .hi and .wide is missing");
    if (part == HIGH)
        product = LLVMBuildLShr(e->builder, product, ir_constant(whole, e->type.bits), "");
    e->type.bits *= part == WIDE ? 2 : 1;
    finish_product(e, product);
}

void emit_product_24(struct emitter *e)
{
    LLVMValueRef factors[2];
    for (unsigned i = 0; i < 2; i++)
        factors[i] = resize(e, resize(e, get(e, i + 1), ir_int(24), false), ir_int(64), is_signed(e));
    LLVMValueRef product = LLVMBuildMul(e->builder, factors[0], factors[1], "");
    finish_product(e, LLVMBuildLShr(e->builder, product, ir_int64(take_one_of(e, "lo hi") ? 16 : 0), ""));
}

void emit_quotient(struct emitter *e)
{
    LLVMOpcode opcode = !is_signed(e) ? (LLVMOpcode)e->variant : e->variant == LLVMUDiv ? LLVMSDiv : LLVMSRem;
    set(e, LLVMBuildBinOp(e->builder, opcode, get(e, 1), get(e, 2), ""));
}

void emit_logic(struct emitter *e)
{
    set(e, LLVMBuildBinOp(e->builder, e->variant, get(e, 1), get(e, 2), ""));
}

void emit_unary(struct emitter *e)
{
    LLVMValueRef a = get(e, 1);
    set(e, e->variant == '|'   ? intrinsic(e, "llvm.abs", a, ir_bool(false))
           : e->variant == '-' ? LLVMBuildNeg(e->builder, a, "")
           : e->variant == '~' ? LLVMBuildNot(e->builder, a, "")
                               : resize(e, LLVMBuildIsNull(e->builder, a, ""), LLVMTypeOf(a), false));
}

void emit_minmax(struct emitter *e)
{
    static const char *const names[][2] = {{"llvm.umin", "llvm.smin"}, {"llvm.umax", "llvm.smax"}};
    LLVMValueRef result = intrinsic(e, names[e->variant == '>'][is_signed(e)], get(e, 1), get(e, 2));
    set(e, take(e, "relu") ? intrinsic(e, "llvm.smax", result, LLVMConstNull(LLVMTypeOf(result))) : result);
}

void emit_shift(struct emitter *e)
{
    LLVMValueRef value = get(e, 1), amount = get_as(e, 2, WORD), most = ir_int32(e->type.bits - 1);
    if (LLVMIsAConstantInt(amount) && LLVMConstIntGetZExtValue(amount) < e->type.bits) {
        set(e, LLVMBuildBinOp(e->builder, e->variant == LLVMLShr && is_signed(e) ? LLVMAShr : e->variant,
                              value, resize(e, amount, LLVMTypeOf(value), false), ""));
        return;
    }
    LLVMValueRef bounded = resize(e, intrinsic(e, "llvm.umin", amount, most), LLVMTypeOf(value), false);
    if (e->variant == LLVMLShr && is_signed(e))
        set(e, LLVMBuildAShr(e->builder, value, bounded, ""));
    else
        set(e, LLVMBuildSelect(e->builder, LLVMBuildICmp(e->builder, LLVMIntULE, amount, most, ""),
                               LLVMBuildBinOp(e->builder, e->variant, value, bounded, ""),
                               LLVMConstNull(LLVMTypeOf(value)), ""));
}

static LLVMValueRef leading_zeros(struct emitter *e, LLVMValueRef value)
{
    return resize(e, intrinsic(e, "llvm.ctlz", value, ir_bool(false)), ir_int(32), false);
}

void emit_count(struct emitter *e)
{
    set_as(e, 0, WORD,
           e->variant ? intrinsic(e, "llvm.ctpop", get(e, 1), NULL) : leading_zeros(e, get(e, 1)));
}

/* The highest bit that is not the sign. */
void emit_find(struct emitter *e)
{
    LLVMValueRef value = get(e, 1), top = ir_constant(LLVMTypeOf(value), e->type.bits - 1);
    if (is_signed(e))
        value = LLVMBuildXor(e->builder, value, LLVMBuildAShr(e->builder, value, top, ""), "");
    LLVMValueRef place = leading_zeros(e, value);
    if (!take(e, "shiftamt"))
        place = LLVMBuildSub(e->builder, ir_int32(e->type.bits - 1), place, "");
    set_as(e, 0, WORD,
           LLVMBuildSelect(e->builder, LLVMBuildIsNull(e->builder, value, ""), ir_int32(-1), place, ""));
}

/* The sum of the table's rows, which LLVM minimises. */
void emit_look_up_table(struct emitter *e)
{
    LLVMValueRef inputs[] = {get(e, 3), get(e, 2), get(e, 1)}, table = get(e, 4);
    LLVMTypeRef type = LLVMTypeOf(table);
    LLVMValueRef result = LLVMConstNull(type);
    for (unsigned row = 0; row < 8; row++) {
        LLVMValueRef bit = LLVMBuildAnd(e->builder, table, ir_constant(type, 1 << row), "");
        LLVMValueRef term = resize(e, LLVMBuildIsNotNull(e->builder, bit, ""), type, true);
        for (unsigned i = 0; i < 3; i++)
            term = LLVMBuildAnd(e->builder, term,
                                row >> i & 1 ? inputs[i] : LLVMBuildNot(e->builder, inputs[i], ""), "");
        result = LLVMBuildOr(e->builder, result, term, "");
    }
    set(e, result);
}
