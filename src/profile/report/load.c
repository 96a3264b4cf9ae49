/* Reads the ledgers, and sums their sites by kernel and by line. */
#include "profile/report/report.h"
#include "report/names.h"

#include <inttypes.h>
#include <string.h>

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *ledgers_open(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, compare_names);
    GPtrArray *files = g_ptr_array_new_with_free_func((GDestroyNotify)g_mapped_file_unref);
    EACH_IN (char, path, paths) {
        g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
        if (file && g_mapped_file_get_length(file) == sizeof(struct ledger))
            g_ptr_array_add(files, g_steal_pointer(&file));
    }
    return files;
}

const struct ledger_kernel *ledger_kernel_at(const struct ledger *ledger, uint64_t offset)
{
    if (offset > KERNEL_SPACE - sizeof(struct ledger_kernel))
        return NULL;
    const struct ledger_kernel *record = (const void *)(ledger->kernels + offset);
    return record->size && record->size <= KERNEL_SPACE - offset ? record : NULL;
}

static struct line *find_line(struct kernel *kernel, const struct probe_table *table,
                              const struct probe_site *site)
{
    const char *path = probe_string(table, site->file);
    EACH_IN (struct line, line, kernel->lines)
        if (line->number == site->line && strcmp(line->path, path) == 0)
            return line;
    struct line *line = g_new(struct line, 1);
    *line = (struct line){.path = g_strdup(path), .number = site->line, .spots = g_ptr_array_new()};
    g_ptr_array_add(kernel->lines, line);
    return line;
}

static struct spot *find_spot(struct line *line, const struct probe_site *site, const char *object)
{
    g_autofree char *name = names_plain(object);
    EACH_IN (struct spot, spot, line->spots)
        if (spot->site.kind == site->kind && spot->site.column == site->column &&
            spot->site.bytes == site->bytes && spot->site.space == site->space &&
            strcmp(spot->name, name) == 0)
            return spot;
    struct spot *spot = g_new(struct spot, 1);
    *spot = (struct spot){.site = *site, .name = g_steal_pointer(&name)};
    g_ptr_array_add(line->spots, spot);
    return spot;
}

static void add_site(struct kernel *kernel, const struct ledger_kernel *record, uint32_t index)
{
    const struct probe_table *table = LEDGER_PART(record, table);
    const struct tally *tallies = LEDGER_PART(record, tallies);
    const struct probe_site *site = &table->sites[index];
    bool is_work = site->kind >= COUNT_INSTRUCTION && site->kind <= COUNT_BARRIER;
    const struct tally *tally = &tallies[is_work ? site->dominator : index];
    if (site->kind == COUNT_JUMP || (!tally->reports && !tally->parts && site->kind != COUNT_ON_CHIP))
        return;
    struct line *line = find_line(kernel, table, site);
    metrics_add_site(&kernel->metrics, table, tallies, index);
    metrics_add_site(&line->metrics, table, tallies, index);
    if (is_work || site->kind == COUNT_BRANCH)
        return;
    struct spot *spot = find_spot(line, site, probe_string(table, site->object));
    const struct sample *samples = LEDGER_PART(record, samples), *sample = &samples[index];
    tally_add(&spot->tally, tally);
    if (sample_is_worse(sample->cost, sample->lanes, &spot->worst))
        spot->worst = *sample;
}

static struct kernel *find_kernel(GPtrArray *kernels, const struct ledger_kernel *record)
{
    const struct probe_table *table = LEDGER_PART(record, table);
    const char *symbol = probe_string(table, table->sites->object);
    EACH_IN (struct kernel, kernel, kernels)
        if (strcmp(kernel->symbol, symbol) == 0 &&
            strcmp(kernel->start->path, probe_string(table, table->sites->file)) == 0)
            return kernel;
    struct kernel *kernel = g_new(struct kernel, 1);
    *kernel = (struct kernel){.name = names_plain(symbol),
                              .symbol = g_strdup(symbol),
                              .is_bang = record->is_bang,
                              .is_partial = table->sites->flags & COUNT_IS_PARTIAL,
                              .lines = g_ptr_array_new()};
    kernel->start = find_line(kernel, table, table->sites);
    g_ptr_array_add(kernels, kernel);
    return kernel;
}

