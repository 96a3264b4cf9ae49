/* Respells the instructions that LLVM writes and NVIDIA's assembler misreads, as seen in release 13.0. They
 * arise during instruction selection, so only the text can be mended. */
#include "compiler/ptx/translation.h"

#define STORE(bits) "^\\t(st[a-z.]*\\.b" bits " \\t\\[[^]]*\\]), "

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
