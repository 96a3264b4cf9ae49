#include "frontend/rewrite/rewrite.h"

#include "frontend/base/scratch.h"
#include "frontend/rewrite/cures.h"

#include <string.h>

struct rewriter {
    GPtrArray *sources;
    Words *flags, *definitions;
};

static void (*const file_cures[])(struct source *) = {
    cure_spaced_chevrons, cure_braced_launch, cure_untyped_main, cure_assembly, cure_constant_parameters};

static const struct {
    const char *pattern; /* of an error's message */
    void (*cure)(const struct fault *fault);
} cures[] = {
    {"^initialization is not supported for __shared__", cure_shared_constructor},
    {"^initialization is not supported for __shared__", cure_initialised_on_chip},
    {"^candidate constructor not viable: call to __host__|^reference to __host__ function '~",
     cure_shared_constructor},
    {"^__shared__ variable .* cannot be 'extern'", cure_sized_extern_shared},
    {"^__constant__, __device__, .* not allowed on non-static local", cure_local_device_shared},
    {"^an attribute list cannot appear here|^'alignas' attribute cannot be applied", cure_late_alignas},
    {"^no template named '(texture|surface)'", cure_retired_reference},
    {"^variable-sized object may not be initialized", cure_initialised_array},
    {"outside the valid range .* enumeration type '(?:.*::)?(\\w+)'", cure_enum_range},
    {"#pragma (?:no)?unroll|^invalid (?:value|argument)|constant expression", cure_stray_unroll},
    {"to follow '#pragma (?:no)?unroll", cure_stray_unroll_macro},
    {"^cannot use variable-length arrays|^variable length array decl|^read of non-constexpr",
     cure_constant_real},
    {"^(first|second) parameter of 'main'", cure_main_parameter},
    {"^redefinition of '(\\w+)'$", cure_own_library_function},
    {"^cast from pointer to smaller type", cure_narrow_pointer_cast},
    {"^ordered comparison between pointer and zero", cure_ordered_null},
    {"^non-void .* should return a value", cure_missing_result},
    {"^arithmetic on a pointer to void", cure_void_arithmetic},
    {"^(?:cannot initialize a variable of type|incompatible pointer types assigning to) "
     "'(?:const )?(.+?) ?\\(\\*[\\w ]*\\)(?:\\[\\d+\\])*\\[[^]]*[^]\\d].* '(?:const )?\\1 ?[([]",
     cure_variable_rows},
    {"^jump bypasses variable initialization", cure_bypassed_initialisation},
    {"'template' keyword .*'(?:.*::)?(\\w+)'", cure_missing_template},
    {"^expected expression", cure_trailing_comma},
    {"^missing 'typename' prior", cure_missing_typename},
    {"incomplete type|^no (member named|matching|viable)|^cannot (assign|initialize)|^invalid operands",
     cure_early_check},
    {"^declaration of '(\\w+)' shadows template parameter", cure_shadowed_parameter},
    {"^default arguments cannot be added to a function template", cure_late_default},
    {"^default arguments cannot be added to an out-of-line", cure_late_member_default},
    {"^redefinition of default argument", cure_repeated_default},
    {"^invalid input constraint 'C'", cure_text_operand},
    {"^in instantiation of", cure_device_body},
    {"target attributes do not match", cure_specialised_space},
    {"call to __(host|device)__ function from|^reference to __(?:host|device)__ function",
     cure_defaulted_space},
    {"call to __(host|device)__ function from", cure_unevaluated_call},
    {"call to __host__ function from __(?:device|global)__", cure_unmarked_callee},
    {"call to __(?:host|device)__ function from|^(?:use of overloaded|call to) .* is ambiguous",
     cure_unused_call},
    {"^__(?:host|device)__ .*function .* cannot overload __(?:host|device)__", cure_redeclared_space},
    {"^out-of-line definition of .* does not match any declaration", cure_member_space},
    {"^undefined device function '(?:[^(]*[: ])?(\\w+)", cure_unmarked_definition},
    {"^reference to __(host|device)__ .* in __host__ __device__ function", cure_wrong_side_call},
    {"^reference to __host__ function '(\\w*).* in __host__ __device__ function", cure_reached_host_call},
    {"^reference to __host__ function '(\\w+)' in __(?:global|device)__ function", cure_maths_argument},
    {"^reference to __device__ function '(\\w+).* in __host__ function", cure_device_address},
};

struct rewriter *rewriter_new(void)
{
    struct rewriter rewriter = {g_ptr_array_new_with_free_func((GDestroyNotify)source_free), words_new(),
                                words_new()};
    return g_memdup2(&rewriter, sizeof rewriter);
}

void rewriter_free(struct rewriter *rewriter)
{
    g_ptr_array_unref(rewriter->sources);
    g_ptr_array_unref(rewriter->flags);
    g_ptr_array_unref(rewriter->definitions);
    g_free(rewriter);
}

void rewriter_follow(struct rewriter *rewriter, const struct rewriter *other)
{
    words_append(rewriter->flags, other->flags);
    words_append(rewriter->definitions, other->definitions);
    for (unsigned i = 0; i < other->sources->len; i++)
        g_ptr_array_add(rewriter->sources, source_duplicate(other->sources->pdata[i]));
}

/* Clang spells one file's path in several ways. */
static struct source *find_source(const struct rewriter *rewriter, const char *path)
{
    g_autofree char *wanted = path ? g_canonicalize_filename(path, NULL) : NULL;
    for (unsigned i = 0; wanted && i < rewriter->sources->len; i++) {
        struct source *source = rewriter->sources->pdata[i];
        g_autofree char *known = g_canonicalize_filename(source->path, NULL);
        if (strcmp(wanted, known) == 0)
            return source;
    }
    return NULL;
}

