/* The report for a terminal: the few findings that matter, then a row for each kernel. */
#include "profile/report/report.h"
#include "report/output.h"

#include <string.h>

enum {
    MAX_SHOWN = 5,
    MAX_KERNELS = 20,
    WIDTH = 100,
    MAX_NAME = 44,
    MAX_SOURCE = 90,
    MAX_SOURCE_IN_TABLE = 60
};

struct terminal {
    FILE *stream;
    const char *bold, *faint, *plain;
};

static const char *shorten(const char *text, long most)
{
    return g_utf8_strlen(text, -1) <= most
               ? text
               : say("%.*s...", (int)(g_utf8_offset_to_pointer(text, most - 3) - text), text);
}

/* A long name loses its namespaces first. */
static const char *brief_name(const char *name)
{
    const char *scope =
        strlen(name) > MAX_NAME ? g_strrstr_len(name, (gssize)strcspn(name, "<"), "::") : NULL;
    return shorten(scope ? scope + strlen("::") : name, MAX_NAME);
}

static const char *source_of(json_t *line, long most)
{
    const char *text = text_at(line, "source");
    return shorten(printable(text + strspn(text, " \t")), most);
}

static void write_paragraph(FILE *stream, const char *margin, const char *text)
{
    g_auto(GStrv) words = g_strsplit(printable(text), " ", -1);
    size_t column = 0;
    for (char **word = words; *word; word++) {
        if (column > 0 && column + strlen(*word) >= WIDTH) {
            fputc('\n', stream);
            column = 0;
        }
        column += fprintf(stream, "%s%s", column ? " " : margin, *word);
    }
    fputc('\n', stream);
}

static void write_finding(const struct terminal *t, json_t *report, json_t *finding, size_t number)
{
    const char *file = text_at(finding, "file");
    size_t line = (size_t)number_at(finding, "line");
    const char *place = !*text_at(finding, "kernel") ? "the program"
                        : line ? say("%s:%zu, in %s", file, line, brief_name(text_at(finding, "kernel")))
                               : text_at(finding, "kernel");
    fprintf(t->stream, "\n%s%zu. %s%s [%s]\n", t->bold, number, printable(place), t->plain,
            printable(text_at(finding, "kind")));
    json_t *text = json_array_get(json_object_get(json_object_get(report, "sources"), file), line - 1);
    json_auto_t *quoted = json_pack("{s:O?}", "source", text);
    if (text)
        fprintf(t->stream, "   %s| %s%s\n", t->faint, source_of(quoted, MAX_SOURCE), t->plain);
    write_paragraph(t->stream, "   ", text_at(finding, "message"));
    write_paragraph(t->stream, "   ", say("Cure: %s", text_at(finding, "help")));
}

/* One finding of a kind stands for the same on other lines of its kernel, and one small grid for all. */
static void write_findings(const struct terminal *t, json_t *report, bool all)
{
    json_t *findings = json_object_get(report, "findings");
    g_autoptr(GHashTable) said = g_hash_table_new(NULL, NULL);
    size_t shown = 0;
    EACH_ELEMENT (finding, findings) {
        const char *kind = text_at(finding, "kind");
        const char *key =
            say("%s %s", kind, strcmp(kind, "small-grid") == 0 ? "" : text_at(finding, "symbol"));
        if (all || (shown < MAX_SHOWN && g_hash_table_add(said, (void *)key)))
            write_finding(t, report, finding, ++shown);
    }
    if (shown < json_array_size(findings))
        fprintf(t->stream, "\n%zu more; --lines shows them all.\n", json_array_size(findings) - shown);
    else if (shown == 0)
        fputs("\nNo findings: the counts show no waste worth curing.\n", t->stream);
}

static double sum_of(const json_t *counts, const char *space, const char *what)
{
    return number_at(counts, say("%s_load_%s", space, what)) +
           number_at(counts, say("%s_store_%s", space, what)) +
           number_at(counts, say("%s_atomic_%s", space, what));
}

