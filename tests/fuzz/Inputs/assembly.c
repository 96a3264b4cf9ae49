/* An input is asm statements between empty lines, with $0 for %0, and each has the operands below. Either one is
 * refused with a reason, or its translation is valid and agrees with the device library. An input that begins
 * with .version is a whole module. */
#include "common/home.h"
#include "compiler/core/primitive.h"
#include "compiler/ptx_reader/reader.h"
#include "fuzzer.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>

#define CONSTRAINTS "=r,=l,=f,=d,=h,r,l,f,d,h,l,n,0"
#define DATA_LAYOUT "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"

static LLVMValueRef build_statement(LLVMModuleRef module, const char *text, size_t size)
{
    LLVMTypeRef single = LLVMFloatTypeInContext(ir_context()), real = LLVMDoubleTypeInContext(ir_context());
    LLVMTypeRef types[] = {ir_int(32), ir_int(64),   single,     real,
                           ir_int(16), ir_pointer(), ir_int(32), ir_int(32)};
    LLVMTypeRef type = LLVMFunctionType(LLVMStructTypeInContext(ir_context(), types, 5, false), types,
                                        G_N_ELEMENTS(types), false);
    LLVMValueRef function = LLVMAddFunction(module, "kernel", type), arguments[G_N_ELEMENTS(types)];
    LLVMGetParams(function, arguments);
    arguments[6] = ir_int32(4);
    LLVMValueRef assembly = LLVMGetInlineAsm(type, text, size, CONSTRAINTS, sizeof CONSTRAINTS - 1, size % 2,
                                             false, LLVMInlineAsmDialectATT, false);
    g_auto(LLVMBuilderRef) builder = ir_builder();
    LLVMPositionBuilderAtEnd(builder, ir_append_block(function, ""));
    LLVMValueRef call = LLVMBuildCall2(builder, type, assembly, arguments, G_N_ELEMENTS(arguments), "");
    LLVMBuildRet(builder, call);
    return call;
}

static LLVMModuleRef device_library(void)
{
    static LLVMModuleRef library;
    if (!library) {
        g_autofree char *path = home_path("device-cpu.bc"), *problem = NULL;
        LLVMMemoryBufferRef bitcode = NULL;
        g_assert(!LLVMCreateMemoryBufferWithContentsOfFile(path, &bitcode, &problem));
        g_assert(!LLVMGetBitcodeModuleInContext2(ir_context(), bitcode, &library));
    }
    return library;
}

/* The verifier lets a call disagree with the function that it calls. */
static bool is_sound_call(LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (g_str_has_prefix(ir_name(callee), "__heddle_") && primitive_of(call) == PRIMITIVE_NONE)
        callee = LLVMGetNamedFunction(device_library(), ir_name(callee));
    return callee && LLVMGetCalledFunctionType(call) == LLVMGlobalGetValueType(callee);
}

static void check(struct ptx_function ptx, const char *text)
{
    g_assert(!ptx.function != !ptx.problem);
    if (!ptx.function)
        return;
    bool is_sound = !LLVMVerifyFunction(ptx.function, LLVMPrintMessageAction);
    EACH_INSTRUCTION_OF (call, ptx.function)
        is_sound &= !LLVMIsACallInst(call) || is_sound_call(call);
    if (!is_sound)
        g_error("%s\nbecame\n%s", text, LLVMPrintValueToString(ptx.function));
}

static void check_module(const char *text, size_t size)
{
    g_autofree char *problem = NULL;
    LLVMModuleRef module = ptx_read_module(text, size, "input", &(unsigned){0}, &problem);
    g_assert(!module != !problem);
    if (module)
        LLVMDisposeModule(module);
    else if (g_str_has_prefix(problem, "input: ")) /* every fault of the text's has a line */
        g_error("%s", problem);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (ptx_is_module((const char *)data, size)) {
        check_module((const char *)data, size);
        return 0;
    }
    g_autofree char *input = g_strndup((const char *)data, size);
    g_auto(GStrv) texts = g_strsplit(input, "\n\n", -1);
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", ir_context());
    LLVMSetDataLayout(module, DATA_LAYOUT);
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    for (char **text = texts; *text; text++)
        g_ptr_array_add(calls, build_statement(module, *text, strlen(*text)));
    struct ptx_reader *reader = ptx_reader_new(module, module);
    for (unsigned i = 0; i < calls->len; i++)
        check(ptx_read_asm(reader, calls->pdata[i]), texts[i]);
    ptx_reader_free(reader);
    LLVMVerifyModule(module, LLVMAbortProcessAction, NULL);
    LLVMDisposeModule(module);
    return 0;
}

static const char *pick(GRand *random, const char *const *words, int count)
{
    return words[g_rand_int_range(random, 0, count)];
}

#define PICK(...) \
    pick(random, (const char *[]){__VA_ARGS__}, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))

static void add_instruction(GString *text, GRand *random)
{
    static const char *const opcodes[] = {
#define PLAIN(name, ...) #name,
#define TYPED(name, ...) #name, #name, #name,
#define INTEGER PLAIN
#define REAL PLAIN
#define PARTIAL PLAIN
#define LIBRARY(name)
#define GPU_ONLY(name)
#include "compiler/ptx_reader/instructions.def"
    };
    const char *opcode = pick(random, opcodes, G_N_ELEMENTS(opcodes));
    g_string_append(text, opcode);
    while (g_rand_boolean(random))
        g_string_append(text, PICK(".rn", ".rz", ".rni", ".rna", ".sat", ".relu", ".ftz", ".lo", ".hi",
                                   ".wide", ".cc", ".lt", ".eq", ".add", ".cas", ".max", ".v2", ".volatile",
                                   ".relaxed", ".shared", ".to", ".normal", ".approx"));
    bool has_two = g_strv_contains((const char *[]){"cvt", "set", "slct", NULL}, opcode);
    for (int types = 1 + has_two; types > 0; types--)
        g_string_append(text, PICK(".pred", ".b8", ".s8", ".u16", ".s32", ".b32", ".u64", ".b128", ".f16",
                                   ".f16x2", ".bf16", ".bf16x2", ".tf32", ".f32", ".f64"));
    for (int count = g_rand_int_range(random, 2, 5), i = 0; i < count; i++)
        g_string_append_printf(
            text, "%s %s", i ? "," : "",
            i == 0 || g_rand_boolean(random)
                ? PICK("$0", "$1", "$2", "$3", "$4", "$0", "[$10]", "{$0, $4}")
                : PICK("$5", "$6", "$7", "$10", "[$10+4]", "[$6]", "3", "1.5", "0f3f800000", "!$9"));
    g_string_append(text, ";\n\n");
}

/* Changing bytes seldom gives an instruction that is only slightly wrong, so half of the inputs are made afresh. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t limit, unsigned seed)
{
    if (seed % 2)
        return LLVMFuzzerMutate(data, size, limit);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 40; i++)
        add_instruction(text, random);
    memcpy(data, text->str, MIN(text->len, limit));
    return MIN(text->len, limit);
}
