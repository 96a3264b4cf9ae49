/* Writes .ftz on just the instructions that floats.h says, in two passes.
 *
 * LLVM decides that for a whole function, and inlines only among functions that agree. So if any function
 * flushes, "flushing" says that all of them do, and writes out an operation that must not as inline PTX:
 *
 *     fadd float %x, %x     =>     asm "add.rn.f32 $0, $1, $2;"     without -ftz
 *
 * LLVM takes a change of sign for an operation on bits, which never flushes. "flush-signs" writes out those
 * whose result is seen by more than arithmetic:
 *
 *     fneg float %x         =>     asm "neg.ftz.f32 $0, $1;"        with -ftz, if the result is stored */
#include "compiler/core/floats.h"
#include "compiler/nvptx/passes.h"

enum { MAX_OPERANDS = 3 };

/* Without a rounding, the assembler may fuse a product with a sum. */
static char *spell(LLVMValueRef instruction)
{
    static const char *const comparisons[] = {"eq",  "gt",  "ge",  "lt",  "le",  "ne",  "num",
                                              "nan", "equ", "gtu", "geu", "ltu", "leu", "neu"};
    const char *name = float_operation_of(instruction)->ptx;
    LLVMOpcode opcode = ir_opcode(instruction);
    LLVMFastMathFlags flags =
        LLVMCanValueUseFastMathFlags(instruction) ? LLVMGetFastMathFlags(instruction) : 0;
    if (opcode == LLVMFCmp)
        return g_strdup_printf("setp.%s.f32", comparisons[LLVMGetFCmpPredicate(instruction) - LLVMRealOEQ]);
    if (flags & LLVMFastMathAllowContract && (opcode == LLVMFAdd || opcode == LLVMFSub || opcode == LLVMFMul))
        return g_strdup_printf("%.3s.f32", name);
    return g_strdup(name);
}

static char constraint_for(LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) == LLVMIntegerTypeKind)
        return type == ir_int(1) ? 'b' : 'h';
    return LLVMGetTypeKind(type) == LLVMFloatTypeKind ? 'f' : 'd';
}

static LLVMValueRef call_instruction(LLVMBuilderRef builder, const char *name, LLVMTypeRef result,
                                     LLVMValueRef *operands, unsigned count)
{
    g_autoptr(GString) text = g_string_new(name), constraints = g_string_new("=");
    LLVMTypeRef types[MAX_OPERANDS];
    g_string_append(text, " $0");
    g_string_append_c(constraints, constraint_for(result));
    for (unsigned i = 0; i < count; i++) {
        types[i] = LLVMTypeOf(operands[i]);
        g_string_append_printf(text, ", $%u", i + 1);
        g_string_append_printf(constraints, ",%c", constraint_for(types[i]));
    }
    g_string_append_c(text, ';');
    LLVMTypeRef signature = LLVMFunctionType(result, types, count, false);
    LLVMValueRef assembly = LLVMGetInlineAsm(signature, text->str, text->len, constraints->str,
                                             constraints->len, false, false, LLVMInlineAsmDialectATT, false);
    LLVMValueRef call = LLVMBuildCall2(builder, signature, assembly, operands, count, "");
    ir_add_attribute(call, LLVMAttributeFunctionIndex, "memory", 0);
    ir_add_attribute(call, LLVMAttributeFunctionIndex, "nounwind", 0);
    ir_add_attribute(call, LLVMAttributeFunctionIndex, "willreturn", 0);
    return call;
}

static void write_out(LLVMValueRef instruction, const char *name)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    ir_before(builder, instruction);
    LLVMTypeRef type = LLVMTypeOf(instruction);
    bool is_vector = ir_is(instruction, LLVMVectorTypeKind);
    unsigned count = float_operand_count(instruction);
    LLVMValueRef result = LLVMGetPoison(type), operands[MAX_OPERANDS];
    for (unsigned lane = 0; lane < (is_vector ? LLVMGetVectorSize(type) : 1); lane++) {
        for (unsigned i = 0; i < count; i++) {
            LLVMValueRef operand = LLVMGetOperand(instruction, i);
            if (ir_element_is(operand, LLVMHalfTypeKind))
                operand = LLVMBuildBitCast(builder, operand, ir_like(LLVMTypeOf(operand), ir_int(16)), "");
            operands[i] = is_vector ? LLVMBuildExtractElement(builder, operand, ir_int32(lane), "") : operand;
        }
        LLVMValueRef part = call_instruction(builder, name, ir_element_type(type), operands, count);
        result = is_vector ? LLVMBuildInsertElement(builder, result, part, ir_int32(lane), "") : part;
    }
    ir_replace(instruction, result);
}

