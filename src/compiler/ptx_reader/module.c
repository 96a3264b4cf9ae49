/* The directives at the top of a module. */
#include "compiler/ptx_reader/module.h"

#include "compiler/core/unit.h"
#include "compiler/ptx_reader/reader.h"

#include <llvm-c/Analysis.h>
#include <stdlib.h>
#include <string.h>

#define TRIPLE "nvptx64-nvidia-cuda"
#define DATA_LAYOUT "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { NEWEST_MAJOR = 9, NEWEST_MINOR = 0 };

struct definition {
    const struct signature *signature;
    struct syntax body;
    LLVMLinkage linkage;
};

static void parse_version(struct lexer *l)
{
    if (!lexer_keyword(l, ".version"))
        lexer_expected(l, ".version");
    const char *at = lexer_here(l);
    uint64_t major = lexer_digits(l, 0, 10);
    lexer_expect(l, ".");
    uint64_t minor = lexer_digits(l, 0, 10);
    if (major > NEWEST_MAJOR || (major == NEWEST_MAJOR && minor > NEWEST_MINOR))
        lexer_fail(l, at, "the newest version of PTX that is supported is %d.%d", NEWEST_MAJOR, NEWEST_MINOR);
}

static unsigned parse_target(struct lexer *l)
{
    static const char *const harmless[] = {"debug", "texmode_unified", "texmode_independent", NULL};
    unsigned architecture = 0;
    if (!lexer_keyword(l, ".target"))
        lexer_expected(l, ".target");
    do {
        const char *at = lexer_here(l), *name = lexer_identifier(l);
        if (!name)
            lexer_expected(l, "a target");
        else if (g_str_has_prefix(name, "sm_") || g_str_has_prefix(name, "compute_"))
            architecture = strtoul(strchr(name, '_') + 1, NULL, 10);
        else if (!g_strv_contains(harmless, name))
            lexer_fail(l, at, "the target %s is not supported", name);
    } while (lexer_skip(l, ","));
    const char *at = lexer_here(l);
    if (!lexer_keyword(l, ".address_size") || lexer_integer(l) != 64)
        lexer_fail(l, at, "expected .address_size 64; addresses of 32 bits are not supported");
    return architecture;
}

static void parse_file(struct ptx_module *m)
{
    struct lexer *l = &m->lexer;
    uint64_t number = lexer_integer(l);
    const char *path = lexer_string(l);
    if (path)
        lines_add_file(m->lines, number, path);
    else
        lexer_expected(l, "a file's name in quotes");
    while (lexer_skip(l, ",")) /* its time and size */
        lexer_integer(l);
}

static void skip_past(struct lexer *l, const char *end)
{
    lexer_skip_to(l, *end);
    lexer_expect(l, end);
}

/* Of DWARF, only the names of inlined functions are used: each is a label, and then a list of bytes. */
static void parse_section(struct ptx_module *m)
{
    struct lexer *l = &m->lexer;
    bool has_names = lexer_keyword(l, ".debug_str") && lexer_skip(l, "{");
    for (const char *label; has_names && (label = lexer_identifier(l)) && lexer_skip(l, ":");) {
        g_autoptr(GString) name = g_string_new(NULL);
        while (lexer_keyword(l, ".b8") || lexer_skip(l, ","))
            g_string_append_c(name, (char)lexer_integer(l));
        lines_add_name(m->lines, label, name->str);
    }
    skip_past(l, "}");
}

static void parse_block(struct lexer *l, LLVMValueRef kernel, const char *key)
{
    g_autoptr(GString) sides = g_string_new(NULL);
    int axis = 0;
    do {
        const char *at = lexer_here(l);
        uint64_t side = lexer_integer(l);
        if (side == 0 || side > G_MAXINT32)
            lexer_fail(l, at, "a block cannot have a side of this length");
        g_string_append_printf(sides, "%s%u", axis ? "," : "", (unsigned)side);
    } while (++axis < 3 && lexer_skip(l, ","));
    LLVMAddAttributeAtIndex(
        kernel, LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(ir_context(), key, strlen(key), sides->str, sides->len));
}

