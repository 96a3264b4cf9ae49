/* Cures for declarations. */
#include "frontend/rewrite/cures.h"

#include <string.h>

static bool erase_word(struct source *source, int within, const char *word)
{
    int found = syntax_find(source, within, word);
    if (found != NO_TOKEN)
        source_erase(source, found, found);
    return found != NO_TOKEN;
}

static void give_raw_storage(struct source *source, int declarator, int semicolon)
{
    const char *name = source_token(source, declarator)->text;
    g_autofree char *type = g_strconcat("__heddle_type_of_", name, NULL);
    g_autofree char *storage = g_strdup_printf(" __HEDDLE_RAW_SHARED(%s, %s);", name, type);
    source_replace(source, declarator, type);
    source_append(source, semicolon, storage);
}

/* nvcc never runs the constructor of a __shared__ object. The declaration becomes a typedef, from which the
 * prelude's macro makes storage that has no constructor and a reference to it. */
void cure_shared_constructor(const struct fault *fault)
{
    struct source *source = fault->source;
    int shared = syntax_find(source, fault->token, "__shared__"), end = syntax_end(source, fault->token);
    if (shared == NO_TOKEN || !source_is(source, end, ";") || syntax_find(source, shared, "=") != NO_TOKEN)
        return;
    source_replace(source, shared, "typedef");
    erase_word(source, shared, "static");
    erase_word(source, shared, "__device__");
    for (int i = shared; i != NO_TOKEN && i < end; i = syntax_step(source, i, 1)) {
        const char *next = source_token(source, i + 1)->text;
        if (strchr("<([", *source_token(source, i)->text))
            i = syntax_partner(source, i);
        else if (source_token(source, i)->kind == TOKEN_NAME && strchr("[,;", *next))
            give_raw_storage(source, i, end);
    }
}

/* nvcc takes `extern __shared__ int tile[32]` as a definition. */
void cure_sized_extern_shared(const struct fault *fault)
{
    erase_word(fault->source, fault->token, "extern");
}

/* `static alignas(16) __shared__ float tile[]`: C++ wants the alignment first. */
void cure_late_alignas(const struct fault *fault)
{
    struct source *source = fault->source;
    int start = syntax_start(source, fault->token), close = syntax_partner(source, fault->token + 1);
    if (!source_is(source, fault->token, "alignas") || close == NO_TOKEN || start == fault->token)
        return;
    size_t offset = source_token(source, fault->token)->offset;
    g_autofree char *text =
        g_strndup(source->text->str + offset, source_token(source, close)->offset + 1 - offset);
    if (strchr(text, '\n'))
        return;
    source_insert(source, start, text);
    source_erase(source, fault->token, close);
}

/* A local `__device__ __shared__` variable is just a shared one, and a parameter's space means nothing. */
void cure_local_device_shared(const struct fault *fault)
{
    struct source *source = fault->source;
    if (source_is(source, fault->token, "__constant__") &&
        syntax_function_body(source, fault->token) == NO_TOKEN)
        source_erase(source, fault->token, fault->token);
    else if (syntax_find(source, fault->token, "__shared__") != NO_TOKEN)
        erase_word(source, fault->token, "__device__");
}

static bool holds_only_zeros(const struct source *source, int open, int close)
{
    for (int i = open + 1; i < close; i++)
        if (!g_regex_match_simple("^([{},]|0[.0]*[fFuUlL]*|false|NULL|nullptr)$",
                                  source_token(source, i)->text, G_REGEX_RAW, 0))
            return false;
    return true;
}

/* `int counts[n] = {0};` is zeroed by a statement after it. Other values go to a second array, to be copied.
 */
void cure_initialised_array(const struct fault *fault)
{
    struct source *source = fault->source;
    int open = syntax_end(source, fault->token), close = syntax_partner(source, open);
    int first = open - source_is(source, open - 1, "="), name = first - 1;
    while (source_is(source, name, "]"))
        name = syntax_partner(source, name) - 1;
    int semicolon = close;
    while (semicolon != NO_TOKEN && !source_is(source, semicolon, ";"))
        semicolon = syntax_step(source, semicolon, 1);
    if (!source_is(source, name + 1, "[") || semicolon == NO_TOKEN)
        return;
    const char *array = source_token(source, name)->text;
    g_autofree char *zeroing = g_strdup_printf(" __builtin_memset(%s, 0, sizeof %s);", array, array);
    if (holds_only_zeros(source, open, close)) {
        source_erase(source, first, close);
        source_append(source, semicolon, zeroing);
    } else if (semicolon == close + 1) {
        g_autofree char *start = g_strdup_printf(";%s { __typeof__(*%s) __first[] ", zeroing, array);
        g_autofree char *copy = g_strdup_printf(" __builtin_memcpy(%s, __first, sizeof __first); }", array);
        source_insert(source, first, start);
        source_append(source, semicolon, copy);
    }
}

