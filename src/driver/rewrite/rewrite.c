#include "driver/rewrite/rewrite.h"

#include "driver/rewrite/cures.h"

#include <string.h>

struct rewriter {
    GPtrArray *sources;
};

static void (*const file_cures[])(struct source *) = {cure_spaced_chevrons, cure_untyped_main, cure_assembly,
                                                      cure_constant_parameters};

static const struct {
    const char *pattern; /* of an error's message */
    void (*cure)(const struct fault *fault);
} cures[] = {
    {"^initialization is not supported for __shared__", cure_shared_constructor},
    {"^initialization is not supported for __shared__", cure_initialised_on_chip},
    {"^__shared__ variable .* cannot be 'extern'", cure_sized_extern_shared},
    {"^__constant__, __device__, .* not allowed on non-static local", cure_local_device_shared},
    {"^an attribute list cannot appear here|^'alignas' attribute cannot be applied", cure_late_alignas},
    {"^no template named '(texture|surface)'", cure_retired_reference},
    {"^variable-sized object may not be initialized", cure_initialised_array},
    {"outside the valid range .* enumeration type '(?:.*::)?(\\w+)'", cure_enum_range},
    {"#pragma (?:no)?unroll|^invalid (?:value|argument)|constant expression", cure_stray_unroll},
    {"^__(?:host|device)__ .*function .* cannot overload __(?:host|device)__", cure_redeclared_space},
    {"^out-of-line definition of .* does not match any declaration", cure_member_space},
    {"^undefined device function '(?:[^(]*[: ])?(\\w+)", cure_unmarked_definition},
    {"^reference to __(host|device)__ .* in __host__ __device__ function", cure_wrong_side_call},
    {"^reference to __device__ function '(\\w+).* in __host__ function", cure_device_address},
};

struct rewriter *rewriter_new(void)
{
    struct rewriter rewriter = {g_ptr_array_new_with_free_func((GDestroyNotify)source_free)};
    return g_memdup2(&rewriter, sizeof rewriter);
}

void rewriter_free(struct rewriter *rewriter)
{
    g_ptr_array_unref(rewriter->sources);
    g_free(rewriter);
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

static struct source *locate(const struct rewriter *rewriter, const struct remark *remark, int *token)
{
    struct source *source = find_source(rewriter, remark->file);
    *token = source ? source_find(source, remark->line, remark->column) : NO_TOKEN;
    return *token == NO_TOKEN ? NULL : source;
}

static void apply(const struct rewriter *rewriter, const struct diagnostic *error, const char *name,
                  void (*cure)(const struct fault *))
{
    struct fault fault = {.name = name, .sources = rewriter->sources};
    const struct remark *remark = NULL;
    for (unsigned i = 1; !fault.other_source && (remark = diagnostic_remark(error, i)); i++)
        if (word_begins_with_any(remark->message, LIST("previous declaration", "member declaration nearly")))
            fault.other_source = locate(rewriter, remark, &fault.other_token);

    for (unsigned i = 0; (remark = diagnostic_remark(error, i)); i++) {
        if (i > 0 && !g_str_has_prefix(remark->message, "expanded from macro"))
            break;
        fault.source = locate(rewriter, remark, &fault.token);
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
            apply(rewriter, error, name, cures[i].cure);
        }
    }
}

bool rewriter_cure(struct rewriter *rewriter, const GPtrArray *diagnostics)
{
    for (unsigned i = 0; i < diagnostics->len; i++)
        if (((const struct diagnostic *)diagnostics->pdata[i])->is_error)
            cure_error(rewriter, diagnostics->pdata[i]);
    bool changed = false;
    for (unsigned i = 0; i < rewriter->sources->len; i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(file_cures); j++)
            file_cures[j](rewriter->sources->pdata[i]);
        changed |= source_commit(rewriter->sources->pdata[i]);
    }
    return changed;
}

void rewriter_add_flags(const struct rewriter *rewriter, Words *command)
{
    for (unsigned i = 0; i < rewriter->sources->len; i++) {
        const struct source *source = rewriter->sources->pdata[i];
        if (!source->copy)
            continue;
        words_add(command, "-Xclang", "-remap-file", "-Xclang");
        words_format(command, "%s;%s", source->path, source->copy);
    }
}