/* Those between a function's parameters and its body. Most only advise a card's compiler. */
static bool parse_tuning(struct lexer *l, LLVMValueRef function)
{
    if (lexer_keyword(l, ".maxntid"))
        parse_block(l, function, "nvvm.maxntid");
    else if (lexer_keyword(l, ".reqntid"))
        parse_block(l, function, "nvvm.reqntid");
    else if (lexer_keyword(l, ".minnctapersm") || lexer_keyword(l, ".maxnctapersm") ||
             lexer_keyword(l, ".maxnreg") || lexer_keyword(l, ".abi_preserve") ||
             lexer_keyword(l, ".abi_preserve_control"))
        lexer_integer(l);
    else if (lexer_keyword(l, ".pragma"))
        skip_past(l, ";");
    else
        return lexer_keyword(l, ".noreturn");
    return true;
}

static void refuse_directive(struct lexer *l)
{
    const char *at = lexer_here(l), *name = lexer_modifier(l);
    if (name)
        lexer_fail(l, at, "the directive .%s is not supported here", name);
    else
        lexer_expected(l, "a directive");
}

static void parse_function(struct ptx_module *m, bool is_kernel, LLVMLinkage linkage, GArray *definitions)
{
    struct lexer *l = &m->lexer;
    const struct signature *signature = parse_signature(m, l, is_kernel);
    LLVMValueRef function = l->failed_at ? NULL : declare_function(m, signature);
    while (parse_tuning(l, function))
        continue;
    if (lexer_peek(l) == '.')
        refuse_directive(l);
    if (lexer_skip(l, ";"))
        return;
    struct definition definition = {signature, syntax_parse_body(l), linkage};
    g_array_append_val(definitions, definition);
}

static LLVMLinkage parse_linkage(struct lexer *l)
{
    if (lexer_keyword(l, ".visible"))
        return LLVMExternalLinkage;
    return lexer_keyword(l, ".weak") || lexer_keyword(l, ".common") ? LLVMWeakAnyLinkage
                                                                    : LLVMInternalLinkage;
}

static void parse_declaration(struct ptx_module *m, GArray *definitions)
{
    struct lexer *l = &m->lexer;
    bool is_extern = lexer_keyword(l, ".extern");
    LLVMLinkage linkage = parse_linkage(l);
    const char *at = lexer_here(l);
    bool is_kernel = lexer_keyword(l, ".entry");
    if (is_kernel || lexer_keyword(l, ".func")) {
        parse_function(m, is_kernel, linkage, definitions);
        return;
    }
    enum state_space space = parse_state_space(l);
    if (space >= STATE_SHARED) {
        declare_globals(m, space, is_extern, linkage);
    } else {
        l->at = at;
        refuse_directive(l);
    }
}

static void read_directives(struct ptx_module *m)
{
    struct lexer *l = &m->lexer;
    g_autoptr(GArray) definitions = g_array_new(false, false, sizeof(struct definition));
    while (lexer_peek(l))
        if (lexer_keyword(l, ".file"))
            parse_file(m);
        else if (lexer_keyword(l, ".section"))
            parse_section(m);
        else if (lexer_keyword(l, ".alias"))
            parse_alias(m);
        else if (lexer_keyword(l, ".pragma"))
            skip_past(l, ";");
        else
            parse_declaration(m, definitions);
    for (unsigned i = 0; i < definitions->len; i++) {
        struct definition *definition = &g_array_index(definitions, struct definition, i);
        if (!l->failed_at)
            define_function(m, definition->signature, definition->body, definition->linkage);
        syntax_clear(&definition->body);
    }
}

