/* A job has at most 80 cores, so each has a whole vector clock. Copies complete at once when they run here;
 * on a card, an asynchronous one is in flight until its core synchronises the pipeline that it went to. */
#include "check/cores.h"

#include "common/bang.h"
#include "runtime/support.h"

enum { IO_PIPELINE = 1, MOVE_PIPELINE = 2, MAX_PENDING = 32 };
enum { GDRAM = BANG_SPACES, NRAM = BANG_NRAM, WRAM = BANG_WRAM, SRAM = BANG_SRAM, LDRAM = BANG_LDRAM };

/* In the order of mluMemcpyDirection_t. */
static const struct {
    unsigned char from, to;
} directions[] = {
    {GDRAM, NRAM}, {NRAM, GDRAM},  {LDRAM, NRAM},  {NRAM, LDRAM},  {GDRAM, WRAM},  {WRAM, GDRAM},
    {LDRAM, WRAM}, {WRAM, LDRAM},  {NRAM, NRAM},   {NRAM, WRAM},   {WRAM, NRAM},   {GDRAM, SRAM},
    {SRAM, GDRAM}, {LDRAM, SRAM},  {SRAM, LDRAM},  {SRAM, NRAM},   {NRAM, SRAM},   {SRAM, WRAM},
    {WRAM, SRAM},  {GDRAM, GDRAM}, {GDRAM, LDRAM}, {LDRAM, GDRAM}, {LDRAM, LDRAM}, {SRAM, SRAM},
};

static const char *const space_names[] = {
    [NRAM] = "NRAM", [WRAM] = "WRAM", [SRAM] = "SRAM", [LDRAM] = "LDRAM", [GDRAM] = "GDRAM"};

/* A piece of an asynchronous copy. */
struct pending_copy {
    const char *to, *from;
    size_t bytes;
    uint32_t site, pipeline;
};

struct core {
    uint32_t barrier, whom; /* its site, and for whom it waits there, or 0 */
    uint32_t copying;       /* the pipeline of the copy that it is making */
    unsigned pending_count;
    struct pending_copy pending[MAX_PENDING];
};

struct core *cores_create(void)
{
    return or_give_up(calloc(run->order->threads, sizeof(struct core)));
}

void cores_begin_job(void)
{
    for (uint32_t core = 0; core < run->order->threads; core++)
        run->cores[core].pending_count = 0;
}

static void add_variable(uint32_t site, char *address)
{
    const struct probe_site *about = &run->table->sites[site];
    struct region *region = run_add_region(site, address, about->bytes);
    region->kind = about->space == BANG_SRAM ? REGION_SHARED : REGION_ON_CHIP;
    region->space = space_names[about->space];
    if (about->space == BANG_SRAM)
        region_reset_cells(region, true);
    if (about->space == BANG_WRAM) {
        region->lane_bytes = howmany(about->bytes, __BANG_WRAM_LANES);
        region->lane_stride = about->alignment;
        region->bytes = (__BANG_WRAM_LANES - 1) * region->lane_stride + region->lane_bytes;
    }
}

/* A core may copy to the SRAM of a cluster that has not started yet. */
static void declare(uint32_t site, uint32_t thread, char *address, uint64_t cluster_bytes)
{
    for (unsigned i = 0; i < run->shared_count; i++)
        if (run->shared[i]->start == address)
            return;
    if (run->table->sites[site].space != BANG_SRAM) {
        add_variable(site, address);
        return;
    }
    address -= thread / __BANG_CLUSTER_CORES * cluster_bytes;
    for (uint32_t cluster = 0; cluster < run->order->operation->block[1]; cluster++)
        add_variable(site, address + cluster * cluster_bytes);
}

static void arrive(uint32_t site, uint32_t thread, uint32_t whom)
{
    run->cores[thread].barrier = site;
    run->cores[thread].whom = whom;
}

/* The first core to leave a barrier does the bookkeeping for all that were at it. */
static void depart(uint32_t thread)
{
    uint32_t whom = run->cores[thread].whom, threads = run->order->threads;
    if (!whom)
        return;
    uint32_t group[MAX_CORES], count = 0, joined[MAX_CORES] = {0}, now = history_tick();
    for (uint32_t core = 0; core < threads; core++)
        if (run->cores[core].whom == whom &&
            (whom & __BANG_SYNC_WHOLE_JOB || core / __BANG_CLUSTER_CORES == thread / __BANG_CLUSTER_CORES))
            group[count++] = core;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t other = 0; other < threads; other++)
            joined[other] = MAX(joined[other], run->order->cores_synced[group[i]][other]);
        joined[group[i]] = now;
    }
    for (uint32_t i = 0; i < count; i++) {
        memcpy(run->order->cores_synced[group[i]], joined, sizeof joined);
        run->cores[group[i]].whom = 0;
    }
}