/* An enumeration may hold any value of its underlying type, once it names one. */
void cure_enum_range(const struct fault *fault)
{
    for (unsigned n = 0; n < fault->sources->len; n++) {
        struct source *source = fault->sources->pdata[n];
        for (int i = 0; i < source_length(source); i++) {
            int brace = source_is(source, i + 1, "{") ? i + 1 : i + 2;
            if (source_is(source, i, "enum") && source_is(source, brace, "{") &&
                (source_is(source, i + 1, fault->name) ||
                 source_is(source, syntax_partner(source, brace) + 1, fault->name)))
                source_insert(source, brace, ": int ");
        }
    }
}

static bool is_member(const struct source *source, int declaration)
{
    int brace = syntax_enclosing(source, declaration);
    return syntax_find(source, declaration, "static") == NO_TOKEN && brace != NO_TOKEN &&
           (syntax_find(source, brace, "struct") != NO_TOKEN ||
            syntax_find(source, brace, "class") != NO_TOKEN) &&
           syntax_function_body(source, declaration) == NO_TOKEN;
}

static bool is_arithmetic(const struct source *source, int first, int end, const Words *constants)
{
    for (int i = first; i < end; i++) {
        const struct token *token = source_token(source, i);
        if (token->kind != TOKEN_NUMBER && !strchr("+-*/().", *token->text) &&
            !g_strv_contains(words_list(constants), token->text))
            return false;
    }
    return source_is(source, end, ";");
}

/* nvcc takes `const float scale = 2.5f;` for a constant, which may give an array its size. */
void cure_constant_real(const struct fault *fault)
{
    g_autoptr(Words) constants = words_new();
    for (unsigned n = fault->sources->len; n-- > 0;) {
        struct source *source = fault->sources->pdata[n];
        for (int i = 0; i < source_length(source); i++) {
            if (!source_is(source, i, "const") || !source_is(source, i + 3, "=") ||
                !is_arithmetic(source, i + 4, syntax_end(source, i), constants) || is_member(source, i))
                continue;
            words_add(constants, source_token(source, i + 2)->text);
            if (source_is(source, i + 1, "float") || source_is(source, i + 1, "double"))
                source_replace(source, i, "constexpr");
        }
    }
}

/* gcc only warns about `main(unsigned argc, char *argv)`. */
void cure_main_parameter(const struct fault *fault)
{
    struct source *source = fault->source;
    int type = fault->token + 2;
    if (!source_is(source, fault->token, "main"))
        return;
    if (g_str_equal(fault->name, "first") && source_is(source, type, "unsigned"))
        source_replace(source, type, "signed");
    int close = syntax_partner(source, type - 1), levels = 0;
    for (int i = type; i < close; i++)
        levels += source_is(source, i, "*") || source_is(source, i, "[");
    for (int i = type; i < close && levels == 1; i++)
        if (source_is(source, i, "char"))
            source_append(source, i, " *");
}

/* A program defines fmaxf for the device. A condition makes it another overload than Heddle's, and the
 * better. */
void cure_own_library_function(const struct fault *fault)
{
    struct source *source = fault->source;
    int close = syntax_partner(source, fault->token + 1);
    if (!fault->other_source && source_is(source, fault->token, fault->name) &&
        source_is(source, close, ")") && source_is(source, close + 1, "{") &&
        syntax_find(source, close, "__device__") != NO_TOKEN)
        source_append(source, close, " __attribute__((__enable_if__(true, \"\")))");
}

/* texture<float, 2> t. Clang stops after twenty errors, so the first cures them all. */
void cure_retired_reference(const struct fault *fault)
{
    for (unsigned n = 0; n < fault->sources->len; n++) {
        struct source *source = fault->sources->pdata[n];
        for (int i = 0; i < source_length(source); i++)
            if (source_is(source, i, fault->name) && source_is(source, i + 1, "<") &&
                source_token(source, i + 2)->kind == TOKEN_NAME &&
                (source_is(source, i + 3, ",") || source_is(source, i + 3, ">") ||
                 source_token(source, i + 3)->kind == TOKEN_NAME))
                source_insert(source, i, "__heddle_");
    }
}
