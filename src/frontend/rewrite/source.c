#include "frontend/rewrite/source.h"

#include "frontend/base/scratch.h"

#include <string.h>

static bool is_name_character(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (c & 0x80);
}

static size_t splice_length(const char *c)
{
    return c[0] != '\\' ? 0 : c[1] == '\n' ? 2 : c[1] == '\r' && c[2] == '\n' ? 3 : 0;
}

static const char *skip_past(const char *c, const char *closer)
{
    const char *end = strstr(c, closer);
    return end ? end + strlen(closer) : c + strlen(c);
}

/* Stops at a token or at the end of a logical line. */
static const char *skip_space(const char *c)
{
    for (;;) {
        if (splice_length(c))
            c += splice_length(c);
        else if (c[0] == '/' && c[1] == '*')
            c = skip_past(c + 2, "*/");
        else if (c[0] == '/' && c[1] == '/')
            while (*c && *c != '\n')
                c += MAX(1, splice_length(c));
        else if (*c != '\n' && g_ascii_isspace(*c))
            c++;
        else
            return c;
    }
}

static const char *skip_literal(const char *c, bool is_raw)
{
    if (is_raw) {
        g_autofree char *closer = g_strdup_printf(")%.*s\"", (int)strcspn(c + 1, "("), c + 1);
        return skip_past(c + 1, closer);
    }
    char quote = *c++;
    while (*c && *c != quote && *c != '\n')
        c += *c == '\\' && c[1] ? MAX(2, splice_length(c)) : 1;
    return c + (*c == quote);
}

static const char *skip_token(const char *c, enum token_kind *kind)
{
    *kind = g_ascii_isdigit(*c) ? TOKEN_NUMBER : is_name_character(*c) ? TOKEN_NAME : TOKEN_PUNCTUATION;
    while (is_name_character(*c) || (*kind == TOKEN_NUMBER && (*c == '.' || *c == '\'')))
        c++;
    bool is_raw = *kind == TOKEN_NAME && c[-1] == 'R' && *c == '"';
    if (is_raw || (*kind == TOKEN_PUNCTUATION && (*c == '"' || *c == '\''))) {
        *kind = TOKEN_LITERAL;
        return skip_literal(c, is_raw);
    }
    return c + (*kind == TOKEN_PUNCTUATION);
}

static void split(struct source *source)
{
    const char *text = source->text->str;
    const char *c = g_str_has_prefix(text, "\xEF\xBB\xBF") ? text + 3 : text;
    int directive = NO_TOKEN;
    bool line_is_new = true;
    g_array_set_size(source->tokens, 0);
    while (*(c = skip_space(c))) {
        if (*c == '\n') {
            line_is_new = true;
            c++;
            continue;
        }
        if (line_is_new)
            directive = *c == '#' ? source_length(source) : NO_TOKEN;
        line_is_new = false;
        struct token token = {.offset = c - text, .directive = directive};
        const char *end = skip_token(c, &token.kind);
        token.text = g_strndup(c, end - c);
        g_array_append_val(source->tokens, token);
        c = end;
    }
}

static void clear_token(void *data)
{
    struct token *token = data;
    g_free(token->text);
    g_free(token->before);
    g_free(token->replacement);
    g_free(token->after);
}

static struct source *new_source(const char *path, const char *copy, const char *text, size_t size)
{
    struct source source = {.path = g_strdup(path),
                            .copy = g_strdup(copy),
                            .text = g_string_new_len(text, (gssize)size),
                            .tokens = g_array_new(false, false, sizeof(struct token))};
    g_array_set_clear_func(source.tokens, clear_token);
    split(&source);
    return g_memdup2(&source, sizeof source);
}

struct source *source_open(const char *path)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    return g_file_get_contents(path, &text, &size, NULL) ? new_source(path, NULL, text, size) : NULL;
}

struct source *source_duplicate(const struct source *source)
{
    return new_source(source->path, source->copy, source->text->str, source->text->len);
}

void source_free(struct source *source)
{
    g_free(source->path);
    g_free(source->copy);
    g_string_free(source->text, true);
    g_array_unref(source->tokens);
    g_free(source);
}

int source_length(const struct source *source)
{
    return (int)source->tokens->len;
}

const struct token *source_token(const struct source *source, int index)
{
    static const struct token nothing = {.text = "", .directive = NO_TOKEN};
    return index >= 0 && index < source_length(source) ? &g_array_index(source->tokens, struct token, index)
                                                       : &nothing;
}

bool source_is(const struct source *source, int index, const char *text)
{
    return strcmp(source_token(source, index)->text, text) == 0;
}

const char *source_latest(const struct source *source, int index)
{
    const struct token *token = source_token(source, index);
    return token->replacement ? token->replacement : token->text;
}

int source_find(const struct source *source, unsigned line, unsigned column)
{
    const char *c = source->text->str;
    for (; line > 1 && *c; line--)
        c = skip_past(c, "\n");
    size_t offset = c - source->text->str + MAX(column, 1) - 1;
    for (int i = 0; i < source_length(source); i++)
        if (source_token(source, i)->offset + strlen(source_token(source, i)->text) > offset)
            return i;
    return NO_TOKEN;
}

static struct token *edit(struct source *source, int index)
{
    g_assert(index >= 0 && index < source_length(source));
    source->edited = true;
    return &g_array_index(source->tokens, struct token, index);
}

static void extend(char **addition, const char *text)
{
    g_autofree char *old = *addition;
    *addition = g_strconcat(old ? old : "", old && strstr(old, text) ? "" : text, NULL);
}

void source_insert(struct source *source, int before, const char *text)
{
    extend(&edit(source, before)->before, text);
}

void source_append(struct source *source, int after, const char *text)
{
    extend(&edit(source, after)->after, text);
}

void source_replace(struct source *source, int index, const char *text)
{
    struct token *token = edit(source, index);
    g_free(token->replacement);
    token->replacement = g_strdup(text);
}

/* What follows keeps its line and column. A literal may span lines, and splices suit a directive too. */
void source_erase(struct source *source, int first, int last)
{
    for (int i = first; i <= last; i++) {
        g_autoptr(GString) blank = g_string_new("");
        for (const char *c = source_token(source, i)->text; *c; c++)
            g_string_append(blank, *c == '\n' ? "\\\n" : " ");
        source_replace(source, i, blank->str);
    }
}

bool source_commit(struct source *source)
{
    if (!source->edited)
        return false;
    GString *text = g_string_sized_new(source->text->len);
    size_t copied = 0;
    for (int i = 0; i < source_length(source); i++) {
        const struct token *token = source_token(source, i);
        g_string_append_len(text, source->text->str + copied, (gssize)(token->offset - copied));
        g_string_append(text, token->before ? token->before : "");
        g_string_append(text, source_latest(source, i));
        g_string_append(text, token->after ? token->after : "");
        copied = token->offset + strlen(token->text);
    }
    g_string_append_len(text, source->text->str + copied, (gssize)(source->text->len - copied));

    g_string_free(source->text, true);
    g_free(source->copy);
    source->text = text;
    source->copy = scratch_write("rewritten", text->str, (gssize)text->len);
    source->edited = false;
    split(source);
    return true;
}
