/* The report for people. */
#include "check/report/report.h"
#include "report/names.h"
#include "report/output.h"

#include <inttypes.h>
#include <string.h>

enum { GUTTER = 5, MAX_LINE_BYTES = 400, REPLACEMENT_CHARACTER = 0xfffd };

struct page {
    FILE *stream;
    const char *margin;
    const char *alarm, *aside, *bold, *plain; /* colours */
};

G_GNUC_PRINTF(2, 3) static void put(const struct page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs(page->margin, page->stream);
    vfprintf(page->stream, format, arguments);
    fputc('\n', page->stream);
    va_end(arguments);
}

/* Names, paths and source lines are the program's, and must not drive the terminal or reorder what it shows.
 */
static char *disarm(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *safe = g_string_new("");
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        bool is_control = g_unichar_iscntrl(c) || g_unichar_type(c) == G_UNICODE_FORMAT;
        g_string_append_unichar(safe, is_control && c != '\t' ? REPLACEMENT_CHARACTER : c);
    }
    return g_string_free(safe, false);
}

static char *read_line(const struct place *place)
{
    g_autofree char *text = NULL;
    if (!g_file_test(place->path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(place->path, &text, NULL, NULL))
        return NULL;
    const char *line = text;
    for (unsigned number = 1; line && number < place->line; number++)
        line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL;
    return line && strcspn(line, "\r\n") <= MAX_LINE_BYTES ? g_strndup(line, strcspn(line, "\r\n")) : NULL;
}

/* Blanks as wide as the text before a column, which counts bytes. */
static char *indent_to(const char *line, unsigned column)
{
    size_t before = column ? MIN(column - 1, strlen(line)) : strspn(line, " \t");
    g_autofree char *valid = g_utf8_make_valid(line, (gssize)before);
    GString *blanks = g_string_new("");
    for (const char *at = valid; *at; at = g_utf8_next_char(at))
        g_string_append(blanks, *at == '\t' ? "\t" : g_unichar_iswide(g_utf8_get_char(at)) ? "  " : " ");
    return g_string_free(blanks, false);
}

static char *describe(const struct place *place)
{
    g_autofree char *path = names_short_path(place->path);
    g_autoptr(GString) text = g_string_new(place->path ? path : "an unknown place");
    if (place->line)
        g_string_append_printf(text, ":%u", place->line);
    if (place->column)
        g_string_append_printf(text, ":%u", place->column);
    if (place->function && *place->function)
        g_string_append_printf(text, ", in %s", place->function);
    if (place->path && !place->line)
        g_string_append(text, " (built without line tables)");
    return disarm(text->str);
}

static void write_place(const struct page *page, const struct place *place, bool is_first)
{
    const char *colour = is_first ? page->alarm : page->aside;
    g_autofree char *where = describe(place), *line = place->line ? read_line(place) : NULL;
    put(page, "%*s%s%s%s %s", GUTTER - 1, "", page->aside, is_first ? "-->" : ":::", page->plain, where);
    g_autofree char *blanks = line ? indent_to(line, place->column) : g_strdup("");
    g_autofree char *shown = line ? disarm(line) : NULL, *label = disarm(place->label);
    if (shown)
        put(page, "%s%*u |%s %s", page->aside, GUTTER, place->line, page->plain, shown);
    put(page, "%s%*s |%s %s%s^ %s%s", page->aside, GUTTER, "", page->plain, blanks, colour, label,
        page->plain);
    for (const struct place *caller = place->caller; caller; caller = caller->caller) {
        g_autofree char *from = describe(caller);
        put(page, "%s%*s |%s called from %s", page->aside, GUTTER, "", page->plain, from);
    }
}

static void write_finding(const struct page *page, const struct finding *finding)
{
    g_autofree char *message = disarm(finding->message), *kernel = disarm(finding->kernel);
    g_autofree char *help = disarm(finding->help);
    put(page, "%serror[%s]%s%s: %s%s", page->alarm, kind_spelling(finding->kind), page->plain, page->bold,
        message, page->plain);
    for (unsigned i = 0; i < finding->places->len; i++)
        write_place(page, finding->places->pdata[i], i == 0);
    if (finding->count > 1)
        put(page, "%*s = %snote%s: this happened %" PRIu64 " times%s%s", GUTTER, "", page->bold, page->plain,
            finding->count, *kernel ? ", first in the kernel " : "", kernel);
    else if (*kernel)
        put(page, "%*s = %snote%s: in the kernel %s", GUTTER, "", page->bold, page->plain, kernel);
    put(page, "%*s = %shelp%s: %s", GUTTER, "", page->bold, page->plain, help);
    put(page, "%s", "");
}

void report_write_text(const struct report *report, FILE *stream, const char *margin, unsigned limit)
{
    struct page page = {stream, margin, "", "", "", ""};
    if (output_has_colour(stream))
        page = (struct page){stream, margin, "\033[1;31m", "\033[1;34m", "\033[1m", "\033[0m"};
    for (unsigned i = 0; i < report->findings->len && (limit == 0 || i < limit); i++)
        write_finding(&page, report->findings->pdata[i]);
    for (unsigned i = 0; i < report->gaps->len; i++) {
        g_autofree char *gap = disarm(report->gaps->pdata[i]);
        put(&page, "%snot checked%s: %s", page.alarm, page.plain, gap);
    }
}
