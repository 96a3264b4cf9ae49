/* The JSON report. Users store it: within a version, keys may be added but never changed. */
#include "common/bang.h"
#include "profile/report/report.h"
#include "report/names.h"
#include "report/output.h"

#include <string.h>

#define COUNT(number) json_integer((json_int_t)(number))

json_t *path_as_json(const char *path)
{
    g_autofree char *relative = names_short_path(path);
    return json_of_text(relative);
}

/* In the order of mluMemcpyDirection_t. */
const char *copy_direction(unsigned number)
{
    static const char *const names[COUNT_DIRECTIONS] = {
        "GDRAM2NRAM", "NRAM2GDRAM",  "LDRAM2NRAM",  "NRAM2LDRAM",  "GDRAM2WRAM",  "WRAM2GDRAM",
        "LDRAM2WRAM", "WRAM2LDRAM",  "NRAM2NRAM",   "NRAM2WRAM",   "WRAM2NRAM",   "GDRAM2SRAM",
        "SRAM2GDRAM", "LDRAM2SRAM",  "SRAM2LDRAM",  "SRAM2NRAM",   "NRAM2SRAM",   "SRAM2WRAM",
        "WRAM2SRAM",  "GDRAM2GDRAM", "GDRAM2LDRAM", "LDRAM2GDRAM", "LDRAM2LDRAM", "SRAM2SRAM"};
    return names[number % COUNT_DIRECTIONS];
}

static json_t *ratio(double part, double whole)
{
    return whole > 0 ? json_real(part / whole) : json_null();
}

static void add_metrics(json_t *object, const struct metrics *m)
{
#define METRIC(name, label) json_object_set_new(object, #name, COUNT(m->name));
#include "profile/metrics.def"
#undef METRIC
    uint64_t bytes = metrics_sectors(m) * SECTOR_BYTES;
    json_object_update_new(
        object,
        json_pack("{s:o, s:o, s:o, s:o}", "global_bytes", COUNT(bytes), "used_share",
                  ratio((double)metrics_used_bytes(m), (double)bytes), "active_lanes",
                  ratio((double)m->thread_instructions, (double)m->warp_instructions), "operations_per_byte",
                  ratio((double)(m->float_operations + m->double_operations), (double)bytes)));
}

/* Addresses count from the start of the lowest one's cache line, which is also where the banks start. */
static json_t *sample_as_json(const struct sample *sample)
{
    uint64_t origin = UINT64_MAX;
    EACH_SET_LANE (lane, sample->lanes)
        origin = MIN(origin, sample->addresses[lane] & -(uint64_t)LINE_BYTES);
    json_t *offsets = json_array();
    for (unsigned lane = 0; lane < ABI_WARP_SIZE; lane++)
        json_array_append_new(offsets, sample->lanes >> lane & 1 ? COUNT(sample->addresses[lane] - origin)
                                                                 : json_null());
    return json_pack("{s:i, s:o}", "cost", sample->cost, "offsets", offsets);
}

static json_t *access_as_json(const struct spot *spot)
{
    static const char *const operations[] = {"load", "store", "atomic"};
    const struct tally *t = &spot->tally;
    return json_pack("{s:s, s:s, s:i, s:i, s:o, s:o, s:o, s:o}", "space",
                     site_is_global(&spot->site) ? "global" : "shared", "operation",
                     operations[(spot->site.kind - COUNT_GLOBAL_LOAD) % G_N_ELEMENTS(operations)], "column",
                     spot->site.column, "width", spot->site.bytes, "requests", COUNT(t->reports), "cost",
                     COUNT(t->cost), "least", COUNT(t->least), "worst_warp", sample_as_json(&spot->worst));
}

static void append(json_t *object, const char *key, json_t *item)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    json_array_append_new(json_object_get(object, key), item);
}

static void add_to_sum(json_t *kernel, const char *table, const char *key, uint64_t more)
{
    json_t *sums = json_object_get(kernel, table);
    json_object_set_new(sums, key, COUNT(json_integer_value(json_object_get(sums, key)) + more));
}

