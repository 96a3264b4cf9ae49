/* Makes a function of each asm statement. Its operands become registers named #0, #1 and so on, but one that
 * must be constant is written into the text, as it may be part of a modifier. */
#include "compiler/ptx_reader/reader.h"
#include "common/home.h"
#include "compiler/ptx_reader/statements.h"

#include <llvm-c/BitReader.h>
#include <string.h>

struct ptx_reader {
    LLVMModuleRef target, library;
    GHashTable *library_functions; /* by name and number of parameters */
    GHashTable *persistent_registers;
    GHashTable *already_read; /* struct ptx_function, by statement and text */
};

static bool is_type(const char *modifier)
{
    return type_named(modifier).kind || g_strv_contains((const char *[]){"s4", "u4", "b1", NULL}, modifier);
}

static int compare_modifiers(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    const char *first = *(char *const *)a, *second = *(char *const *)b;
    return strcmp(is_type(first) ? "" : first, is_type(second) ? "" : second);
}

/* Modifiers may come in any order, but types in only one. A symbol's number is left out. */
static char *library_key(const char *name, unsigned parameters)
{
    g_autofree char *bare = g_strndup(name, strcspn(name, "/"));
    g_auto(GStrv) words = g_strsplit(bare, ".", -1);
    if (words[0])
        g_qsort_with_data(words + 1, (int)g_strv_length(words + 1), sizeof *words, compare_modifiers, NULL);
    g_autofree char *sorted = g_strjoinv(".", words);
    return g_strdup_printf("%s/%u", sorted, parameters);
}

static void open_library(struct ptx_reader *r)
{
    g_autofree char *path = home_path(PTX_LIBRARY), *problem = NULL;
    LLVMMemoryBufferRef bitcode = NULL;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &bitcode, &problem) ||
        LLVMGetBitcodeModuleInContext2(ir_context(), bitcode, &r->library))
        return;
    EACH_FUNCTION (function, r->library) {
        const char *name = ir_name(function) + strlen(PTX_LIBRARY_PREFIX);
        if (g_str_has_prefix(ir_name(function), PTX_LIBRARY_PREFIX))
            g_hash_table_insert(r->library_functions, library_key(name, LLVMCountParams(function)), function);
    }
}

LLVMValueRef reader_library_function(struct ptx_reader *r, const char *name, unsigned parameters)
{
    g_autofree char *key = library_key(name, parameters);
    LLVMValueRef function = g_hash_table_lookup(r->library_functions, key);
    if (!function)
        return NULL;
    LLVMValueRef declared = LLVMGetNamedFunction(r->target, ir_name(function));
    return declared ? declared
                    : LLVMAddFunction(r->target, ir_name(function), LLVMGlobalGetValueType(function));
}

unsigned reader_persistent_register(const struct ptx_reader *r, const char *name)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(r->persistent_registers, name));
}

/* Outputs come first, then inputs; clobbers are left out. */
static GStrv constraints_of(LLVMValueRef call)
{
    size_t length = 0;
    const char *all = LLVMGetInlineAsmConstraintString(assembly_of(call), &length);
    g_autofree char *operands = g_strndup(all, length);
    operands[strcspn(operands, "~")] = '\0';
    if (g_str_has_suffix(operands, ","))
        operands[strlen(operands) - 1] = '\0';
    return g_strsplit(operands, ",", -1);
}

static unsigned count_outputs(GStrv constraints)
{
    unsigned count = 0;
    while (constraints[count] && constraints[count][0] == '=')
        count++;
    return count;
}

