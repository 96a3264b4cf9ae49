/* Evaluates the rows of counters.def. */
#include "profile/report/vendors.h"

#include <math.h>

static const struct counter counters[] = {
#define NCU(name, unit, section, label, formula) {COUNTER_NCU, name, unit, section, label, false},
#define NVPROF(name, unit, description, formula) {COUNTER_NVPROF, name, unit, NO_SECTION, description, false},
#define NVPROF_EVENT(name, formula) {COUNTER_NVPROF_EVENT, name, "", NO_SECTION, "", false},
#include "profile/report/counters.def"
#undef NCU
#undef NVPROF
#undef NVPROF_EVENT
};

struct counts {
#define METRIC(name, label) double name;
#include "profile/metrics.def"
#undef METRIC
};

struct facts {
    double grid[3], block[3], blocks, threads, warps, static_shared_bytes, dynamic_shared_bytes;
    double processors, blocks_per_processor, occupancy; /* from here on, by the model */
    double read_bytes, written_bytes, seconds, limits[LIMITS];
};

bool counters_select(GPtrArray *chosen, enum counter_kind kind, const GRegex *pattern)
{
    bool found = false;
    for (const struct counter *counter = counters; counter < counters + G_N_ELEMENTS(counters); counter++) {
        if (counter->kind != kind || (pattern && !g_regex_match(pattern, counter->name, 0, NULL)))
            continue;
        found = true;
        if (!g_ptr_array_find(chosen, counter, NULL))
            g_ptr_array_add(chosen, (void *)counter);
    }
    return found;
}

static struct counts counts_of(json_t *launch)
{
    json_t *counts = json_object_get(launch, "counts");
    return (struct counts){
#define METRIC(name, label) number_at(counts, #name),
#include "profile/metrics.def"
#undef METRIC
    };
}

static struct facts facts_of(json_t *report, json_t *launch)
{
    json_t *model = json_object_get(launch, "model");
    struct facts f = {.static_shared_bytes = number_at(launch, "static_shared_bytes"),
                      .dynamic_shared_bytes = number_at(launch, "dynamic_shared_bytes"),
                      .processors = number_at(json_object_get(report, "card"), "sms"),
                      .blocks_per_processor = number_at(model, "blocks_per_sm"),
                      .occupancy = number_at(model, "occupancy"),
                      .read_bytes = number_at(model, "read_bytes"),
                      .written_bytes = number_at(model, "written_bytes")};
    for (size_t axis = 0; axis < 3; axis++) {
        f.grid[axis] = number_in(launch, "grid", axis);
        f.block[axis] = number_in(launch, "block", axis);
    }
    double block = f.block[0] * f.block[1] * f.block[2];
    f.blocks = f.grid[0] * f.grid[1] * f.grid[2];
    f.threads = f.blocks * block;
    f.warps = f.blocks * ceil(block / ABI_WARP_SIZE);
    for (enum limit limit = 0; limit < LIMITS; limit++) {
        f.limits[limit] = number_at(json_object_get(model, "seconds_by_limit"), limit_key(limit));
        f.seconds = MAX(f.seconds, START_SECONDS + f.limits[limit]);
    }
    return f;
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

static double percent(double part, double whole)
{
    return 100 * ratio(part, whole);
}

double *counters_evaluate(const GPtrArray *chosen, json_t *report, json_t *launch)
{
    struct counts m = counts_of(launch);
    struct facts l = facts_of(report, launch);
    const double all[] = {
#define MOVED(what) (m.global_##what##_sectors * SECTOR_BYTES)
#define NCU(name, unit, section, label, formula) formula,
#define NVPROF(name, unit, description, formula) formula,
#define NVPROF_EVENT(name, formula) formula,
#include "profile/report/counters.def"
    };
    double *values = g_new(double, chosen->len);
    for (unsigned i = 0; i < chosen->len; i++) {
        const struct counter *counter = chosen->pdata[i];
        values[i] = counter->is_missing ? NAN : all[counter - counters];
    }
    return values;
}
