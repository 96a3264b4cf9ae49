/* The pass "operations" lowers the operations that depend on the card or on the flags, and those whose result
 * C leaves open and a GPU does not. The device library has all the other primitives.
 *
 *     fptosi float %x to i32           =>     llvm.nvvm.f2i.rz
 *     fdiv float %a, %b                =>     llvm.nvvm.div.approx.f        with approximate division
 *     __heddle_reduce_add(mask, x)     =>     llvm.nvvm.redux.sync.add      from sm_80 on
 *
 * Needs: nothing inlined yet, as the flags are attributes of each function; the library not yet linked. */
#include "compiler/core/floats.h"
#include "compiler/core/primitive.h"
#include "compiler/nvptx/passes.h"

enum { AMPERE = 80 };

/* Turing has none of these, and uses the library's shuffles. */
static const char *const reductions[PRIMITIVE_COUNT] = {
    [PRIMITIVE_reduce_add] = "add",   [PRIMITIVE_reduce_min] = "min",   [PRIMITIVE_reduce_max] = "max",
    [PRIMITIVE_reduce_umin] = "umin", [PRIMITIVE_reduce_umax] = "umax", [PRIMITIVE_reduce_and] = "and",
    [PRIMITIVE_reduce_or] = "or",     [PRIMITIVE_reduce_xor] = "xor",
};

static LLVMValueRef lower_primitive(const struct ptx_target *t, LLVMBuilderRef builder, LLVMValueRef call)
{
    enum primitive primitive = primitive_of(call);
    if (primitive == PRIMITIVE_barrier_count)
        return ir_intrinsic(builder, "llvm.nvvm.barrier.cta.red.popc.aligned.all", NULL, 0,
                            VALUES(ir_int32(0), LLVMBuildIsNotNull(builder, LLVMGetOperand(call, 0), "")));
    if (!reductions[primitive] || t->architecture < AMPERE)
        return NULL;
    g_autofree char *name = g_strconcat("llvm.nvvm.redux.sync.", reductions[primitive], NULL);
    return ir_intrinsic(builder, name, NULL, 0, VALUES(LLVMGetOperand(call, 1), LLVMGetOperand(call, 0)));
}

/* The GPU's conversions saturate, where LLVM would fold a constant that is out of range to poison. */
static LLVMValueRef lower_conversion(LLVMBuilderRef builder, LLVMValueRef conversion)
{
    if (!ir_is(conversion, LLVMIntegerTypeKind) || LLVMGetIntTypeWidth(LLVMTypeOf(conversion)) > 64)
        return NULL;
    LLVMValueRef real = LLVMGetOperand(conversion, 0);
    bool from_double = ir_is(real, LLVMDoubleTypeKind);
    if (!from_double)
        real = LLVMBuildFPExt(builder, real, LLVMFloatTypeInContext(ir_context()), "");
    g_autofree char *name = g_strdup_printf("llvm.nvvm.%c2%s%s.rz", from_double ? 'd' : 'f',
                                            ir_opcode(conversion) == LLVMFPToUI ? "u" : "",
                                            LLVMGetIntTypeWidth(LLVMTypeOf(conversion)) > 32 ? "ll" : "i");
    return LLVMBuildTrunc(builder, ir_intrinsic(builder, name, NULL, 0, VALUES(real)), LLVMTypeOf(conversion),
                          "");
}

/* LLVM writes div.approx and sqrt.approx where it may approximate, and knows when rcp and rsqrt will do. In a
 * function that does not flush, the instruction is named here, as the module may flush: see flushing.c. */
static LLVMValueRef approximate(LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef instruction)
{
    bool divides = ir_opcode(instruction) == LLVMFDiv;
    if (!ir_is(instruction, LLVMFloatTypeKind) || !(divides || ir_calls(instruction, "llvm.sqrt")))
        return NULL;
    bool flushes = function_has_float_flag(function, FLUSHING_ATTRIBUTE);
    LLVMValueRef operands[] = {LLVMGetOperand(instruction, 0), LLVMGetOperand(instruction, 1)};
    if (divides && function_has_float_flag(function, FULL_RANGE_DIVISION))
        return ir_intrinsic(builder, flushes ? "llvm.nvvm.div.full.ftz" : "llvm.nvvm.div.full", NULL, 0,
                            operands, 2);
    if (!function_has_float_flag(function, divides ? APPROXIMATE_DIVISION : APPROXIMATE_ROOT))
        return NULL;
    if (!flushes)
        return ir_intrinsic(builder, divides ? "llvm.nvvm.div.approx.f" : "llvm.nvvm.sqrt.approx.f", NULL, 0,
                            operands, 1 + divides);
    LLVMSetFastMathFlags(instruction, LLVMGetFastMathFlags(instruction) | LLVMFastMathApproxFunc);
    return NULL;
}

static LLVMValueRef lower(const struct ptx_target *t, LLVMBuilderRef builder, LLVMValueRef instruction)
{
    switch (ir_opcode(instruction)) {
    case LLVMFPToSI:
    case LLVMFPToUI: return lower_conversion(builder, instruction);
    case LLVMCall: return lower_primitive(t, builder, instruction);
    default: return NULL;
    }
}

void nvptx_lower_operations(struct ptx_target *t)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, t->unit.module)
        EACH_INSTRUCTION_OF (instruction, function) {
            if (function_has_float_flag(function, FLUSHING_ATTRIBUTE))
                call_flushing_variant(instruction);
            ir_before(builder, instruction);
            LLVMValueRef lowered = approximate(builder, function, instruction);
            lowered = lowered ? lowered : lower(t, builder, instruction);
            if (lowered)
                ir_replace(instruction, lowered);
        }
}
