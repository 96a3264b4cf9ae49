#include "check/report/report.h"
#include "report/names.h"

#include <string.h>

static const struct {
    const char *spelling, *summary;
} kinds[] = {
#define KIND(name, spelling, summary) {spelling, summary},
#include "check/kinds.def"
#undef KIND
};

const char *kind_spelling(enum finding_kind kind)
{
    return kinds[kind].spelling;
}

const char *kind_summary(enum finding_kind kind)
{
    return kinds[kind].summary;
}

const struct place *finding_place(const struct finding *finding)
{
    return finding->places->pdata[0];
}

static gboolean append_plain_name(const GMatchInfo *match, GString *result, void *unused G_GNUC_UNUSED)
{
    g_autofree char *name = g_match_info_fetch(match, 0), *plain = names_plain(name);
    g_string_append(result, plain);
    return false;
}

/* The program could have scribbled on its journal, so no text is trusted to end. */
#define TEXT(field) read_text(field, sizeof(field))

static char *read_text(const char *field, size_t size)
{
    g_autofree char *text = g_utf8_make_valid(field, (gssize)strnlen(field, size));
    g_autoptr(GRegex) mangled = g_regex_new("\\b_Z\\w+", 0, 0, NULL);
    return g_regex_replace_eval(mangled, text, -1, 0, 0, append_plain_name, NULL, NULL);
}

static struct place *read_place(const struct journal *journal, const struct journal_place *written)
{
    struct place *place = written->line ? g_new0(struct place, 1) : symbols_locate(journal, written);
    if (written->line)
        *place = (struct place){.function = TEXT(written->function),
                                .path = g_strndup(written->file, sizeof written->file),
                                .line = written->line,
                                .column = written->column};
    place->label = TEXT(written->label);
    return place;
}

static void read_finding(struct report *report, const struct journal *journal,
                         const struct journal_finding *written)
{
    if (written->count == 0 || written->kind >= FINDING_KINDS || written->place_count == 0)
        return;
    struct finding *finding = g_new(struct finding, 1);
    *finding =
        (struct finding){written->kind,          written->count,      written->subject, TEXT(written->kernel),
                         TEXT(written->message), TEXT(written->help), g_ptr_array_new()};
    for (uint32_t i = 0; i < MIN(written->place_count, MAX_PLACES); i++)
        g_ptr_array_add(finding->places, read_place(journal, &written->places[i]));
    g_ptr_array_add(report->findings, finding);
}

static void read_journal(struct report *report, const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    if (!file || g_mapped_file_get_length(file) != sizeof(struct journal)) {
        g_ptr_array_add(report->gaps, "a process left no findings that this release can read");
        return;
    }
    const struct journal *journal = (const struct journal *)g_mapped_file_get_contents(file);
    report->processes++;
    report->launches += journal->launches;
    if (*journal->gap)
        g_ptr_array_add(report->gaps, TEXT(journal->gap));
    for (uint32_t i = 0; i < MIN(journal->finding_count, MAX_FINDINGS); i++)
        read_finding(report, journal, &journal->findings[i]);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

struct report *report_load(const char *folder)
{
    struct report *report = g_new(struct report, 1);
    *report = (struct report){.findings = g_ptr_array_new(), .gaps = g_ptr_array_new()};
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, compare_names);
    for (unsigned i = 0; i < paths->len; i++)
        read_journal(report, paths->pdata[i]);
    return report;
}
