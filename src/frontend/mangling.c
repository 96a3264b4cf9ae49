/* A type that occurs again is written as a number, and two types may become one. So each parameter is first
 * spelled out, and then abbreviated anew. */
#include "frontend/mangling.h"

#include "frontend/base/words.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"

struct reader {
    const char *at, *from, *to;
    Words *seen; /* the types that S_, S0_ and so on stand for */
};

/* Of the pointer, the reference or the qualifiers that a type begins with. */
static size_t prefix_length(const char *type)
{
    return *type == 'P' || *type == 'R' ? 1 : strspn(type, "rVK");
}

/* Of an identifier with the number before it, or 0. */
static size_t name_length(const char *text)
{
    char *name = NULL;
    size_t length = g_ascii_isdigit(*text) ? strtoul(text, &name, 10) : 0;
    return length > 0 && length <= strlen(name) ? name + length - text : 0;
}

static char *take(struct reader *r, size_t length)
{
    r->at += length;
    return g_strndup(r->at - length, length);
}

static char *read_substitution(struct reader *r)
{
    size_t digits = strspn(r->at + 1, DIGITS);
    size_t index = digits ? strtoul(r->at + 1, NULL, sizeof DIGITS - 1) + 1 : 0;
    if (r->at[digits + 1] != '_' || index >= r->seen->len)
        return NULL;
    r->at += digits + 2;
    return g_strdup(r->seen->pdata[index]);
}

static char *read_type(struct reader *r)
{
    size_t prefix = prefix_length(r->at), name = name_length(r->at);
    if (g_str_has_prefix(r->at, r->from)) {
        r->at += strlen(r->from);
        return g_strdup(r->to);
    }
    if (*r->at == 'S')
        return read_substitution(r);
    if (!prefix && !name)
        return g_ascii_islower(*r->at) ? take(r, 1) : NULL;
    g_autofree char *start = take(r, prefix + name), *rest = prefix ? read_type(r) : g_strdup("");
    char *type = rest ? g_strconcat(start, rest, NULL) : NULL;
    words_add(r->seen, type);
    return type;
}

static void write_number(GString *symbol, unsigned number)
{
    if (number >= sizeof DIGITS - 1)
        write_number(symbol, number / (sizeof DIGITS - 1));
    g_string_append_c(symbol, DIGITS[number % (sizeof DIGITS - 1)]);
}

static void write_type(GString *symbol, Words *seen, const char *type)
{
    unsigned index = 0;
    if (g_ptr_array_find_with_equal_func(seen, type, g_str_equal, &index)) {
        g_string_append_c(symbol, 'S');
        if (index > 0)
            write_number(symbol, index - 1);
        g_string_append_c(symbol, '_');
        return;
    }
    size_t prefix = prefix_length(type);
    g_string_append_len(symbol, type, prefix ? (gssize)prefix : -1);
    if (prefix)
        write_type(symbol, seen, type + prefix);
    if (prefix || name_length(type))
        words_add(seen, type);
}

/* Of the name that follows _Z, or 0. */
static size_t plain_name_length(const char *symbol)
{
    size_t length = g_str_has_prefix(symbol, "_Z") ? name_length(symbol + 2) : 0;
    return length && symbol[2 + length] != 'I' ? length : 0;
}

char *mangling_identifier(const char *symbol)
{
    size_t length = plain_name_length(symbol), digits = length ? strspn(symbol + 2, "0123456789") : 0;
    return length ? g_strndup(symbol + 2 + digits, length - digits) : NULL;
}

char *mangling_replace_type(const char *symbol, const char *from, const char *to)
{
    size_t name = plain_name_length(symbol);
    if (!name)
        return NULL;
    g_autoptr(Words) read = words_new(), written = words_new();
    struct reader reader = {symbol + 2 + name, from, to, read};
    g_autoptr(GString) result = g_string_new_len(symbol, reader.at - symbol);
    while (*reader.at) {
        g_autofree char *type = read_type(&reader);
        if (!type)
            return NULL;
        write_type(result, written, type);
    }
    return g_strdup(result->str);
}
