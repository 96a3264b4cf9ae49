#include "frontend/base/words.h"

Words *words_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

/* The NULL lies just past the end, where it is no part of the list. */
const char *const *words_list(const Words *words)
{
    Words *growing = (Words *)words;
    g_ptr_array_add(growing, NULL);
    growing->len--;
    return (const char *const *)words->pdata;
}

void words_add_list(Words *words, const char *const *list)
{
    for (; *list; list++)
        g_ptr_array_add(words, g_strdup(*list));
}

void words_append(Words *words, const Words *more)
{
    words_add_list(words, words_list(more));
}

void words_format(Words *words, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(words, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

bool word_begins_with_any(const char *word, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (g_str_has_prefix(word, *prefixes))
            return true;
    return false;
}
