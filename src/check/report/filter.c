/* Chooses the findings that the user wants, and leaves one for each cause. */
#include "check/report/report.h"
#include "report/names.h"

#include <string.h>

enum { MAX_LINES_OF_ONE_CAUSE = 3 };

struct suppression {
    unsigned kinds;
    GRegex *pattern;
};

struct filter filter_new(void)
{
    return (struct filter){ALL_KINDS, g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()};
}

char *filter_parse_kinds(const char *list, unsigned *kinds)
{
    g_auto(GStrv) words = g_strsplit(*list ? list : ",", ",", -1);
    *kinds = 0;
    for (char **word = words; *word; word++) {
        unsigned kind = 0;
        while (kind < FINDING_KINDS && !g_str_equal(g_strstrip(*word), kind_spelling(kind)))
            kind++;
        if (kind == FINDING_KINDS && !g_str_equal(*word, "*")) {
            GString *problem = g_string_new("");
            g_string_printf(problem, "there is no kind '%s'; choose from", *word);
            for (kind = 0; kind < FINDING_KINDS; kind++)
                g_string_append_printf(problem, "%s %s", kind ? "," : "", kind_spelling(kind));
            return g_string_free(problem, false);
        }
        *kinds |= kind == FINDING_KINDS ? ALL_KINDS : 1U << kind;
    }
    return NULL;
}

static char *add_suppression(struct filter *filter, char *line)
{
    char *colon = strchr(line, ':');
    if (!colon || !colon[1])
        return g_strdup("expected KIND:PATTERN");
    *colon = '\0';
    struct suppression *suppression = g_new(struct suppression, 1);
    suppression->pattern = names_glob(g_strstrip(colon + 1));
    g_ptr_array_add(filter->suppressions, suppression);
    return filter_parse_kinds(line, &suppression->kinds);
}

char *filter_read_suppressions(struct filter *filter, const char *path)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    g_autofree char *text = NULL;
    gsize length = 0;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(path, &text, &length, &error))
        return g_strdup(error->message);
    if (strlen(text) != length)
        return g_strdup_printf("%s holds zero bytes; save it as UTF-8", path);
    g_auto(GStrv) lines =
        g_strsplit(text + (g_str_has_prefix(text, byte_order_mark) ? strlen(byte_order_mark) : 0), "\n", -1);
    for (unsigned i = 0; lines[i]; i++) {
        char *line = g_strstrip(g_strdelimit(lines[i], "#", '\0'));
        g_autofree char *problem = *line ? add_suppression(filter, line) : NULL;
        if (problem)
            return g_strdup_printf("%s:%u: %s", path, i + 1, problem);
    }
    return NULL;
}

/* A template's arguments may be left out. */
static bool matches_name(const GRegex *pattern, const char *name)
{
    g_autofree char *bare = g_strndup(name, name ? strcspn(name, "<") : 0);
    return name && *name && (g_regex_match(pattern, name, 0, NULL) || g_regex_match(pattern, bare, 0, NULL));
}

static bool matches_place(const GRegex *pattern, const struct place *place)
{
    for (const char *tail = place->path; tail; tail = strchr(tail, '/') ? strchr(tail, '/') + 1 : NULL) {
        g_autofree char *with_line = g_strdup_printf("%s:%u", tail, place->line);
        if (g_regex_match(pattern, tail, 0, NULL) || g_regex_match(pattern, with_line, 0, NULL))
            return true;
    }
    return matches_name(pattern, place->function);
}

static bool suppresses(const struct suppression *suppression, const struct finding *finding)
{
    unsigned sides = finding->kind == FINDING_RACE ? 2 : 1;
    bool matches = matches_name(suppression->pattern, finding->kernel);
    for (unsigned i = 0; i < MIN(sides, finding->places->len); i++)
        matches |= matches_place(suppression->pattern, finding->places->pdata[i]);
    return matches && suppression->kinds >> finding->kind & 1;
}

static bool matches_any(const GPtrArray *patterns, const char *name)
{
    for (unsigned i = 0; i < patterns->len; i++)
        if (matches_name(patterns->pdata[i], name))
            return true;
    return false;
}

static bool is_wanted(const struct filter *filter, const struct finding *finding)
{
    for (unsigned i = 0; i < filter->suppressions->len; i++)
        if (suppresses(filter->suppressions->pdata[i], finding))
            return false;
    return filter->kinds >> finding->kind & 1 && !matches_any(filter->other_kernels, finding->kernel) &&
           (filter->kernels->len == 0 || matches_any(filter->kernels, finding->kernel));
}

void report_filter(struct report *report, const struct filter *filter)
{
    for (unsigned i = report->findings->len; i-- > 0;)
        if (!is_wanted(filter, report->findings->pdata[i])) {
            g_ptr_array_remove_index(report->findings, i);
            report->hidden++;
        }
}

static bool share_line(const struct place *a, const struct place *b)
{
    return a->line == b->line && g_strcmp0(a->path, b->path) == 0 &&
           (a->line || g_strcmp0(a->function, b->function) == 0);
}

static const struct place *side_of(const struct finding *finding, unsigned side)
{
    return finding->places->pdata[finding->kind == FINDING_RACE && finding->places->len > 1 ? side : 0];
}

static bool is_repeat(const struct finding *first, const struct finding *later)
{
    return first->kind == later->kind && (share_line(side_of(first, 0), side_of(later, 0)) ||
                                          (share_line(side_of(first, 0), side_of(later, 1)) &&
                                           share_line(side_of(first, 1), side_of(later, 0))));
}

/* A read that may come before its write also finds nothing written. */
static bool is_symptom(const struct finding *finding, const struct finding *cause)
{
    return finding->kind == FINDING_UNINITIALIZED && cause->kind == FINDING_RACE &&
           finding->subject == cause->subject &&
           (share_line(side_of(finding, 0), side_of(cause, 0)) ||
            share_line(side_of(finding, 0), side_of(cause, 1)));
}

static bool share_cause(const struct finding *a, const struct finding *b)
{
    return a->kind == b->kind && a->subject && a->subject == b->subject && g_str_equal(a->kernel, b->kernel);
}

/* Returns whether another finding, of those kept so far or of all, accounts for this one. */
static bool absorb(const GPtrArray *kept, const GPtrArray *all, const struct finding *finding)
{
    for (unsigned i = 0; i < all->len; i++)
        if (is_symptom(finding, all->pdata[i]))
            return true;
    unsigned related = 0;
    for (unsigned i = 0; i < kept->len; i++)
        if (is_repeat(kept->pdata[i], finding)) {
            ((struct finding *)kept->pdata[i])->count += finding->count;
            return true;
        }
    for (unsigned i = 0; i < kept->len; i++)
        if (share_cause(kept->pdata[i], finding) && ++related == MAX_LINES_OF_ONE_CAUSE) {
            struct finding *last = kept->pdata[i];
            struct place *place = finding->places->pdata[0];
            place->label = "also here";
            g_ptr_array_add(last->places, place);
            last->count += finding->count;
            return true;
        }
    return false;
}

void report_merge(struct report *report)
{
    g_autoptr(GPtrArray) all = report->findings;
    report->findings = g_ptr_array_new();
    for (unsigned i = 0; i < all->len; i++)
        if (!absorb(report->findings, all, all->pdata[i]))
            g_ptr_array_add(report->findings, all->pdata[i]);
}
