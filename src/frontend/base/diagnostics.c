#include "frontend/base/diagnostics.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct reader {
    GPtrArray *diagnostics;
    unsigned known; /* how many came from other logs */
    struct diagnostic *current;
    GString *includes; /* "In file included from" lines, which belong to what follows them */
    GRegex *colour, *headline, *summary;
};

static void clear_remark(void *remark)
{
    g_free(((struct remark *)remark)->file);
    g_free(((struct remark *)remark)->message);
}

static struct diagnostic *new_diagnostic(bool is_error)
{
    struct diagnostic diagnostic = {is_error, g_array_new(false, false, sizeof(struct remark)),
                                    g_string_new(NULL), false};
    g_array_set_clear_func(diagnostic.remarks, clear_remark);
    return g_memdup2(&diagnostic, sizeof diagnostic);
}

static void free_diagnostic(void *data)
{
    struct diagnostic *diagnostic = data;
    g_array_unref(diagnostic->remarks);
    g_string_free(diagnostic->text, true);
    g_free(diagnostic);
}

GPtrArray *diagnostics_new(void)
{
    return g_ptr_array_new_with_free_func(free_diagnostic);
}

static bool say_the_same(const struct diagnostic *one, const struct diagnostic *other)
{
    const struct remark *a = diagnostic_remark(one, 0), *b = diagnostic_remark(other, 0);
    return a && b && a->line == b->line && a->column == b->column && g_strcmp0(a->file, b->file) == 0 &&
           strcmp(a->message, b->message) == 0;
}

static void finish_diagnostic(struct reader *reader)
{
    bool wanted = reader->current->text->len > 0;
    for (unsigned i = 0; i < reader->known && wanted; i++)
        wanted = !say_the_same(reader->diagnostics->pdata[i], reader->current);
    if (wanted)
        g_ptr_array_add(reader->diagnostics, reader->current);
    else
        free_diagnostic(reader->current);
}

static unsigned fetch_number(const GMatchInfo *match, const char *name)
{
    g_autofree char *digits = g_match_info_fetch_named(match, name);
    return strtoul(digits, NULL, 10);
}

static void add_remark(struct reader *reader, const GMatchInfo *match)
{
    g_autofree char *severity = g_match_info_fetch_named(match, "severity");
    if (strcmp(severity, "note") != 0) {
        finish_diagnostic(reader);
        reader->current = new_diagnostic(g_str_has_suffix(severity, "error"));
    }
    struct remark remark = {.line = fetch_number(match, "line"),
                            .column = fetch_number(match, "column"),
                            .message = g_match_info_fetch_named(match, "message")};
    remark.file = remark.line ? g_match_info_fetch_named(match, "file") : NULL;
    g_array_append_val(reader->current->remarks, remark);
}

static void read_line(struct reader *reader, const char *line)
{
    g_autofree char *plain = g_regex_replace_literal(reader->colour, line, -1, 0, "", 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(reader->summary, plain, 0, NULL))
        return;
    if (g_str_has_prefix(plain, "In file included from ")) {
        g_string_append_printf(reader->includes, "%s\n", line);
        return;
    }
    if (g_regex_match(reader->headline, plain, 0, &match))
        add_remark(reader, match);
    g_string_append_printf(reader->current->text, "%s%s\n", reader->includes->str, line);
    g_string_truncate(reader->includes, 0);
}

void diagnostics_read(GPtrArray *diagnostics, const char *log)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(log, &text, NULL, NULL) || !*text)
        return;
    g_autoptr(GString) includes = g_string_new(NULL);
    g_autoptr(GRegex) colour = g_regex_new("\x1b\\[[0-9;]*m", G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) summary = g_regex_new("^\\d+ (warning|error).* generated", G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) headline =
        g_regex_new("^(?! *\\d* \\| )(?:(?<file>.+?)(?::(?<line>\\d+)(?::(?<column>\\d+))?)?: )?"
                    "(?<severity>fatal error|error|warning|note): (?<message>.*)",
                    G_REGEX_RAW, 0, NULL);
    struct reader reader = {diagnostics, diagnostics->len, new_diagnostic(false), includes, colour,
                            headline,    summary};
    for (char *rest = text, *line = strsep(&rest, "\n"); line && (rest || *line); line = strsep(&rest, "\n"))
        read_line(&reader, line);
    finish_diagnostic(&reader);
}

void diagnostics_print(const GPtrArray *diagnostics)
{
    for (unsigned i = 0; i < diagnostics->len; i++)
        fputs(((const struct diagnostic *)diagnostics->pdata[i])->text->str, stderr);
}

const struct remark *diagnostics_first_error(const GPtrArray *diagnostics)
{
    for (unsigned i = 0; i < diagnostics->len; i++)
        if (((const struct diagnostic *)diagnostics->pdata[i])->is_error)
            return diagnostic_remark(diagnostics->pdata[i], 0);
    return NULL;
}
