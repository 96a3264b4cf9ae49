/* Steers round faults in LLVM's NVPTX back end and in NVIDIA's assembler. */
#include "compiler/ptx/translation.h"

/* LLVM 22 turns a shift that cannot overflow, and whose result is widened, into a signed mul.wide by a power
 * of two. For a shift into the sign that factor is negative (llvm-project pull request 200924). */
void ptx_mend_shifts(struct translation *t)
{
    EACH_FUNCTION (function, t->module)
        EACH_INSTRUCTION_OF (shift, function) {
            LLVMTypeRef type = LLVMTypeOf(shift);
            if (ir_opcode(shift) == LLVMShl &&
                LLVMGetOperand(shift, 1) == ir_constant(type, LLVMGetIntTypeWidth(ir_element_type(type)) - 1))
                LLVMSetNSW(shift, false);
        }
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

char *ptx_avoid_errata(char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(errata); i++) {
        g_autoptr(GRegex) regex = g_regex_new(errata[i].pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
        g_autofree char *before = text;
        text = g_regex_replace(regex, before, -1, 0, errata[i].replacement, 0, NULL);
    }
    return text;
}
