/* Steers round faults in LLVM's NVPTX back end, in two passes, and in NVIDIA's assembler, by editing the
 * text. docs/llvm-errata.md lists LLVM's. Each rewrite keeps the meaning, and has its reason below.
 *
 *     "shift-erratum"     shl nsw i32 %a, 31         =>     shl i32 %a, 31
 *     "wrap-erratum"      sext (add i32 %a, %b)      =>     sext (freeze (add i32 %a, %b))
 *
 * Needs: no optimisation after them, which would undo both. */
#include "compiler/nvptx/passes.h"

/* LLVM 22 turns a shift that cannot overflow, and whose result is widened, into a signed mul.wide by a power
 * of two. For a shift into the sign that factor is negative (llvm-project pull request 200924). */
void nvptx_drop_shift_nsw(struct ptx_target *t)
{
    EACH_FUNCTION (function, t->unit.module)
        EACH_INSTRUCTION_OF (shift, function) {
            LLVMTypeRef type = LLVMTypeOf(shift);
            if (ir_opcode(shift) == LLVMShl &&
                LLVMGetOperand(shift, 1) == ir_constant(type, LLVMGetIntTypeWidth(ir_element_type(type)) - 1))
                LLVMSetNSW(shift, false);
        }
}

static bool may_wrap(LLVMValueRef value)
{
    bool is_arithmetic = LLVMIsABinaryOperator(value) || LLVMIsATruncInst(value);
    return is_arithmetic && !ir_never_wraps(value) &&
           !(ir_opcode(value) == LLVMOr && LLVMGetIsDisjoint(value));
}

static void freeze_wrapping_terms(LLVMBuilderRef builder, LLVMValueRef index, GHashTable *seen)
{
    if (!g_hash_table_add(seen, index))
        return;
    if (may_wrap(index)) {
        ir_after(builder, index);
        LLVMValueRef frozen = LLVMBuildFreeze(builder, index, "");
        LLVMReplaceAllUsesWith(index, frozen);
        LLVMSetOperand(frozen, 0, index);
    } else if (LLVMIsABinaryOperator(index) || LLVMIsAPHINode(index)) {
        EACH_OPERAND (i, index)
            freeze_wrapping_terms(builder, LLVMGetOperand(index, i), seen);
    }
}

/* Straight-line strength reduction takes p[sext(a + b)] for p[sext(a) + sext(b)], even if the sum wraps
 * (llvm-project pull request 204278). It cannot see through a freeze, which costs no instruction. */
void nvptx_freeze_wrapping_indices(struct ptx_target *t)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    EACH_FUNCTION (function, t->unit.module)
        EACH_INSTRUCTION_OF (extension, function)
            if (LLVMIsASExtInst(extension))
                freeze_wrapping_terms(builder, LLVMGetOperand(extension, 0), seen);
}

#define STORE(bits) "^\\t(st[a-z.]*\\.b" bits " \\t\\[[^]]*\\]), "

/* The instructions that LLVM writes and the assembler misreads, as seen in release 13.0. They arise during
 * instruction selection, so only the text can be mended. */
static const struct {
    const char *pattern, *replacement;
} errata[] = {
    /* A store of the low bits of a register that last held a float converts the number instead. */
    {STORE("8") "(%rs\\d+);", "\t{ .reg .u32 low; cvt.u32.u16 low, \\2; \\1, low; }"},
    {STORE("(?:8|16)") "(%r\\d+);", "\t{ .reg .u16 low; cvt.u16.u32 low, \\2; \\1, low; }"},
    {STORE("(?:8|16|32)") "(%rd\\d+);", "\t{ .reg .u32 low; cvt.u32.u64 low, \\2; \\1, low; }"},
    /* Of -32768, these two give 32768, which a later comparison takes for positive. */
    {"^\\t(neg|abs)\\.s16 \\t(%rs\\d+), (%rs\\d+);",
     "\t{ .reg .s32 wide; cvt.s32.s16 wide, \\3; \\1.s32 wide, wide; cvt.u16.u32 \\2, wide; }"},
};

char *nvptx_avoid_errata(char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(errata); i++) {
        g_autoptr(GRegex) regex = g_regex_new(errata[i].pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
        g_autofree char *before = text;
        text = g_regex_replace(regex, before, -1, 0, errata[i].replacement, 0, NULL);
    }
    return text;
}