void cores_report_deadlock(void)
{
    uint32_t core = 0;
    while (core < run->order->threads && !run->cores[core].whom)
        core++;
    struct journal_finding *finding =
        core < run->order->threads ? run_finding(FINDING_BARRIER, run->cores[core].barrier, core, "reached")
                                   : NULL;
    if (!finding)
        return;
    finding_say(finding,
                "the job ends in failure while a core waits at this barrier for others that never come");
    finding_help(
        finding,
        "every core that a barrier names, memory cores included, must reach it as often as the rest");
}

static void land(struct core *core, uint32_t pipelines)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < core->pending_count; i++)
        if (!(core->pending[i].pipeline & pipelines))
            core->pending[kept++] = core->pending[i];
    core->pending_count = kept;
}

static void drain(uint32_t thread, uint32_t pipelines)
{
    land(&run->cores[thread], pipelines);
}

static bool is_off_chip(unsigned space)
{
    return space == GDRAM || space == LDRAM;
}

/* The compiler chooses where locals and constants are, so they suit any direction. */
static void check_end(uint32_t site, uint32_t thread, uint32_t direction, const struct region *region,
                      bool is_target)
{
    unsigned said = is_target ? directions[direction].to : directions[direction].from;
    if (!region || region->kind == REGION_PRIVATE || (region->kind == REGION_ON_CHIP && !region->space))
        return;
    const char *actual = region->space ? region->space : space_names[GDRAM];
    if (actual == space_names[said] ||
        (is_off_chip(said) && (actual == space_names[GDRAM] || actual == space_names[LDRAM])))
        return;
    struct journal_finding *finding = run_finding(FINDING_BAD_COPY, site, thread, "copied");
    if (!finding)
        return;
    finding_say(finding, "the direction is %s2%s, but the %s is in %s: %s",
                space_names[directions[direction].from], space_names[directions[direction].to],
                is_target ? "destination" : "source", actual, region_describe(region).text);
    region_explain(region, finding);
    finding_help(finding,
                 "the destination comes first and the source second, but a direction names the source first");
}

/* A pipeline works in order, so a copy that waits also ends those before it. */
static void begin_copy(uint32_t site, uint32_t thread, char *to, char *from, uint64_t bytes,
                       uint32_t direction, uint32_t is_asynchronous)
{
    if (direction >= COUNT_OF(directions) || bytes == 0)
        return;
    check_end(site, thread, direction, run_find_region(to, to), true);
    check_end(site, thread, direction, run_find_region(from, from), false);
    struct core *core = &run->cores[thread];
    core->copying = is_off_chip(directions[direction].to) || is_off_chip(directions[direction].from)
                        ? IO_PIPELINE
                        : MOVE_PIPELINE;
    if (!is_asynchronous) {
        land(core, core->copying);
        return;
    }
    unsigned pieces = 0; /* a strided copy must not crowd out the others */
    for (unsigned i = 0; i < core->pending_count; i++)
        pieces += core->pending[i].site == site;
    if (core->pending_count < MAX_PENDING && pieces < MAX_PENDING / 4)
        core->pending[core->pending_count++] = (struct pending_copy){to, from, bytes, site, core->copying};
}

void cores_finish_copy(uint32_t thread)
{
    run->cores[thread].copying = 0;
}

static bool overlaps(const char *a, size_t a_bytes, const char *b, size_t b_bytes)
{
    return (uintptr_t)a < (uintptr_t)b + b_bytes && (uintptr_t)b < (uintptr_t)a + a_bytes;
}

void cores_check_access(uint32_t site, uint32_t thread, const char *address, size_t bytes, bool writes)
{
    const struct core *core = &run->cores[thread];
    for (const struct pending_copy *piece = core->pending; piece < core->pending + core->pending_count;
         piece++) {
        bool in_target = overlaps(address, bytes, piece->to, piece->bytes);
        if (piece->pipeline == core->copying ||
            !(in_target || (writes && overlaps(address, bytes, piece->from, piece->bytes))))
            continue;
        struct journal_finding *finding =
            run_finding(FINDING_MISSING_SYNC, site, thread, writes ? "written" : "read");
        if (!finding)
            return;
        finding_say(finding, "%s is used while an asynchronous copy may still be %s it",
                    region_describe(run_find_region(address, address)).text,
                    in_target ? "writing" : "reading");
        finding_point(finding, origin_of_site(run->table, piece->site), "the copy starts here");
        finding_help(finding, piece->pipeline == IO_PIPELINE ? "call __sync() or __sync_io() in between"
                                                             : "call __sync() or __sync_move() in between");
        return;
    }
}

void add_core_probes(struct probes *probes)
{
    probes->declare_on_chip = declare;
    probes->arrive = arrive;
    probes->depart = depart;
    probes->begin_copy = begin_copy;
    probes->drain = drain;
}