#define COUNT_HEADINGS "requests", "sectors", "used", "wavefronts", "conflicts", "lanes", "flops"
#define COUNT_CELLS(counts, launches)                                                                 \
    cell(sum_of(counts, "global", "requests") / (launches)),                                          \
        cell(sum_of(counts, "global", "sectors") / (launches)),                                       \
        say_share(number_at(counts, "used_share"), number_at(counts, "global_bytes") > 0),            \
        cell(sum_of(counts, "shared", "wavefronts") / (launches)),                                    \
        cell(sum_of(counts, "shared", "conflicts") / (launches)),                                     \
        number_at(counts, "active_lanes") > 0 ? say("%.1f", number_at(counts, "active_lanes")) : "-", \
        cell((number_at(counts, "float_operations") + number_at(counts, "double_operations")) / (launches))

static const char *cell(double count)
{
    return count > 0 ? say_count(count) : "-";
}

static void write_table(const struct terminal *t, const char *title, const GPtrArray *rows,
                        const char *alignment)
{
    if (rows->len < 2)
        return;
    fprintf(t->stream, "\n%s%s%s\n", t->bold, printable(title), t->plain);
    table_write(rows, alignment, t->stream);
}

static const char *shape_of(json_t *kernel)
{
    json_t *all = json_object_get(kernel, "configurations"), *first = json_array_get(all, 0);
    return say("%s of %s%s", say_sides(json_object_get(first, "grid")),
               say_sides(json_object_get(first, "block")), json_array_size(all) > 1 ? ", ..." : "");
}

static int slower_first(const void *a, const void *b)
{
    double first = number_at(json_object_get(*(json_t *const *)a, "model"), "least_seconds");
    double second = number_at(json_object_get(*(json_t *const *)b, "model"), "least_seconds");
    return (first < second) - (first > second);
}

static void write_kernels(const struct terminal *t, json_t *report, bool all)
{
    g_autoptr(GPtrArray) kernels = g_ptr_array_new(), counts = g_ptr_array_new_with_free_func(g_free),
                         models = g_ptr_array_new_with_free_func(g_free);
    EACH_ELEMENT (kernel, json_object_get(report, "kernels"))
        if (json_object_get(kernel, "model"))
            g_ptr_array_add(kernels, kernel);
    unsigned omitted = all || kernels->len <= MAX_KERNELS ? 0 : kernels->len - MAX_KERNELS;
    if (omitted)
        g_ptr_array_sort(kernels, slower_first);
    g_ptr_array_set_size(kernels, (int)(kernels->len - omitted));
    table_add(counts, "kernel", "launches", COUNT_HEADINGS, NULL);
    table_add(models, "kernel", "blocks of threads", "occupancy", "flops/byte", "at least", "bound by", NULL);
    EACH_IN (json_t, kernel, kernels) {
        const char *name = brief_name(text_at(kernel, "name"));
        double launches = MAX(1, number_at(kernel, "launches"));
        json_t *model = json_object_get(kernel, "model");
        table_add(counts, name, say_count(launches), COUNT_CELLS(kernel, launches), NULL);
        table_add(models, name, shape_of(kernel), say_share(number_at(model, "occupancy"), 1),
                  cell(number_at(model, "operations_per_memory_byte")),
                  say_seconds(number_at(model, "least_seconds") / launches), text_at(model, "bound_by"),
                  NULL);
    }
    write_table(t, "Counted, for one launch", counts, "lrrrrrrrr");
    write_table(t,
                say("A model of the %s, for one launch (not a measurement; registers are left out)",
                    text_at(json_object_get(report, "card"), "name")),
                models, "llrrrl");
    if (omitted)
        fprintf(t->stream, "\n%u lighter kernels are left out; --lines shows them all.\n", omitted);
}

static const char *place_of(json_t *kernel, json_t *line)
{
    g_autofree char *name = g_path_get_basename(text_at(line, "file"));
    bool is_elsewhere = strcmp(text_at(line, "file"), text_at(kernel, "file")) != 0;
    return say("%s%s%.0f", is_elsewhere ? name : "", is_elsewhere ? ":" : "", number_at(line, "line"));
}