static void add_spot(json_t *kernel, json_t *line, const struct spot *spot)
{
    static const char *const memories[] = {"NRAM", "WRAM", "SRAM", "LDRAM"};
    const struct probe_site *site = &spot->site;
    const struct tally *t = &spot->tally;
    if (site_is_access(site)) {
        append(line, "accesses", access_as_json(spot));
    } else if (site->kind == COUNT_INTRINSIC) {
        append(line, "intrinsics",
               json_pack("{s:o, s:o, s:o}", "name", json_of_text(spot->name), "calls", COUNT(t->reports),
                         "elements", COUNT(t->cost)));
        add_to_sum(kernel, "intrinsic_elements", spot->name, t->cost);
    } else if (site->kind == COUNT_DIRECTION) {
        append(line, "copies",
               json_pack("{s:o, s:s, s:o, s:o, s:o}", "name", json_of_text(spot->name), "direction",
                         copy_direction(site->space), "calls", COUNT(t->reports), "pieces", COUNT(t->parts),
                         "bytes", COUNT(t->cost)));
        add_to_sum(kernel, "copied_bytes", copy_direction(site->space), t->cost);
    } else if (site->kind == COUNT_ON_CHIP && site->space < BANG_SPARE) {
        append(line, "on_chip",
               json_pack("{s:o, s:s, s:o}", "name", json_of_text(spot->name), "memory", memories[site->space],
                         "bytes", COUNT(site->bytes)));
        add_to_sum(kernel, "on_chip_bytes", memories[site->space], site->bytes);
        json_object_set_new(json_object_get(kernel, "on_chip_capacity"), memories[site->space],
                            COUNT(site->weight));
    }
}

static json_t *line_as_json(json_t *kernel, json_t *sources, const struct line *line)
{
    json_t *file = path_as_json(line->path);
    if (!json_object_get(sources, json_string_value(file))) {
        char **texts = source_lines(line->path);
        json_t *all = texts ? json_array() : json_null();
        for (; texts && *texts; texts++)
            json_array_append_new(all, json_of_text(*texts));
        json_object_set_new(sources, json_string_value(file), all);
    }
    json_t *text = json_array_get(json_object_get(sources, json_string_value(file)), line->number - 1);
    json_t *object = json_pack("{s:o, s:i, s:O?}", "file", file, "line", line->number, "source", text);
    if (!json_object_get(kernel, "copied_bytes"))
        add_metrics(object, &line->metrics);
    EACH_IN (struct spot, spot, line->spots)
        add_spot(kernel, object, spot);
    return object;
}

static json_t *configuration_as_json(const struct card *card, const struct configuration *c)
{
    json_t *object = json_pack("{s:[I,I,I], s:[i,i,i], s:i, s:o, s:o}", "grid", (json_int_t)c->grid[0],
                               (json_int_t)c->grid[1], (json_int_t)c->grid[2], "block", c->block[0],
                               c->block[1], c->block[2], "shared_bytes", c->shared_bytes, "launches",
                               COUNT(c->launches), "threads", COUNT(c->demand.blocks * volume_of(c->block)));
    if (card) {
        struct occupancy o = model_occupancy(card, c);
        json_object_set_new(object, "model",
                            json_pack("{s:f, s:i, s:s}", "occupancy", o.share, "blocks_per_sm", o.blocks,
                                      "limited_by", o.limit));
    }
    return object;
}

static json_t *model_as_json(const struct card *card, const struct kernel *kernel)
{
    struct bound bound = model_kernel(card, kernel);
    json_t *limits = json_object();
    for (enum limit limit = 0; limit < LIMITS; limit++)
        json_object_set_new(limits, limit_key(limit), json_real(bound.by_limit[limit]));
    uint64_t bytes = 0;
    for (unsigned i = 0; i < kernel->configuration_count; i++)
        bytes += kernel->configurations[i].demand.memory_bytes;
    double operations = (double)(kernel->metrics.float_operations + kernel->metrics.double_operations);
    return json_pack("{s:s, s:f, s:f, s:s, s:o, s:o, s:o, s:o}", "card", card->name, "occupancy",
                     model_occupancy(card, busiest_configuration(kernel)).share, "least_seconds",
                     bound.seconds, "bound_by", limit_key(bound.limit), "seconds_by_limit", limits,
                     "memory_bytes", COUNT(bytes), "operations_per_memory_byte",
                     ratio(operations, (double)bytes), "most_operations_per_second",
                     ratio(operations, bound.seconds));
}