void rewriter_add_file(struct rewriter *rewriter, const char *path)
{
    struct source *source = find_source(rewriter, path) ? NULL : source_open(path);
    if (source)
        g_ptr_array_add(rewriter->sources, source);
}

/* NVRTC's files begin with #line 1 and the name that the program gave. */
static struct source *find_renamed(const struct rewriter *rewriter, const char *name)
{
    for (unsigned i = 0; name && i < rewriter->sources->len; i++) {
        struct source *source = rewriter->sources->pdata[i];
        if (!g_str_has_prefix(source->text->str, "#line 1 \""))
            continue;
        g_autofree char *given = g_strcompress(source_token(source, 3)->text);
        g_autofree char *wanted = g_strdup_printf("\"%s\"", name);
        if (g_str_equal(given, wanted))
            return source;
    }
    return NULL;
}

static struct source *locate(const struct rewriter *rewriter, const struct remark *remark, int *token)
{
    struct source *renamed = find_renamed(rewriter, remark->file);
    struct source *source = renamed ? renamed : find_source(rewriter, remark->file);
    *token = source ? source_find(source, remark->line + (renamed != NULL), remark->column) : NO_TOKEN;
    return *token == NO_TOKEN ? NULL : source;
}

void fault_add_flag(const struct fault *fault, const char *flag)
{
    if (!g_strv_contains(words_list(fault->flags), flag))
        words_add(fault->flags, flag);
}

static const struct remark *find_note(const struct diagnostic *error, const char *pattern)
{
    const struct remark *note = NULL;
    for (unsigned i = 1; (note = diagnostic_remark(error, i)); i++)
        if (g_regex_match_simple(pattern, note->message, G_REGEX_RAW, 0))
            break;
    return note;
}

static bool is_expansion(const struct remark *remark)
{
    return remark && g_str_has_prefix(remark->message, "expanded from macro");
}

/* `matched` is the remark that the cure's pattern was found in. */
static void apply(const struct rewriter *rewriter, const struct diagnostic *error, unsigned matched,
                  const char *name, void (*cure)(const struct fault *))
{
    struct fault fault = {.name = name,
                          .sources = rewriter->sources,
                          .flags = rewriter->flags,
                          .definitions = rewriter->definitions,
                          .spares_device = error->spares_device,
                          .in_instantiation = find_note(error, "^in instantiation of")};
    const struct remark *other =
        matched ? diagnostic_remark(error, matched)
                : find_note(error, "^previous (template )?de|^member declaration nearly|' declared here$");
    if (other)
        fault.other_source = locate(rewriter, other, &fault.other_token);

    if (cure == cure_unmarked_callee) { /* the error itself may lie in a library, which is left alone */
        cure(&fault);
        return;
    }
    for (unsigned i = 0; i == 0 || is_expansion(diagnostic_remark(error, i)); i++) {
        fault.source = locate(rewriter, diagnostic_remark(error, i), &fault.token);
        fault.is_macro_use = is_expansion(diagnostic_remark(error, i + 1));
        if (fault.source)
            cure(&fault);
    }
}

static void cure_error(const struct rewriter *rewriter, const struct diagnostic *error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cures); i++) {
        g_autoptr(GRegex) pattern = g_regex_new(cures[i].pattern, G_REGEX_RAW, 0, NULL);
        const struct remark *remark = NULL;
        for (unsigned j = 0; (remark = diagnostic_remark(error, j)); j++) {
            g_autoptr(GMatchInfo) match = NULL;
            if (!g_regex_match(pattern, remark->message, 0, &match))
                continue;
            g_autofree char *name = g_match_info_fetch(match, 1);
            apply(rewriter, error, j, name, cures[i].cure);
        }
    }
}

bool rewriter_cure(struct rewriter *rewriter, const GPtrArray *diagnostics)
{
    unsigned flag_count = rewriter->flags->len;
    for (unsigned i = 0; i < diagnostics->len; i++)
        if (((const struct diagnostic *)diagnostics->pdata[i])->is_error)
            cure_error(rewriter, diagnostics->pdata[i]);
    bool changed = false;
    for (unsigned i = 0; i < rewriter->sources->len; i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(file_cures); j++)
            file_cures[j](rewriter->sources->pdata[i]);
        changed |= source_commit(rewriter->sources->pdata[i]);
    }
    /* A flag concerns all of the source, so it is a last resort. */
    if (changed)
        g_ptr_array_set_size(rewriter->flags, (int)flag_count);
    return changed || rewriter->flags->len > flag_count;
}

const Words *rewriter_language_flags(const struct rewriter *rewriter)
{
    return rewriter->flags;
}

void rewriter_add_flags(const struct rewriter *rewriter, Words *command)
{
    if (rewriter->definitions->len > 0) {
        g_autofree char *text = g_strjoinv("\n", (char **)words_list(rewriter->definitions));
        g_autofree char *path = scratch_write(REWRITER_DEFINITIONS, text, -1);
        words_add(command, "-include", path);
    }
    for (unsigned i = 0; i < rewriter->sources->len; i++) {
        const struct source *source = rewriter->sources->pdata[i];
        if (!source->copy)
            continue;
        words_add(command, "-Xclang", "-remap-file", "-Xclang");
        words_format(command, "%s;%s", source->path, source->copy);
    }
}
