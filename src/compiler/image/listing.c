#include "compiler/image/listing.h"

#include <string.h>

#define SIGILS "@%#!"

static bool begins(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* LLVM escapes the quotes within a string. */
static const char *skip_string(const char *quote)
{
    return strchr(quote + 1, '"') + 1;
}

static const char *skip_name(const char *sigil)
{
    const char *end = sigil + 1;
    if (*end == '"')
        return skip_string(end);
    while (g_ascii_isalnum(*end) || *end == '_' || *end == '.' || *end == '$' || *end == '-')
        end++;
    return end;
}

static const char *find_sigil(const char *text, char sigil)
{
    while (*text != sigil)
        text = *text == '"' ? skip_string(text) : text + 1;
    return text;
}

/* In the order of the text. A symbol is not found by its name, as it need have none. */
static GPtrArray *list_symbols(LLVMModuleRef module)
{
    GPtrArray *symbols = g_ptr_array_new();
    EACH_GLOBAL (global, module)
        g_ptr_array_add(symbols, global);
    EACH_ALIAS (alias, module)
        g_ptr_array_add(symbols, alias);
    EACH_FUNCTION (function, module)
        g_ptr_array_add(symbols, function);
    return symbols;
}

static void add_definition(struct listing *listing, const GPtrArray *symbols, const char *text,
                           const char *end, char sigil)
{
    const char *name = find_sigil(text, sigil);
    struct definition *definition = g_new(struct definition, 1);
    *definition = (struct definition){g_strndup(name, skip_name(name) - name), text, end};
    g_hash_table_insert(listing->by_name, definition->name, definition);
    if (sigil != '@')
        return;
    unsigned index = g_hash_table_size(listing->by_symbol);
    g_assert(index < symbols->len);
    g_hash_table_insert(listing->by_symbol, symbols->pdata[index], definition);
}

struct listing listing_new(LLVMModuleRef module)
{
    struct listing listing = {LLVMPrintModuleToString(module),
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                              g_hash_table_new(NULL, NULL)};
    g_autoptr(GPtrArray) symbols = list_symbols(module);
    for (const char *line = listing.text, *end; (end = strchr(line, '\n')); line = end + 1) {
        while (begins(line, "define ") && !begins(end - 2, "\n}"))
            end = strchr(end + 1, '\n');
        if (begins(line, "define ") || begins(line, "declare "))
            add_definition(&listing, symbols, line, end, '@');
        else if (begins(line, "attributes "))
            add_definition(&listing, symbols, line, end, '#');
        else if (strchr(SIGILS, *line))
            add_definition(&listing, symbols, line, end, *line);
    }
    g_assert(g_hash_table_size(listing.by_symbol) == symbols->len);
    return listing;
}

void listing_free(struct listing *listing)
{
    g_hash_table_unref(listing->by_name);
    g_hash_table_unref(listing->by_symbol);
    LLVMDisposeMessage(listing->text);
}

static const struct definition *find(const struct listing *listing, const char *name, const char *end)
{
    g_autofree char *key = g_strndup(name, end - name);
    return g_hash_table_lookup(listing->by_name, key);
}

bool listing_next(const struct listing *listing, const struct definition *definition,
                  struct fragment *fragment)
{
    const char *text = fragment->end ? fragment->end : definition->text;
    if (*text == ';')
        text = strchr(text, '\n');
    if (text == definition->end)
        return false;
    bool is_name = strchr(SIGILS, *text);
    const char *end = is_name        ? skip_name(text)
                      : *text == '"' ? skip_string(text)
                                     : text + 1 + strcspn(text + 1, SIGILS "\";\n");
    *fragment = (struct fragment){text, end, is_name ? find(listing, text, end) : NULL};
    return true;
}