static json_t *kernel_as_json(const struct card *card, json_t *sources, const struct kernel *kernel)
{
    json_t *object = json_pack("{s:o, s:o, s:o, s:i, s:o}", "name", json_of_text(kernel->name), "symbol",
                               json_of_text(kernel->symbol), "file", path_as_json(kernel->start->path),
                               "line", kernel->start->number, "launches", COUNT(kernel->launches));
    if (kernel->is_bang) {
        json_object_update_new(object, json_pack("{s:{}, s:{}, s:{}, s:{}}", "copied_bytes", "on_chip_bytes",
                                                 "on_chip_capacity", "intrinsic_elements"));
    } else {
        add_metrics(object, &kernel->metrics);
        json_object_set_new(object, "model", model_as_json(card, kernel));
    }
    for (unsigned i = 0; i < kernel->configuration_count; i++)
        append(object, "configurations",
               configuration_as_json(kernel->is_bang ? NULL : card, &kernel->configurations[i]));
    EACH_IN (struct line, line, kernel->lines)
        append(object, "lines", line_as_json(object, sources, line));
    return object;
}

static json_t *card_as_json(const struct card *card)
{
    double cycles = card_cycles_per_second(card, card->processors);
    return json_pack("{s:s, s:s, s:i, s:f, s:f, s:f}", "name", card->name, "capability", card->capability,
                     "sms", card->processors, "memory_bytes_per_second", card->memory_gb_per_second * 1e9,
                     "float_operations_per_second", 2 * card->float_lanes * cycles,
                     "double_operations_per_second", 2 * card->double_lanes * cycles);
}

static json_t *texts_as_json(char *const *texts, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_of_text(texts[i]));
    return array;
}

static json_t *call_as_json(const struct ledger_call *call)
{
    return json_pack("{s:o, s:o, s:f, s:f, s:f}", "name", json_of_text(say("%.*s", LABEL_BYTES, call->name)),
                     "count", COUNT(call->count), "cpu_seconds", (double)call->total * 1e-9,
                     "least_cpu_seconds", (double)call->least * 1e-9, "most_cpu_seconds",
                     (double)call->most * 1e-9);
}

static json_t *with_processes(json_t *report, const struct profile *profile)
{
    EACH_IN (const struct ledger, ledger, profile->ledgers) {
        append(report, "processes", COUNT(ledger->process));
        for (size_t i = 0; i < MAX_CALLS && ledger->calls[i].count; i++)
            append(report, "calls", call_as_json(&ledger->calls[i]));
    }
    return report;
}

json_t *report_make(const struct profile *profile, const struct card *card, char **command, int status)
{
    json_t *kernels = json_array(), *sources = json_object();
    bool has_model = profile->kernels->len == 0;
    EACH_IN (struct kernel, kernel, profile->kernels) {
        json_array_append_new(kernels, kernel_as_json(card, sources, kernel));
        has_model |= !kernel->is_bang;
    }
    json_t *timeline = timeline_as_json(profile, has_model ? card : NULL);
    json_t *report = json_pack(
        "{s:s, s:i, s:o, s:i, s:o?, s:o, s:o, s:o, s:o, s:o}", "format", REPORT_FORMAT, "version",
        REPORT_VERSION, "command", texts_as_json(command, g_strv_length(command)), "status", status, "card",
        has_model ? card_as_json(card) : NULL, "findings", findings_as_json(profile, card, timeline), "notes",
        texts_as_json((char *const *)profile->gaps->pdata, profile->gaps->len), "kernels", kernels,
        "timeline", timeline, "sources", sources);
    return with_processes(report, profile);
}

json_t *report_read(const char *path, char **problem)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    g_autoptr(GError) failure = NULL;
    if (!g_file_get_contents(path, &text, &size, &failure)) {
        *problem = g_strdup(failure->message);
        return NULL;
    }
    size_t start = g_str_has_prefix(text, UTF8_BOM) ? strlen(UTF8_BOM) : 0;
    json_error_t error;
    json_t *report = json_loadb(text + start, size - start, 0, &error);
    if (!report)
        *problem = g_strdup_printf("%s:%d: this is not JSON: %s", path, error.line, printable(error.text));
    else if (strcmp(text_at(report, "format"), REPORT_FORMAT) != 0 ||
             !json_is_array(json_object_get(report, "kernels")))
        *problem = g_strdup_printf("%s is not a report of heddle profile --json", path);
    else if (number_at(report, "version") > REPORT_VERSION)
        *problem = g_strdup_printf("%s has version %.0f of the format; it needs a later Heddle", path,
                                   number_at(report, "version"));
    else
        return report;
    return NULL;
}