static bool changes_sign(LLVMValueRef instruction)
{
    const struct float_operation *operation = float_operation_of(instruction);
    return operation && operation->kind == FLOAT_SIGN && ir_element_is(instruction, LLVMFloatTypeKind);
}

/* LLVM would make an operation on widened halves into one on halves, and give that .ftz as well. And it turns
 * changes of sign into operations on bits and back, so those that must flush are marked. */
static void prepare(LLVMBuilderRef builder, LLVMValueRef instruction, bool flushes)
{
    const struct float_operation *operation = float_operation_of(instruction);
    if (ir_opcode(instruction) == LLVMFPExt && ir_element_is(instruction, LLVMFloatTypeKind) &&
        ir_element_is(LLVMGetOperand(instruction, 0), LLVMHalfTypeKind)) {
        write_out(instruction, "cvt.f32.f16");
    } else if (flushes && changes_sign(instruction)) {
        ir_before(builder, instruction);
        LLVMSetOperand(instruction, 0, build_flush(builder, LLVMGetOperand(instruction, 0)));
    } else if (!flushes && operation && operation->ptx &&
               (ir_element_is(instruction, LLVMFloatTypeKind) ||
                ir_element_is(LLVMGetOperand(instruction, 0), LLVMFloatTypeKind))) {
        g_autofree char *name = spell(instruction);
        write_out(instruction, name);
    }
}

/* Needs: the library linked, and nothing inlined yet. */
void nvptx_prepare_flushing(struct ptx_target *t)
{
    EACH_FUNCTION (function, t->unit.module)
        t->flushes |= !LLVMIsDeclaration(function) && function_has_float_flag(function, FLUSHING_ATTRIBUTE);
    g_auto(LLVMBuilderRef) builder = ir_builder();
    EACH_FUNCTION (function, t->unit.module) {
        if (LLVMIsDeclaration(function))
            continue;
        bool flushes = function_has_float_flag(function, FLUSHING_ATTRIBUTE);
        EACH_INSTRUCTION_OF (instruction, function)
            if (t->flushes)
                prepare(builder, instruction, flushes);
        LLVMAddTargetDependentFunctionAttr(function, "denormal-fp-math", "ieee,ieee");
        LLVMAddTargetDependentFunctionAttr(function, FLUSHING_ATTRIBUTE,
                                           t->flushes ? "preserve-sign,preserve-sign" : "ieee,ieee");
    }
}

static bool feeds_only_arithmetic(LLVMValueRef value)
{
    EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (changes_sign(user) ? !feeds_only_arithmetic(user) : !float_operation_of(user))
            return false;
    }
    return true;
}

static void write_out_sign(LLVMValueRef instruction)
{
    LLVMValueRef operand = LLVMGetOperand(instruction, 0);
    bool flushes = is_flush(operand);
    if (flushes)
        LLVMSetOperand(instruction, 0, LLVMGetOperand(operand, 0));
    g_autofree char *name =
        g_strdup_printf("%.3s%s.f32", float_operation_of(instruction)->ptx, flushes ? ".ftz" : "");
    write_out(instruction, name);
}

/* Needs: optimised code. It shows whether a change of sign flushes only if no arithmetic takes its result. */
void nvptx_flush_signs(struct ptx_target *t)
{
    if (!t->flushes)
        return;
    EACH_FUNCTION (function, t->unit.module) {
        EACH_INSTRUCTION_OF (instruction, function)
            if (changes_sign(instruction) && !feeds_only_arithmetic(instruction))
                write_out_sign(instruction);
        EACH_INSTRUCTION_OF (flush, function)
            if (is_flush(flush) && feeds_only_arithmetic(flush))
                ir_replace(flush, LLVMGetOperand(flush, 0));
    }
}