static struct lexer open_text(const char *bytes, size_t size)
{
    size_t mark = strlen(BYTE_ORDER_MARK);
    if (size < mark || memcmp(bytes, BYTE_ORDER_MARK, mark) != 0)
        mark = 0;
    struct text *text = text_new(bytes + mark, size - mark);
    struct lexer l = {.text = text, .at = text->code};
    size_t length = strlen(text->code);
    if (length + 1 < size - mark) /* a string's terminator may have been saved with it */
        lexer_fail(&l, text->code + length, "PTX is text, but here is a zero byte");
    return l;
}

bool ptx_is_module(const char *bytes, size_t size)
{
    enum { LOOK_AHEAD = 1 << 16 };
    struct lexer l = open_text(bytes, strnlen(bytes, MIN(size, LOOK_AHEAD)));
    bool is_module = lexer_keyword(&l, ".version");
    text_free(l.text);
    return is_module;
}

static LLVMModuleRef new_module(const char *name)
{
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext(name, ir_context());
    LLVMSetTarget(module, TRIPLE);
    LLVMSetDataLayout(module, DATA_LAYOUT);
    return module;
}

/* For a card's driver, which takes only ASCII: with no comment, and no space at the end of a line. */
static void keep_text(const struct ptx_module *m)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    for (const char *line = m->lexer.text->code; *line;) {
        size_t length = strcspn(line, "\n"), kept = length;
        while (kept > 0 && g_ascii_isspace(line[kept - 1]))
            kept--;
        g_string_append_c(g_string_append_len(plain, line, (gssize)kept), '\n');
        line += length + (line[length] == '\n');
    }
    LLVMMetadataRef text = LLVMMDStringInContext2(ir_context(), plain->str, plain->len);
    LLVMAddNamedMetadataOperand(
        m->module, FROM_PTX_NOTE,
        LLVMMetadataAsValue(ir_context(), LLVMMDNodeInContext2(ir_context(), &text, 1)));
}

static char *read_text(struct ptx_module *m, const char *name, unsigned *architecture)
{
    struct lexer *l = &m->lexer;
    m->lines = lines_new(m->module, name);
    parse_version(l);
    *architecture = parse_target(l);
    read_directives(m);
    define_system_calls(m);
    lines_finish(m->lines);
    if (l->failed_at) {
        struct position position = text_position(l->text, l->failed_at);
        return g_strdup_printf("%s:%u:%u: error: %s", name, position.line, position.column, l->problem);
    }
    g_autofree char *fault = NULL;
    if (LLVMVerifyModule(m->module, LLVMReturnStatusAction, &fault))
        return g_strdup_printf("%s: error: Heddle's reader of PTX is at fault; please report this:\n%s", name,
                               fault);
    keep_text(m);
    /* Registers and parameters are no memory, for the checker and the profiler to watch. */
    unit_optimise(&(struct unit){.module = m->module}, "function(unreachableblockelim,sroa<preserve-cfg>)");
    simplify_idioms(m->module);
    return NULL;
}

LLVMModuleRef ptx_read_module(const char *bytes, size_t size, const char *name, unsigned *architecture,
                              char **problem)
{
    if (size > PTX_MAX_BYTES) {
        *problem =
            g_strdup_printf("%s: error: a module of PTX may have at most %d MiB", name, PTX_MAX_BYTES >> 20);
        return NULL;
    }
    g_autoptr(GHashTable) globals = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GPtrArray) signatures = g_ptr_array_new_with_free_func(signature_free);
    struct ptx_module m = {.lexer = open_text(bytes, size),
                           .module = new_module(name),
                           .globals = globals,
                           .signatures = signatures};
    m.reader = reader_for_module(m.module);
    *problem = m.reader
                   ? read_text(&m, name, architecture)
                   : g_strdup_printf("%s: error: cannot read " PTX_LIBRARY "; install Heddle again", name);
    g_clear_pointer(&m.reader, ptx_reader_free);
    text_free(m.lexer.text);
    if (*problem)
        g_clear_pointer(&m.module, LLVMDisposeModule);
    return m.module;
}
