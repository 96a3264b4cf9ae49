/* Two reports side by side. Counts are for one launch, so the runs may differ in length. */
#include "profile/report/report.h"

#include <string.h>

struct pair {
    json_t *before, *after;
    GPtrArray *rows;
};

static void add_row(const struct pair *p, const char *label, double before, double after,
                    const char *(*spell)(double))
{
    if (before == after)
        return;
    const char *change = before == 0          ? "new"
                         : after == 0         ? "gone"
                         : after > 2 * before ? say("%.3gx", after / before)
                                              : say("%+.3g%%", 100 * (after - before) / before);
    table_add(p->rows, label, spell(before), spell(after), change, NULL);
}

static void add_count(const struct pair *p, const char *table, const char *key, const char *label,
                      const char *(*spell)(double))
{
    double before = number_at(table ? json_object_get(p->before, table) : p->before, key);
    double after = number_at(table ? json_object_get(p->after, table) : p->after, key);
    add_row(p, label, before / MAX(1, number_at(p->before, "launches")),
            after / MAX(1, number_at(p->after, "launches")), spell);
}

static void add_table(const struct pair *p, const char *table, bool is_by_launch,
                      const char *(*spell)(double))
{
    json_auto_t *keys = json_object();
    json_t *before = json_object_get(p->before, table), *after = json_object_get(p->after, table),
           *unused = NULL;
    json_object_update(keys, before);
    json_object_update(keys, after);
    const char *key = NULL;
    json_object_foreach (keys, key, unused)
        if (is_by_launch)
            add_count(p, table, key, key, spell);
        else
            add_row(p, key, number_at(before, key), number_at(after, key), spell);
}

static const char *say_percent(double share)
{
    return say_share(share, 1);
}

static void add_models(const struct pair *p)
{
    json_t *before = json_object_get(p->before, "model"), *after = json_object_get(p->after, "model");
    const char *card = text_at(before, "card");
    if (!*card || strcmp(card, text_at(after, "card")) != 0)
        return;
    add_row(p, say("occupancy (model of the %s)", card), number_at(before, "occupancy"),
            number_at(after, "occupancy"), say_percent);
    add_count(p, "model", "least_seconds", say("least time (model of the %s)", card), say_seconds);
}

static void compare_kernels(json_t *before, json_t *after, FILE *stream)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    struct pair p = {before, after, rows};
    table_add(rows, "for one launch", "before", "after", "change", NULL);
#define METRIC(name, label) add_count(&p, NULL, #name, label, say_count);
#include "profile/metrics.def"
#undef METRIC
    add_row(&p, "share of bytes used", number_at(before, "used_share"), number_at(after, "used_share"),
            say_percent);
    add_row(&p, "active lanes", number_at(before, "active_lanes"), number_at(after, "active_lanes"),
            say_count);
    add_table(&p, "copied_bytes", true, say_bytes);
    add_table(&p, "intrinsic_elements", true, say_count);
    add_table(&p, "on_chip_bytes", false, say_bytes);
    add_models(&p);
    const char *name = text_at(before, "name"), *other = text_at(after, "name");
    fprintf(stream, "%s%s\n", printable(strcmp(name, other) == 0 ? name : say("%s -> %s", name, other)),
            rows->len > 1 ? "" : ": no change");
    if (rows->len > 1)
        table_write(rows, "lrrr", stream);
}

/* Takes from `kernels` the one that agrees in `key`. */
static json_t *take_match(GPtrArray *kernels, json_t *wanted, const char *key)
{
    for (unsigned i = 0; i < kernels->len; i++)
        if (strcmp(text_at(kernels->pdata[i], key), text_at(wanted, key)) == 0)
            return g_ptr_array_steal_index(kernels, i);
    return NULL;
}

void report_write_comparison(json_t *before, json_t *after, FILE *stream)
{
    g_autoptr(GPtrArray) old = g_ptr_array_new(), new = g_ptr_array_new();
    EACH_ELEMENT (kernel, json_object_get(after, "kernels"))
        g_ptr_array_add(new, kernel);
    EACH_ELEMENT (kernel, json_object_get(before, "kernels")) {
        json_t *match = take_match(new, kernel, "symbol");
        match = match ? match : take_match(new, kernel, "name");
        if (match)
            compare_kernels(kernel, match, stream);
        else
            g_ptr_array_add(old, kernel);
    }
    if (old->len == 1 && new->len == 1) { /* a rewrite often has a new name */
        compare_kernels(old->pdata[0], new->pdata[0], stream);
        return;
    }
    EACH_IN (json_t, kernel, old)
        fprintf(stream, "%s: only in the first report\n", printable(text_at(kernel, "name")));
    EACH_IN (json_t, kernel, new)
        fprintf(stream, "%s: only in the second report\n", printable(text_at(kernel, "name")));
}