static void add_record(struct kernel *kernel, const struct ledger_kernel *record)
{
    const struct probe_table *table = LEDGER_PART(record, table);
    for (uint32_t i = 0; i < table->site_count; i++)
        add_site(kernel, record, i);
    for (uint32_t i = 0; i < record->configuration_count; i++) {
        kernel->launches += record->configurations[i].launches;
        kernel->configuration_count = configurations_add(kernel->configurations, kernel->configuration_count,
                                                         &record->configurations[i]);
    }
}

static void add_ledger(struct profile *profile, GPtrArray *kernels, const struct ledger *ledger)
{
    g_ptr_array_add(profile->ledgers, (void *)ledger);
    const struct ledger_kernel *record = NULL;
    for (uint64_t offset = 0; (record = ledger_kernel_at(ledger, offset)); offset += record->size) {
        struct kernel *kernel = find_kernel(kernels, record);
        g_hash_table_insert(profile->by_record, (void *)record, kernel);
        add_record(kernel, record);
    }
    if (ledger->lost_launches > 0)
        g_ptr_array_add(profile->gaps, g_strdup_printf("%" PRIu64 " of the launches could not be counted",
                                                       (uint64_t)ledger->lost_launches));
    if (ledger->event_count > MAX_EVENTS)
        g_ptr_array_add(
            profile->gaps,
            g_strdup_printf(
                "the timeline and its single launches end after %d calls; each kernel's sums cover the whole run",
                MAX_EVENTS));
}

static int compare_lines(const void *a, const void *b)
{
    const struct line *first = *(struct line *const *)a, *second = *(struct line *const *)b;
    int order = strcmp(first->path, second->path);
    return order ? order : (int)first->number - (int)second->number;
}

/* A template answers to its name with or without arguments, and with or without its namespace. */
static bool is_wanted(const struct kernel *kernel, const GPtrArray *patterns)
{
    g_autofree char *bare = g_strndup(kernel->name, strcspn(kernel->name, "<"));
    const char *scope = g_strrstr(bare, "::");
    const char *names[] = {kernel->name, kernel->symbol, bare, scope ? scope + 2 : bare};
    EACH_IN (GRegex, pattern, patterns)
        for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
            if (g_regex_match(pattern, names[i], 0, NULL))
                return true;
    return patterns->len == 0;
}

struct profile *profile_load(const char *folder, const GPtrArray *patterns)
{
    struct profile *profile = g_new(struct profile, 1);
    *profile = (struct profile){
        g_ptr_array_new(), g_ptr_array_new(), g_hash_table_new(NULL, NULL), g_ptr_array_new(), 0, false};
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    GPtrArray *files = ledgers_open(folder);
    EACH_IN (GMappedFile, file, files)
        add_ledger(profile, kernels, (const void *)g_mapped_file_get_contents(file));
    g_autoptr(GString) others = g_string_new("");
    EACH_IN (struct kernel, kernel, kernels) {
        g_ptr_array_sort(kernel->lines, compare_lines);
        if (kernel->launches > 0 && is_wanted(kernel, patterns))
            g_ptr_array_add(profile->kernels, kernel);
        else if (kernel->launches > 0)
            g_string_append_printf(others, "%s%s", profile->hidden++ ? ", " : "", kernel->name);
    }
    EACH_IN (struct kernel, kernel, profile->kernels)
        if (kernel->is_partial)
            g_ptr_array_add(
                profile->gaps,
                g_strdup_printf(
                    "%s uses textures, surfaces or wmma, whose accesses and arithmetic are not counted",
                    kernel->name));
    if (profile->hidden > 0 && profile->kernels->len == 0)
        g_ptr_array_add(profile->gaps, g_strdup_printf("no kernel has that name; there are %s", others->str));
    return profile;
}
