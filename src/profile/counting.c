#include "profile/counting.h"

#include "runtime/support.h"

#include <stdalign.h>

struct known_kernel {
    const struct abi_kernel *code;
    struct ledger_kernel *record;
    UT_hash_handle hh;
};

/* In sectors. */
struct stretch {
    struct reach reach;
    uint64_t fetched;
};

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static struct known_kernel *known_kernels;

static size_t table_bytes(const struct probe_table *table)
{
    uint32_t last = 0;
    for (const struct probe_site *site = table->sites; site < table->sites + table->site_count; site++)
        last = MAX(last, MAX(site->file, MAX(site->function, site->object)));
    const char *string = probe_string(table, last);
    return string + strlen(string) + 1 - (const char *)table;
}

static struct ledger_kernel *add_record(const struct abi_kernel *code)
{
    uint64_t sites = code->sites->site_count, bytes = table_bytes(code->sites);
    uint64_t tallies = sizeof(struct ledger_kernel), samples = tallies + (sites * sizeof(struct tally));
    uint64_t table = samples + (sites * sizeof(struct sample));
    uint64_t size = roundup(table + bytes, alignof(struct ledger_kernel));
    uint64_t start = atomic_fetch_add(&ledger->kernel_bytes, size);
    if (start + size > KERNEL_SPACE)
        return NULL;
    struct ledger_kernel *record = (struct ledger_kernel *)(ledger->kernels + start);
    record->table = table;
    record->tallies = tallies;
    record->samples = samples;
    record->is_bang = (code->flags & ABI_TASKS) != 0;
    memcpy(LEDGER_PART(record, table), code->sites, bytes);
    record->size = size;
    return record;
}

static struct ledger_kernel *find_record(const struct abi_kernel *code)
{
    struct known_kernel *known = NULL;
    HASH_FIND_PTR(known_kernels, &code, known);
    if (known)
        return known->record;
    known = malloc(sizeof *known);
    if (!known)
        return NULL;
    *known = (struct known_kernel){.code = code, .record = add_record(code)};
    HASH_ADD_PTR(known_kernels, code, known);
    return known->record;
}

struct counting *counting_open(struct abi_launch *launch, const struct abi_kernel *code)
{
    static struct abi_services services;
    HOLD(&lock);
    if (!services.counters.warp) {
        services = *launch->services;
        services.counters = worker_counters;
    }
    launch->services = &services;
    size_t sites = code->sites->site_count;
    struct ledger_kernel *record = find_record(code);
    struct counting *c =
        record ? calloc(1, sizeof *c + (sites * (sizeof(struct tally) + sizeof(struct reach)))) : NULL;
    if (!c)
        return NULL;
    c->table = code->sites;
    c->kernel = record;
    c->reaches = (struct reach *)(c->tallies + sites);
    c->config = (struct configuration){
        .launches = 1, .shared_bytes = code->sites->sites->bytes + launch->dynamic_shared_bytes};
    memcpy(c->config.grid, launch->grid, sizeof launch->grid);
    memcpy(c->config.block, launch->block, sizeof launch->block);
    return c;
}

void counting_add(struct counting *counting, uint32_t site, const struct tally *tally, struct reach reach,
                  const struct sample *worst)
{
    struct sample *samples = LEDGER_PART(counting->kernel, samples);
    HOLD(&lock);
    tally_add(&counting->tallies[site], tally);
    reach_widen(&counting->reaches[site], reach);
    if (sample_is_worse(worst->cost, worst->lanes, &samples[site]))
        samples[site] = *worst;
}

static int compare_stretches(const void *a, const void *b)
{
    uint64_t first = ((const struct stretch *)a)->reach.low, second = ((const struct stretch *)b)->reach.low;
    return (first > second) - (first < second);
}

/* Sites whose reaches overlap are taken to use the same data, and no more of it than they fetched. That is
 * exact for dense arrays, and errs high for sparse ones. */
static uint64_t footprint(const struct counting *c, enum count_kind skipped)
{
    AUTO_FREE struct stretch *stretches = calloc(c->table->site_count + 1, sizeof *stretches);
    size_t count = 0;
    for (uint32_t i = 0; stretches && i < c->table->site_count; i++)
        if (site_is_global(&c->table->sites[i]) && c->table->sites[i].kind != skipped && c->reaches[i].high)
            stretches[count++] = (struct stretch){
                {c->reaches[i].low / SECTOR_BYTES, howmany(c->reaches[i].high, SECTOR_BYTES)},
                c->tallies[i].cost};
    if (count == 0)
        return 0;
    qsort(stretches, count, sizeof *stretches, compare_stretches);
    uint64_t sectors = 0;
    for (size_t i = 0; i < count;) {
        struct stretch whole = stretches[i++];
        for (; i < count && stretches[i].reach.low < whole.reach.high; i++) {
            reach_widen(&whole.reach, stretches[i].reach);
            whole.fetched += stretches[i].fetched;
        }
        sectors += MIN(whole.fetched, whole.reach.high - whole.reach.low);
    }
    return sectors * SECTOR_BYTES;
}

/* A GPU's compiler unrolls more than ours, and so may do without any of the indexing and the branches. */
static uint64_t certain_instructions(const struct metrics *m)
{
    double integers = (double)m->integer_operations / (double)MAX(m->thread_instructions, 1);
    uint64_t doubtful = m->branches + (uint64_t)(integers * (double)m->warp_instructions);
    return m->warp_instructions - MIN(doubtful, m->warp_instructions);
}

static struct metrics metrics_of(const struct counting *c)
{
    struct metrics m = {0};
    for (uint32_t i = 0; i < c->table->site_count; i++)
        metrics_add_site(&m, c->table, c->tallies, i);
    return m;
}

static struct demand demand_of(const struct counting *c, struct metrics m)
{
    uint64_t written = footprint(c, COUNT_GLOBAL_LOAD);
    return (struct demand){
        .blocks = volume_of(c->config.grid),
        .memory_bytes = footprint(c, COUNT_GLOBAL_STORE) + written,
        .written_bytes = written,
        .float_operations = m.float_operations,
        .double_operations = m.double_operations,
        .cache_turns =
            m.global_cache_lines + metrics_wavefronts(&m) + m.shared_atomic_requests + m.local_requests,
        .stored_sectors = m.global_store_sectors + m.global_atomic_sectors,
        .instructions = certain_instructions(&m),
    };
}

void counting_close(struct counting *counting, struct ledger_event *event)
{
    AUTO_FREE struct counting *c = counting;
    struct metrics metrics = metrics_of(c);
    c->config.demand = demand_of(c, metrics);
    if (event) {
        event->metrics = metrics;
        event->static_shared_bytes = c->table->sites->bytes;
        event->dynamic_shared_bytes = c->config.shared_bytes - event->static_shared_bytes;
        event->demand = c->config.demand;
        memcpy(event->grid, c->config.grid, sizeof event->grid);
        memcpy(event->block, c->config.block, sizeof event->block);
        event->subject = (char *)c->kernel - ledger->kernels;
        event->kind = EVENT_KERNEL;
    }
    HOLD(&lock);
    struct tally *totals = LEDGER_PART(c->kernel, tallies);
    for (uint32_t i = 0; i < c->table->site_count; i++)
        tally_add(&totals[i], &c->tallies[i]);
    c->kernel->configuration_count =
        configurations_add(c->kernel->configurations, c->kernel->configuration_count, &c->config);
    ledger->launches++;
}
