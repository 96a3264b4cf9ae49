#include "common/python_names.h"

#include <ctype.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

struct part {
    const char *start, *end;
};

/* A number, and that many characters. */
static bool take_part(struct part *part, const char **rest)
{
    char *start = NULL;
    size_t length = isdigit((unsigned char)**rest) ? strtoul(*rest, &start, 10) : 0;
    if (length == 0 || strnlen(start, length) < length)
        return false;
    *part = (struct part){start, start + length};
    *rest = part->end;
    return true;
}

static bool is(struct part part, const char *text)
{
    return (size_t)(part.end - part.start) == strlen(text) && memcmp(part.start, text, strlen(text)) == 0;
}

/* A byte that C++ does not allow is an underscore and two hex digits. */
static int escaped_byte(const char *at, const char *end)
{
    if (end - at < 3 || *at != '_' || !isxdigit((unsigned char)at[1]) || !isxdigit((unsigned char)at[2]))
        return 0;
    return (int)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
}

/* Underscores are not escaped themselves, so only a whole character of UTF-8 is taken for an escape. */
static int escaped_length(const char *at, const char *end)
{
    int first = escaped_byte(at, end), count = (first >= 0xc2) * (2 + (first >= 0xe0) + (first >= 0xf0));
    for (ptrdiff_t i = 1; i < count; i++)
        if ((escaped_byte(at + 3 * i, end) & 0xc0) != 0x80)
            return 0;
    return count;
}

static char *append(char *name, struct part part)
{
    for (const char *at = part.start; at < part.end;) {
        int count = escaped_length(at, part.end);
        if (count == 0)
            *name++ = *at++;
        for (; count > 0; count--, at += 3)
            *name++ = (char)escaped_byte(at, part.end);
    }
    return name;
}

/* The first tag is a serial number, such as v12, and the second has the flags. */
static bool has_tags(const char *rest)
{
    struct part tag;
    if (*rest++ != 'B')
        return false;
    return take_part(&tag, &rest) && *tag.start == 'v' &&
           tag.start + 1 + strspn(tag.start + 1, "0123456789") == tag.end && *rest == 'B';
}

char *python_name(const char *symbol)
{
    char *name = strncmp(symbol, "_ZN", 3) == 0 ? calloc(strlen(symbol), 1) : NULL, *end = name;
    if (!name)
        return NULL;
    const char *rest = symbol + 3;
    for (struct part part; take_part(&part, &rest);) {
        if (is(part, "__main__") || is(part, "_3clocals_3e"))
            continue;
        end = append(end > name ? stpcpy(end, ".") : end, part);
    }
    if (end > name && has_tags(rest))
        return name;
    free(name);
    return NULL;
}