static gboolean spell_operand(const GMatchInfo *match, GString *text, void *call)
{
    g_autofree char *digits = g_match_info_fetch(match, 1), *whole = g_match_info_fetch(match, 0);
    g_auto(GStrv) constraints = constraints_of(call);
    uint64_t number = digits ? g_ascii_strtoull(digits, NULL, 10) : 0;
    bool is_immediate = number < g_strv_length(constraints) && strpbrk(constraints[number], "ni") &&
                        number - count_outputs(constraints) < LLVMGetNumArgOperands(call);
    LLVMValueRef constant =
        is_immediate ? LLVMIsAConstantInt(LLVMGetOperand(call, number - count_outputs(constraints))) : NULL;
    if (!digits || !*digits) /* a dollar, or a number that is unique to the statement */
        g_string_append(text, whole[1] == '$' ? "$" : "0");
    else if (constant)
        g_string_append_printf(text, "%lld",
                               LLVMTypeOf(constant) == ir_int(1)
                                   ? (long long)LLVMConstIntGetZExtValue(constant)
                                   : LLVMConstIntGetSExtValue(constant));
    else
        g_string_append_printf(text, "#%s", digits);
    return false;
}

static char *text_of(LLVMValueRef call)
{
    static GRegex *references;
    if (!references)
        references = g_regex_new("\\$(?|(\\d+)|\\{(\\d*)[^}]*\\}|\\$)", G_REGEX_RAW, 0, NULL);
    size_t length = 0;
    const char *written = LLVMGetInlineAsmAsmString(assembly_of(call), &length);
    return g_regex_replace_eval(references, length ? written : "", (gssize)length, 0, 0, spell_operand, call,
                                NULL);
}

/* The caller frees its text. */
static struct lexer lex(const char *written)
{
    struct text *text = text_new(written, strlen(written));
    return (struct lexer){.text = text, .at = text->code};
}

static void find_persistent_registers(struct ptx_reader *r, LLVMValueRef call)
{
    g_autofree char *text = text_of(call);
    if (!strstr(text, ".reg"))
        return;
    struct lexer l = lex(text);
    struct syntax syntax = syntax_parse_asm(&l);
    for (unsigned i = 0; i < syntax.statements->len; i++) {
        const struct statement *statement = &g_array_index(syntax.statements, struct statement, i);
        if (g_strcmp0(statement->opcode, ".reg") != 0)
            continue;
        g_autoptr(GPtrArray) names = statement_registers(
            &(struct lexer){.text = l.text, .at = statement->operands}, MAX_ASM_REGISTERS);
        for (unsigned j = 0; j < names->len && !statement_is_local(&syntax, statement); j++)
            if (!reader_persistent_register(r, names->pdata[j]))
                g_hash_table_insert(
                    r->persistent_registers, g_strdup(names->pdata[j]),
                    GUINT_TO_POINTER(CARRY_REGISTER + 1 + g_hash_table_size(r->persistent_registers)));
    }
    syntax_clear(&syntax);
    text_free(l.text);
}

static void free_ptx_function(void *entry)
{
    g_free((char *)((struct ptx_function *)entry)->problem);
    g_free(entry);
}

static struct ptx_reader *reader_new(LLVMModuleRef target)
{
    struct ptx_reader *r = g_new0(struct ptx_reader, 1);
    r->target = target;
    r->library_functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    r->persistent_registers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    r->already_read = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_ptx_function);
    return r;
}

struct ptx_reader *reader_for_module(LLVMModuleRef target)
{
    struct ptx_reader *r = reader_new(target);
    open_library(r);
    if (!r->library)
        g_clear_pointer(&r, ptx_reader_free);
    return r;
}

struct ptx_reader *ptx_reader_new(LLVMModuleRef source, LLVMModuleRef target)
{
    struct ptx_reader *r = reader_new(target);
    bool has_asm = false;
    EACH_FUNCTION (function, source)
        EACH_INSTRUCTION_OF (call, function)
            if (assembly_of(call)) {
                has_asm = true;
                find_persistent_registers(r, call);
            }
    if (has_asm)
        open_library(r);
    return r;
}

void ptx_reader_free(struct ptx_reader *r)
{
    if (r->library)
        LLVMDisposeModule(r->library);
    g_hash_table_unref(r->library_functions);
    g_hash_table_unref(r->persistent_registers);
    g_hash_table_unref(r->already_read);
    g_free(r);
}

