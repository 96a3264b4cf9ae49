/* An input is a source, x.cu, then a line of "----", then what clang might say of it. */
#include "frontend/rewrite/rewrite.h"
#include "fuzzer.h"

#include <string.h>

#define SEPARATOR "\n----\n"

static GString *source;
static const char *messages;

static unsigned count_lines(const char *text, size_t size)
{
    unsigned count = 0;
    for (size_t i = 0; i < size; i++)
        count += text[i] == '\n';
    return count;
}

// NOLINTBEGIN(misc-use-internal-linkage): the linker calls for them

gboolean __wrap_g_file_get_contents(const char *path, char **text, gsize *size, GError **error G_GNUC_UNUSED)
{
    *text = strcmp(path, "log") == 0 ? g_strdup(messages) : g_memdup2(source->str, source->len + 1);
    if (size)
        *size = source->len;
    return true;
}

/* Compiling the same patterns again would take nearly all of the time. */
GRegex *__real_g_regex_new(const char *pattern, int compiling, int matching, GError **error);
GRegex *__wrap_g_regex_new(const char *pattern, int compiling, int matching, GError **error)
{
    static GHashTable *compiled;
    compiled = compiled ? compiled : g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(compiled, pattern))
        g_hash_table_insert(compiled, g_strdup(pattern),
                            __real_g_regex_new(pattern, compiling, matching, error));
    return g_regex_ref(g_hash_table_lookup(compiled, pattern));
}

/* Every line keeps its number. */
char *__wrap_scratch_write(const char *name, const char *text, gssize length)
{
    g_assert(count_lines(text, length) == count_lines(source->str, source->len));
    return g_strdup(name);
}

// NOLINTEND(misc-use-internal-linkage)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) input = source = g_string_new_len((const char *)data, (gssize)size);
    const char *separator = memmem(input->str, size, SEPARATOR, strlen(SEPARATOR));
    messages = separator ? separator + strlen(SEPARATOR) : "";
    g_string_truncate(source, separator ? (size_t)(separator - input->str) : size);

    g_autoptr(GPtrArray) diagnostics = diagnostics_new();
    diagnostics_read(diagnostics, "log");
    struct rewriter *rewriter = rewriter_new();
    rewriter_add_file(rewriter, "x.cu");
    if (rewriter_cure(rewriter, diagnostics))
        rewriter_cure(rewriter, diagnostics);
    rewriter_free(rewriter);
    return 0;
}
