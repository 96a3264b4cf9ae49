/* Columns for a terminal, and cells for CSV. */
#include "profile/report/report.h"

#include <string.h>

enum { MAX_COLUMNS = 16 };

typedef const char *Cell;

/* What comes from a program or its source must not drive the terminal. */
const char *printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) safe = g_string_new("");
    for (const char *at = valid; *at; at = g_utf8_next_char(at))
        g_string_append_unichar(safe, g_unichar_iscntrl(g_utf8_get_char(at)) ? ' ' : g_utf8_get_char(at));
    return g_intern_string(safe->str);
}

const char *csv_quote(const char *text)
{
    g_autoptr(GString) cell = g_string_new(text);
    g_string_replace(cell, "\"", "\"\"", 0);
    return say("\"%s\"", cell->str);
}

static int width_of(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += 1 + g_unichar_iswide(g_utf8_get_char(text));
    return width;
}

void table_add(GPtrArray *rows, ...)
{
    const char **cells = g_new0(const char *, MAX_COLUMNS + 1), *cell = NULL;
    va_list arguments;
    va_start(arguments, rows);
    for (size_t i = 0; i < MAX_COLUMNS && (cell = va_arg(arguments, const char *)); i++)
        cells[i] = printable(cell);
    va_end(arguments);
    g_ptr_array_add(rows, (void *)cells);
}

void table_write(const GPtrArray *rows, const char *alignment, FILE *stream)
{
    int widths[MAX_COLUMNS] = {0};
    EACH_IN (Cell, cells, rows)
        for (size_t i = 0; cells[i]; i++)
            widths[i] = MAX(widths[i], width_of(cells[i]));
    EACH_IN (Cell, cells, rows) {
        g_autoptr(GString) row = g_string_new("");
        for (size_t i = 0; cells[i]; i++) {
            int padding = widths[i] - width_of(cells[i]), before = alignment[i] == 'r' ? padding : 0;
            g_string_append_printf(row, "  %*s%s%*s", before, "", cells[i], padding - before, "");
        }
        fprintf(stream, "%s\n", g_strchomp(row->str));
    }
}