static void write_lines(const struct terminal *t, json_t *kernel)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    table_add(rows, "line", COUNT_HEADINGS, "divergent", "atomics", "", NULL);
    double launches = MAX(1, number_at(kernel, "launches"));
    EACH_ELEMENT (line, json_object_get(kernel, "lines"))
        if (number_at(line, "warp_instructions") > 0)
            table_add(rows, place_of(kernel, line), COUNT_CELLS(line, launches),
                      cell(number_at(line, "divergent_branches") / launches),
                      cell(number_at(line, "atomic_operations") / launches),
                      source_of(line, MAX_SOURCE_IN_TABLE), NULL);
    write_table(t, say("%s, in %s, for one launch", text_at(kernel, "name"), text_at(kernel, "file")), rows,
                "rrrrrrrrrrl");
}

static void write_tasks(const struct terminal *t, json_t *kernel)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    table_add(rows, "line", "what", "calls", "in all", "for each", NULL);
    EACH_ELEMENT (line, json_object_get(kernel, "lines")) {
        const char *place = place_of(kernel, line);
        EACH_ELEMENT (v, json_object_get(line, "on_chip"))
            table_add(rows, place, say("%s in %s", text_at(v, "name"), text_at(v, "memory")), "",
                      say_bytes(number_at(v, "bytes")), NULL);
        EACH_ELEMENT (c, json_object_get(line, "copies"))
            table_add(rows, place, say("%s %s", text_at(c, "name"), text_at(c, "direction")),
                      say_count(number_at(c, "calls")), say_bytes(number_at(c, "bytes")),
                      say_bytes(number_at(c, "bytes") / MAX(1, number_at(c, "calls"))), NULL);
        EACH_ELEMENT (i, json_object_get(line, "intrinsics"))
            table_add(rows, place, text_at(i, "name"), say_count(number_at(i, "calls")),
                      say("%s elements", say_count(number_at(i, "elements"))),
                      say_count(number_at(i, "elements") / MAX(1, number_at(i, "calls"))), NULL);
    }
    const char *key = NULL;
    json_t *bytes = NULL, *capacities = json_object_get(kernel, "on_chip_capacity");
    json_object_foreach (json_object_get(kernel, "copied_bytes"), key, bytes)
        table_add(rows, "all", key, "", say_bytes(json_number_value(bytes)), NULL);
    json_object_foreach (json_object_get(kernel, "on_chip_bytes"), key, bytes)
        table_add(rows, "all", key, "", say_bytes(json_number_value(bytes)),
                  number_at(capacities, key) > 0 ? say("of %s", say_bytes(number_at(capacities, key))) : "",
                  NULL);
    double launches = number_at(kernel, "launches");
    write_table(t,
                say("%s, in %s, over %.0f launch%s", text_at(kernel, "name"), text_at(kernel, "file"),
                    launches, launches == 1 ? "" : "es"),
                rows, "rlrrr");
}

void report_write_summary(json_t *report, FILE *stream, bool with_lines)
{
    bool colours = output_has_colour(stream);
    struct terminal t = colours ? (struct terminal){stream, "\033[1m", "\033[36m", "\033[0m"}
                                : (struct terminal){stream, "", "", ""};
    json_t *kernels = json_object_get(report, "kernels");
    if (json_array_size(kernels) > 0)
        write_findings(&t, report, with_lines);
    write_kernels(&t, report, with_lines);
    EACH_ELEMENT (kernel, kernels)
        if (json_object_get(kernel, "copied_bytes"))
            write_tasks(&t, kernel);
        else if (with_lines)
            write_lines(&t, kernel);
    if (json_array_size(kernels) > 0 && json_array_size(json_object_get(report, "notes")) > 0)
        fputc('\n', stream);
    EACH_ELEMENT (note, json_object_get(report, "notes"))
        if (json_is_string(note))
            write_paragraph(stream, "", say("Note: %s.", json_string_value(note)));
}