static LLVMValueRef add_operand(struct routine *routine, LLVMBuilderRef builder, unsigned number,
                                LLVMTypeRef type)
{
    g_autofree char *name = g_strdup_printf("#%u", number);
    LLVMValueRef slot = routine_add_register(builder, routine, type);
    routine_define(routine, 0, name, (struct symbol){SYMBOL_REGISTER, .value = slot});
    return slot;
}

static void build_body(struct routine *routine, GStrv constraints)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    LLVMPositionBuilderAtEnd(builder, ir_append_block(routine->function, ""));
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(routine->function));
    unsigned count = count_outputs(constraints);
    g_autofree LLVMValueRef *outputs = g_new(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        outputs[i] =
            add_operand(routine, builder, i, count > 1 ? LLVMStructGetTypeAtIndex(result, i) : result);
    for (unsigned i = count; constraints[i]; i++) {
        LLVMValueRef input = LLVMGetParam(routine->function, i - count);
        g_autofree char *name = g_strdup_printf("#%u", i);
        uint64_t tied = g_ascii_isdigit(*constraints[i]) ? g_ascii_strtoull(constraints[i], NULL, 10) : count;
        LLVMValueRef slot =
            tied < count ? outputs[tied] : add_operand(routine, builder, i, LLVMTypeOf(input));
        routine_define(routine, 0, name, (struct symbol){SYMBOL_REGISTER, .value = slot});
        LLVMBuildStore(builder, input, slot);
    }

    routine_emit(routine, builder);

    for (unsigned i = 0; i < count; i++)
        outputs[i] = LLVMBuildLoad2(builder, LLVMGetAllocatedType(outputs[i]), outputs[i], "");
    if (count > 1)
        LLVMBuildAggregateRet(builder, outputs, count);
    else
        LLVMBuildRet(builder, count ? outputs[0] : NULL);
}

static struct ptx_function read_asm(struct ptx_reader *r, LLVMValueRef call, const char *text)
{
    g_auto(GStrv) constraints = constraints_of(call);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct lexer l = lex(text);
    struct routine routine = {.reader = r,
                              .module = r->target,
                              .function = LLVMAddFunction(r->target, "asm", LLVMGetCalledFunctionType(call)),
                              .syntax = syntax_parse_asm(&l),
                              .names = names,
                              .is_volatile = LLVMGetInlineAsmHasSideEffects(assembly_of(call))};
    LLVMSetLinkage(routine.function, LLVMInternalLinkage);
    ir_add_attribute(routine.function, LLVMAttributeFunctionIndex, "convergent", 0);
    if (!r->library)
        routine_fail(&routine, "cannot read " PTX_LIBRARY "; install Heddle again");
    for (char **constraint = constraints; *constraint; constraint++)
        if (strchr(*constraint, '*'))
            routine_fail(&routine, "inline PTX takes no operand in memory: pass its address with \"l\"");
    if (l.failed_at) {
        g_autofree char *rest = g_strchomp(as_written(l.at));
        routine_fail(&routine, "inline PTX cannot be read from \"%s\" on; is a semicolon missing?", rest);
    }
    if (!routine.problem)
        build_body(&routine, constraints);
    syntax_clear(&routine.syntax);
    text_free(l.text);
    if (routine.problem)
        LLVMDeleteFunction(g_steal_pointer(&routine.function));
    return (struct ptx_function){routine.function, routine.problem, routine.suits_gpu};
}

struct ptx_function ptx_read_asm(struct ptx_reader *r, LLVMValueRef call)
{
    g_autofree char *text = text_of(call), *key = g_strdup_printf("%p %s", (void *)assembly_of(call), text);
    struct ptx_function *known = g_hash_table_lookup(r->already_read, key);
    if (!known) {
        struct ptx_function made = read_asm(r, call, text);
        g_hash_table_insert(r->already_read, g_steal_pointer(&key), known = g_memdup2(&made, sizeof made));
    }
    return *known;
}
