#include "compiler/ptx_reader/lexer.h"

#include <string.h>

/* These two return `at` if none begins there, or if it is never closed. */
static const char *end_of_string(const char *at)
{
    if (*at != '"')
        return at;
    const char *end = at + 1;
    while (*end && *end != '"' && *end != '\n')
        end += *end == '\\' && end[1] ? 2 : 1;
    return *end == '"' ? end + 1 : at;
}

static const char *end_of_comment(const char *at)
{
    if (at[0] == '/' && at[1] == '/')
        return at + strcspn(at, "\n");
    const char *end = at[0] == '/' && at[1] == '*' ? strstr(at + 2, "*/") : NULL;
    return end ? end + 2 : at;
}

/* It stops at what is never closed, which no parser gets past. Going on would take quadratic time. */
static void blank_comments(char *at)
{
    while (*(at += strcspn(at, "/\""))) {
        const char *string = end_of_string(at), *comment = end_of_comment(at);
        if (string > at)
            at += string - at;
        else if (comment > at)
            at = (char *)memset(at, ' ', comment - at) + (comment - at);
        else if (*at == '"' || at[1] == '*')
            return;
        else
            at++;
    }
}

struct text *text_new(const char *written, size_t size)
{
    struct text *text = g_new(struct text, 1);
    *text = (struct text){g_strndup(written, size), g_array_new(false, false, sizeof(size_t)),
                          g_string_chunk_new(256)};
    for (size_t offset = 0; offset <= size; offset++)
        if (offset == 0 || written[offset - 1] == '\n')
            g_array_append_val(text->line_starts, offset);
    blank_comments(text->code);
    return text;
}

void text_free(struct text *text)
{
    g_free(text->code);
    g_array_unref(text->line_starts);
    g_string_chunk_free(text->strings);
    g_free(text);
}

struct position text_position(const struct text *text, const char *at)
{
    const size_t *starts = &g_array_index(text->line_starts, size_t, 0);
    size_t offset = at - text->code;
    unsigned low = 0, high = text->line_starts->len;
    while (high - low > 1) {
        unsigned middle = low + (high - low) / 2;
        *(starts[middle] <= offset ? &low : &high) = middle;
    }
    return (struct position){low + 1, offset - starts[low] + 1};
}

void lexer_fail(struct lexer *l, const char *at, const char *format, ...)
{
    if (l->failed_at)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(l->problem, sizeof l->problem, format, arguments);
    va_end(arguments);
    l->failed_at = at;
}

void lexer_expected(struct lexer *l, const char *what)
{
    enum { MAX_SHOWN = 40 };
    const char *at = lexer_here(l);
    int length = 0;
    while (length < MAX_SHOWN && g_ascii_isgraph(at[length]))
        length++;
    if (length)
        lexer_fail(l, at, "expected %s, but found \"%.*s\"", what, length, at);
    else if (*at)
        lexer_fail(l, at, "expected %s, but found the byte 0x%02x", what, (unsigned char)*at);
    else
        lexer_fail(l, at, "expected %s, but the text ends", what);
}

bool lexer_enter(struct lexer *l)
{
    if (++l->depth > MAX_NESTING)
        lexer_fail(l, l->at, "this is nested more than %d deep", MAX_NESTING);
    return !l->failed_at;
}

void lexer_leave(struct lexer *l)
{
    l->depth--;
}

const char *lexer_here(struct lexer *l)
{
    return l->at += strspn(l->at, " \t\r\n\v\f");
}

char lexer_peek(struct lexer *l)
{
    if (l->failed_at)
        return '\0';
    return *lexer_here(l);
}

bool lexer_skip(struct lexer *l, const char *punctuation)
{
    bool found = lexer_peek(l) && strncmp(l->at, punctuation, strlen(punctuation)) == 0;
    l->at += found ? strlen(punctuation) : 0;
    return found;
}

void lexer_expect(struct lexer *l, const char *punctuation)
{
    if (lexer_skip(l, punctuation))
        return;
    g_autofree char *quoted = g_strdup_printf("\"%s\"", punctuation);
    lexer_expected(l, quoted);
}

static size_t span_word(const char *at, const char *others)
{
    size_t length = 0;
    while (g_ascii_isalnum(at[length]) || at[length] == '_' || (at[length] && strchr(others, at[length])))
        length++;
    return length;
}

bool lexer_keyword(struct lexer *l, const char *word)
{
    return lexer_peek(l) && 1 + span_word(l->at + 1, "$") == strlen(word) && lexer_skip(l, word);
}

bool lexer_skip_to(struct lexer *l, char end)
{
    const char *found = lexer_peek(l) ? strchr(l->at, end) : NULL;
    l->at = found ? found : l->at;
    return found;
}

static const char *take_token(struct lexer *l, size_t prefix, size_t length)
{
    if (length == 0)
        return NULL;
    l->at += prefix + length;
    return g_string_chunk_insert_len(l->text->strings, l->at - length, (gssize)length);
}

/* An operand of an asm statement is spelt #0. */
static const char *take_name(struct lexer *l, const char *others)
{
    char first = lexer_peek(l);
    bool begins = g_ascii_isalpha(first) || (first && strchr("_$%#", first));
    return begins ? take_token(l, 0, 1 + span_word(l->at + 1, others)) : NULL;
}

const char *lexer_identifier(struct lexer *l)
{
    return take_name(l, "$");
}

const char *lexer_register(struct lexer *l)
{
    return take_name(l, "$%#.");
}

const char *lexer_opcode(struct lexer *l)
{
    size_t dot = lexer_peek(l) == '.', length = l->failed_at ? 0 : span_word(l->at + dot, "");
    return length ? take_token(l, 0, dot + length) : NULL;
}

const char *lexer_modifier(struct lexer *l)
{
    return lexer_peek(l) == '.' ? take_token(l, 1, span_word(l->at + 1, ":")) : NULL;
}

const char *lexer_string(struct lexer *l)
{
    const char *start = lexer_here(l), *end = end_of_string(start);
    if (l->failed_at || end == start)
        return NULL;
    l->at = end;
    g_autofree char *inside = g_strndup(start + 1, end - start - 2), *plain = g_strcompress(inside);
    return g_string_chunk_insert(l->text->strings, plain);
}

uint64_t lexer_digits(struct lexer *l, unsigned prefix, unsigned base)
{
    const char *start = lexer_here(l) + prefix;
    char *end = NULL;
    uint64_t number = g_ascii_strtoull(start, &end, base);
    if (end == start)
        lexer_expected(l, "a number");
    else
        l->at = end + (*end == 'U');
    return number;
}

uint64_t lexer_integer(struct lexer *l)
{
    return g_ascii_strncasecmp(lexer_here(l), "0b", 2) == 0 ? lexer_digits(l, 2, 2) : lexer_digits(l, 0, 0);
}

double lexer_real(struct lexer *l)
{
    char *end = NULL;
    double value = g_ascii_strtod(lexer_here(l), &end);
    if (end == l->at)
        lexer_expected(l, "a number");
    l->at = end;
    return value;
}
