/* A cure for BANG C's on-chip variables. They are __shared__ to clang, which allows those no initial value.
 */
#include "frontend/rewrite/cures.h"

#include <string.h>

/* In a function the variable becomes an ordinary one, which is private to its core too, and is set whenever
 * control passes it. Otherwise it keeps its section, from which the compiler knows to place it. */
void cure_initialised_on_chip(const struct fault *fault)
{
    static const char *const spaces[] = {"nram", "wram", "ldram"};
    struct source *source = fault->source;
    bool is_automatic = syntax_function_body(source, fault->token) != NO_TOKEN &&
                        syntax_find(source, fault->token, "static") == NO_TOKEN;
    for (size_t i = 0; i < G_N_ELEMENTS(spaces); i++) {
        g_autofree char *word = g_strdup_printf("__%s__", spaces[i]);
        g_autofree char *initialised = g_strdup_printf("__BANG_INITIALISED(\"%s\")", spaces[i]);
        int found = syntax_find(source, fault->token, word);
        if (found != NO_TOKEN)
            source_replace(source, found, is_automatic ? "__attribute__((__aligned__(64)))" : initialised);
    }
}
