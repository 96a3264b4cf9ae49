/* Source files as users save them: with a BOM or CRLF, and in UTF-8 or GBK. */
#include "profile/report/report.h"

#include <glib/gstdio.h>
#include <string.h>

enum { MAX_SOURCE_BYTES = 8 << 20 };

static char **read_lines(const char *path)
{
    g_autofree char *bytes = NULL;
    GStatBuf file;
    gsize size = 0;
    if (g_stat(path, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size > MAX_SOURCE_BYTES ||
        !g_file_get_contents(path, &bytes, &size, NULL))
        return NULL;
    g_autofree char *converted = g_utf8_validate(bytes, -1, NULL)
                                     ? NULL
                                     : g_convert(bytes, (gssize)size, "UTF-8", "GB18030", NULL, NULL, NULL);
    g_autofree char *text = converted ? g_steal_pointer(&converted) : g_utf8_make_valid(bytes, (gssize)size);
    return g_regex_split_simple(
        "\r\n|\r|\n", text + (g_str_has_prefix(text, UTF8_BOM) ? strlen(UTF8_BOM) : 0), G_REGEX_RAW, 0);
}

char **source_lines(const char *path)
{
    static GHashTable *files;
    if (!files)
        files = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(files, path))
        g_hash_table_insert(files, g_strdup(path), (void *)read_lines(path));
    return g_hash_table_lookup(files, path);
}
