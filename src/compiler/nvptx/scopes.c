/* The pass "scopes" gives atomics and fences their scopes. Clang drops those for this target, so the headers
 * also put each such function in a section that names its scope.
 *
 *     in "heddle.scope.block":    fence seq_cst               =>     fence syncscope("block") seq_cst
 *     in "heddle.scope.system":   atomicrmw add ptr %p, ...   =>     asm "atom.sys.add.u32 $0, [$1], $2;"
 *
 * Needs: nothing inlined yet. */
#include "compiler/nvptx/passes.h"

#include <string.h>

#define PREFIX "heddle.scope."

/* PTX's name for each operation, and the letter of its type. */
static const char *const operations[] = {
    [LLVMAtomicRMWBinOpXchg] = "exch.b",    [LLVMAtomicRMWBinOpAdd] = "add.u",
    [LLVMAtomicRMWBinOpSub] = "add.u",      [LLVMAtomicRMWBinOpAnd] = "and.b",
    [LLVMAtomicRMWBinOpOr] = "or.b",        [LLVMAtomicRMWBinOpXor] = "xor.b",
    [LLVMAtomicRMWBinOpMax] = "max.s",      [LLVMAtomicRMWBinOpMin] = "min.s",
    [LLVMAtomicRMWBinOpUMax] = "max.u",     [LLVMAtomicRMWBinOpUMin] = "min.u",
    [LLVMAtomicRMWBinOpFAdd] = "add.f",     [LLVMAtomicRMWBinOpUIncWrap] = "inc.u",
    [LLVMAtomicRMWBinOpUDecWrap] = "dec.u",
};

/* LLVM writes every update with the device's scope, whatever it is told. */
static void widen_to_system(LLVMBuilderRef builder, LLVMValueRef update)
{
    LLVMTypeRef type = LLVMTypeOf(update);
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(update);
    unsigned bits = ir_is(update, LLVMIntegerTypeKind) ? LLVMGetIntTypeWidth(type)
                    : ir_is(update, LLVMFloatTypeKind) ? 32
                                                       : 64;
    char kind = (ir_is(update, LLVMIntegerTypeKind) ? "rl" : "fd")[bits == 64];
    g_autofree char *text = g_strdup_printf("atom.sys.%s%u $0, [$1], $2;", operations[operation], bits);
    g_autofree char *constraints = g_strdup_printf("=%c,l,%c,~{memory}", kind, kind);
    LLVMTypeRef signature = LLVMFunctionType(type, TYPES(ir_pointer(), type), false);
    LLVMValueRef assembly = LLVMGetInlineAsm(signature, text, strlen(text), constraints, strlen(constraints),
                                             true, false, LLVMInlineAsmDialectATT, false);
    ir_before(builder, update);
    LLVMValueRef operand = LLVMGetOperand(update, 1);
    if (operation == LLVMAtomicRMWBinOpSub)
        operand = LLVMBuildNeg(builder, operand, "");
    ir_replace(update, LLVMBuildCall2(builder, signature, assembly, VALUES(ir_address(update), operand), ""));
}

static void apply_scope(LLVMValueRef function, const char *scope)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    bool is_system = strcmp(scope, "system") == 0;
    EACH_INSTRUCTION_OF (instruction, function)
        if (is_system && LLVMIsAAtomicRMWInst(instruction))
            widen_to_system(builder, instruction);
        else if (!is_system && (LLVMIsAFenceInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction)))
            LLVMSetAtomicSyncScopeID(instruction, LLVMGetSyncScopeID(ir_context(), scope, strlen(scope)));
}

void nvptx_apply_scopes(struct ptx_target *t)
{
    EACH_FUNCTION (function, t->unit.module) {
        const char *section = LLVMGetSection(function);
        if (section && g_str_has_prefix(section, PREFIX))
            apply_scope(function, section + strlen(PREFIX));
    }
}
