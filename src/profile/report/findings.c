/* Finds what is worth curing, and says it in plain words. Each finding is weighed by the time that its waste
 * would take on the card, which serves only to put them in order and to leave out the trivial. */
#include "profile/report/findings.h"

#include "report/output.h"

#include <math.h>
#include <string.h>

#define NOTICEABLE 1.1 /* as a ratio of what is to what could be */
#define TRIVIAL 0.02   /* as a share of the kernel's time */

struct entry {
    struct advice advice;
    const struct kernel *kernel; /* or null */
};

void finding_add(struct review *r, struct advice advice)
{
    if (advice.rank == RANK_LINE && advice.seconds < TRIVIAL * r->bound.seconds)
        return;
    advice.line = advice.line ? advice.line : r->kernel ? r->kernel->start : NULL;
    g_array_append_vals(r->findings, &(struct entry){advice, r->kernel}, 1);
}

static double seconds_of_cycles(const struct review *r, double cycles)
{
    const struct configuration *c = busiest_configuration(r->kernel);
    return cycles / card_cycles_per_second(r->card, (double)c->demand.blocks / (double)c->launches);
}

static double seconds_of_sectors(const struct review *r, double sectors)
{
    return MAX(sectors * SECTOR_BYTES / (r->card->memory_gb_per_second * 1e9),
               seconds_of_cycles(r, sectors * SECTOR_BYTES / LINE_BYTES));
}

/* The wasteful accesses of a line, in one space. */
struct waste {
    struct tally tally;
    const struct spot *worst;
    const char *what;
};

static struct waste find_waste(const struct line *line, enum count_kind load)
{
    static const char *const words[] = {NULL,      "loads",    "stores",   "loads and stores",
                                        "atomics", "accesses", "accesses", "accesses"};
    struct waste waste = {0};
    unsigned operations = 0;
    EACH_IN (struct spot, spot, line->spots) {
        const struct tally *t = &spot->tally;
        unsigned operation = spot->site.kind - load;
        if (operation > COUNT_GLOBAL_ATOMIC - COUNT_GLOBAL_LOAD || spot->site.kind == COUNT_SHARED_ATOMIC ||
            (double)t->cost < NOTICEABLE * (double)t->least)
            continue;
        if (!waste.worst || t->cost - t->least > waste.worst->tally.cost - waste.worst->tally.least)
            waste.worst = spot;
        tally_add(&waste.tally, t);
        operations |= 1U << operation;
    }
    waste.what = words[operations];
    return waste;
}

/* The distance between most neighbouring lanes, or 0 if there is none. */
static int64_t usual_stride(const struct sample *sample, bool *is_even)
{
    int64_t steps[ABI_WARP_SIZE], best = 0;
    unsigned count = 0, most = 0, previous = ABI_WARP_SIZE;
    EACH_SET_LANE (lane, sample->lanes) {
        if (previous < ABI_WARP_SIZE && sample->addresses[lane] != sample->addresses[previous])
            steps[count++] = (int64_t)(sample->addresses[lane] - sample->addresses[previous]);
        previous = lane;
    }
    for (unsigned i = 0; i < count; i++) {
        unsigned alike = 0;
        for (unsigned k = 0; k < count; k++)
            alike += steps[k] == steps[i];
        best = alike > most ? steps[i] : best;
        most = MAX(most, alike);
    }
    *is_even = most == count;
    return 2 * most >= count ? llabs(best) : 0;
}

struct cause {
    const char *kind, *reason, *help;
};

static struct cause explain_sectors(const struct spot *spot)
{
    bool is_even = false;
    int64_t stride = usual_stride(&spot->worst, &is_even);
    const char *apart = say("neighbouring threads are %s apart", say_bytes((double)stride));
    if (stride == spot->site.bytes && is_even)
        return (struct cause){"misaligned", "a warp's elements are adjacent, but start inside a sector",
                              "Start each warp at a multiple of 32 bytes: pad the rows, or shift the index."};
    if (stride == spot->site.bytes)
        return (struct cause){
            "misaligned", "a warp is spread over several rows, which start or end inside sectors",
            "Give a warp 32 consecutive elements: index the array in one dimension, or make "
            "blockDim.x a multiple of 32 and pad the rows to a multiple of 32 bytes."};
    if (stride == 0)
        return (struct cause){
            "uncoalesced", "a warp's addresses are scattered",
            "Sort or group the data, so that neighbouring threads use neighbouring elements."};
    if (stride < 2 * SECTOR_BYTES)
        return (struct cause){
            "uncoalesced", apart,
            "Let neighbouring threads use neighbouring elements: keep each field of a struct in "
            "an array of its own, or move it whole as an aligned type such as float4."};
    return (struct cause){
        "uncoalesced", apart,
        "Let threadIdx.x run along the rows. If one side must go down a column, pass a tile "
        "through shared memory."};
}

static double each(uint64_t sum, const struct tally *t)
{
    return (double)sum / (double)t->reports;
}

static void review_sectors(struct review *r, const struct line *line)
{
    struct waste w = find_waste(line, COUNT_GLOBAL_LOAD);
    if (!w.worst)
        return;
    struct cause cause = explain_sectors(w.worst);
    finding_add(r, (struct advice){
                       cause.kind, line, RANK_LINE,
                       seconds_of_sectors(r, (double)(w.tally.cost - w.tally.least)),
                       say("Global %s use %s of the bytes that they move, because %s. A request takes %.3g "
                           "sectors where %.3g would do.",
                           w.what, say_share((double)w.tally.bytes, (double)w.tally.cost * SECTOR_BYTES),
                           cause.reason, each(w.tally.cost, &w.tally), each(w.tally.least, &w.tally)),
                       cause.help});
}

static void review_banks(struct review *r, const struct line *line)
{
    struct waste w = find_waste(line, COUNT_SHARED_LOAD);
    if (!w.worst)
        return;
    bool is_even = false;
    int64_t stride = usual_stride(&w.worst->worst, &is_even);
    bool is_column = stride >= LINE_BYTES / 2 &&
                     w.worst->tally.cost == w.worst->tally.reports * w.worst->worst.cost &&
                     w.worst->tally.lanes == w.worst->tally.reports * ABI_WARP_SIZE;
    const char *reason = stride > w.worst->site.bytes
                             ? say("neighbouring threads are %s apart, and so meet in the same banks",
                                   say_bytes((double)stride))
                             : "threads of a warp want different words of one bank";
    finding_add(
        r,
        (struct advice){
            "bank-conflict", line, RANK_LINE, seconds_of_cycles(r, (double)(w.tally.cost - w.tally.least)),
            say("Shared %s have %.3g-way bank conflicts, because %s. A request takes %.3g wavefronts "
                "where %.3g would do.",
                w.what, (double)w.tally.cost / (double)w.tally.least, reason, each(w.tally.cost, &w.tally),
                each(w.tally.least, &w.tally)),
            is_column ? "Pad each row of the array by one element, as in tile[32][33], so that a column "
                        "falls in different banks."
                      : "Let neighbouring threads use neighbouring elements, or pad the array so that they "
                        "fall in different banks."});
}

static void review_line(struct review *r, const struct line *line)
{
    const struct metrics *m = &line->metrics;
    review_sectors(r, line);
    review_banks(r, line);
    if (2 * m->atomic_collisions > m->atomic_operations)
        finding_add(
            r, (struct advice){"atomic-contention", line, RANK_LINE,
                               seconds_of_cycles(r, (double)m->atomic_collisions),
                               say("%s of these atomics go to an address that another thread of the same "
                                   "warp updates too.",
                                   say_share((double)m->atomic_collisions, (double)m->atomic_operations)),
                               "Combine the values first, with warp shuffles or in shared memory, and let "
                               "one thread update the total."});
}

/* The line with the most of the metric at this offset. */
static const struct line *foremost_line(const struct kernel *kernel, size_t metric)
{
    const struct line *foremost = kernel->start;
    EACH_IN (struct line, line, kernel->lines)
        if (G_STRUCT_MEMBER(uint64_t, &line->metrics, metric) >
            G_STRUCT_MEMBER(uint64_t, &foremost->metrics, metric))
            foremost = line;
    return foremost;
}

#define FOREMOST(kernel, metric) foremost_line(kernel, offsetof(struct metrics, metric))

static void review_lanes(struct review *r)
{
    const struct metrics *m = &r->kernel->metrics;
    const struct line *line = FOREMOST(r->kernel, divergent_branches);
    double lanes = (double)m->thread_instructions / (double)MAX(m->warp_instructions, 1);
    double threads = (double)volume_of(busiest_configuration(r->kernel)->block);
    double filled = threads / ceil(threads / ABI_WARP_SIZE), issuing = r->bound.by_limit[LIMIT_ISSUE];
    if (filled * NOTICEABLE < ABI_WARP_SIZE)
        finding_add(
            r, (struct advice){"partial-warp", NULL, RANK_LAUNCH, issuing * (1 - (filled / ABI_WARP_SIZE)),
                               say("A block of %.0f thread%s leaves %s of its warps' lanes empty.", threads,
                                   threads == 1 ? "" : "s", say_share(ABI_WARP_SIZE - filled, ABI_WARP_SIZE)),
                               "Launch blocks of a multiple of 32 threads, such as 256."});
    if (line->metrics.divergent_branches > 0 && lanes < filled - 1)
        finding_add(
            r, (struct advice){
                   "divergence", line, RANK_LINE, MAX(issuing, r->bound.seconds / 2) * (1 - (lanes / filled)),
                   say("Warps split at this line %s of the time, and the kernel runs with %.3g of 32 lanes "
                       "active.",
                       say_share((double)line->metrics.divergent_branches, (double)line->metrics.branches),
                       lanes),
                   "Give the threads of a warp the same path: branch on whole warps, group similar work, "
                   "and choose a block shape that divides the data."});
}

static void review_storage(struct review *r)
{
    const struct metrics *m = &r->kernel->metrics;
    double needed = r->bound.by_limit[LIMIT_MEMORY] * r->card->memory_gb_per_second * 1e9;
    double loaded = (double)(m->global_load_sectors * SECTOR_BYTES), by_cache = r->bound.by_limit[LIMIT_L1];
    if (r->bound.limit == LIMIT_L1 && (double)m->global_load_used_bytes > 4 * needed &&
        m->global_load_requests > m->shared_load_requests)
        finding_add(
            r, (struct advice){"reloading", FOREMOST(r->kernel, global_load_sectors), RANK_LINE, by_cache / 2,
                               say("The kernel loads %s to work on %s of data, so the cache limits it.",
                                   say_bytes(loaded / (double)r->kernel->launches),
                                   say_bytes(needed / (double)r->kernel->launches)),
                               "Load a tile into shared memory once for the block, and keep several "
                               "results in each thread's registers."});
    const struct configuration *c = busiest_configuration(r->kernel);
    uint64_t warps = c->demand.blocks * ((volume_of(c->block) + ABI_WARP_SIZE - 1) / ABI_WARP_SIZE);
    if (m->local_requests > 4 * warps && 4 * m->local_requests > metrics_requests(m) + metrics_wavefronts(m))
        finding_add(r,
                    (struct advice){"local-memory", FOREMOST(r->kernel, local_requests), RANK_LINE,
                                    seconds_of_cycles(r, (double)m->local_requests),
                                    say("An array of the thread's own stays in memory, not in registers, and "
                                        "takes %s requests a launch.",
                                        say_count((double)m->local_requests / (double)r->kernel->launches)),
                                    "Index it only with constants, as in a loop that is unrolled."});
    int slowdown = r->card->float_lanes / r->card->double_lanes;
    if (r->bound.limit == LIMIT_ARITHMETIC && slowdown > 2 &&
        m->double_operations * slowdown > m->float_operations)
        finding_add(
            r, (struct advice){"doubles", FOREMOST(r->kernel, double_operations), RANK_LINE, r->bound.seconds,
                               say("Arithmetic on doubles limits the kernel: the %s does it %d times more "
                                   "slowly than on floats.",
                                   r->card->name, slowdown),
                               "Use floats if they are precise enough. A literal such as 0.5 is a double; "
                               "write 0.5f."});
}

static void review_launch(struct review *r)
{
    const struct configuration *c = busiest_configuration(r->kernel);
    struct occupancy o = model_occupancy(r->card, c);
    uint64_t blocks = volume_of(c->grid);
    if (o.blocks == 0)
        finding_add(r,
                    (struct advice){"occupancy", NULL, RANK_LINE, r->bound.seconds,
                                    say("A block needs %s of shared memory, which is more than the %s has.",
                                        say_bytes(c->shared_bytes), r->card->name),
                                    "Use smaller tiles."});
    else if (2 * blocks <= (uint64_t)r->card->processors)
        finding_add(
            r, (struct advice){"small-grid", NULL, RANK_LAUNCH, r->bound.seconds,
                               say("A grid of %d block%s leaves most of the %s's %d SMs idle.", (int)blocks,
                                   blocks == 1 ? "" : "s", r->card->name, r->card->processors),
                               "If the input is of a realistic size, divide the work among more blocks."});
    else if (o.share <= 0.5 && blocks > (uint64_t)o.blocks * r->card->processors)
        finding_add(
            r, (struct advice){"occupancy", NULL, RANK_LAUNCH, r->bound.seconds * (1 - o.share),
                               say("Only %d block%s on an SM of the %s, for an occupancy of %s; the limit is "
                                   "its %s.",
                                   o.blocks, o.blocks == 1 ? " fits" : "s fit", r->card->name,
                                   say_share(o.share, 1), o.limit),
                               strcmp(o.limit, "shared memory") == 0
                                   ? "Use less shared memory for each thread, so that more warps can hide "
                                     "each other's waits."
                                   : "Launch blocks of 128 to 512 threads."});
}

static double per_launch(const struct kernel *kernel, uint64_t count)
{
    return (double)count / (double)kernel->launches;
}

static bool do_same_work(const struct kernel *a, const struct kernel *b)
{
#define SAME(metric) (per_launch(a, a->metrics.metric) == per_launch(b, b->metrics.metric))
    return !b->is_bang && a->metrics.global_store_used_bytes > 0 && SAME(global_load_used_bytes) &&
           SAME(global_store_used_bytes) && SAME(float_operations) && SAME(double_operations) &&
           SAME(atomic_operations) && SAME(maths_calls);
#undef SAME
}

static double effort_of(const struct review *r, const struct kernel *kernel)
{
    struct bound bound = model_kernel(r->card, kernel);
    return (bound.seconds + seconds_of_sectors(r, (double)kernel->metrics.global_excess_sectors)) /
           (double)kernel->launches;
}

/* Courses show one task done in several ways, and the question is then why one is slower. */
static void compare_with_similar(struct review *r, const GPtrArray *kernels, double seconds)
{
    const struct kernel *own = r->kernel, *best = own;
    EACH_IN (struct kernel, other, kernels)
        if (do_same_work(own, other) && effort_of(r, other) < effort_of(r, best))
            best = other;
    if (effort_of(r, own) < NOTICEABLE * effort_of(r, best))
        return;
    const struct metrics *m = &own->metrics, *b = &best->metrics;
    const struct {
        const char *name;
        uint64_t own, best;
    } costs[] = {{"sectors", metrics_sectors(m), metrics_sectors(b)},
                 {"requests", metrics_requests(m), metrics_requests(b)},
                 {"wavefronts", metrics_wavefronts(m), metrics_wavefronts(b)},
                 {"integer operations", m->integer_operations, b->integer_operations},
                 {"warp instructions", m->warp_instructions, b->warp_instructions}};
    const char *list = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(costs); i++) {
        double ratio = costs[i].best ? per_launch(own, costs[i].own) / per_launch(best, costs[i].best) : 0;
        if (ratio >= NOTICEABLE)
            list = say("%s%s%.3gx the %s", list ? list : "", list ? ", " : "", ratio, costs[i].name);
    }
    if (list)
        finding_add(
            r, (struct advice){"costlier", NULL, RANK_LINE, seconds,
                               say("It moves as much data and does as much arithmetic as %s, but takes %s.",
                                   best->name, list),
                               say("If both do the same job, use %s.", best->name)});
}

static void review_kernel(struct review *r, const GPtrArray *kernels)
{
    unsigned first = r->findings->len;
    r->bound = model_kernel(r->card, r->kernel);
    EACH_IN (struct line, line, r->kernel->lines)
        review_line(r, line);
    review_lanes(r);
    review_storage(r);
    double heaviest = 0;
    for (unsigned i = first; i < r->findings->len; i++) {
        const struct advice *advice = &g_array_index(r->findings, struct entry, i).advice;
        heaviest = MAX(heaviest, advice->rank == RANK_LINE ? advice->seconds : 0);
    }
    compare_with_similar(r, kernels, heaviest);
    review_launch(r);
}

static void review_copies(struct review *r, json_t *timeline)
{
    unsigned pageable = 0;
    EACH_ELEMENT (event, json_object_get(timeline, "events"))
        pageable += json_is_true(json_object_get(event, "pageable")) &&
                    json_object_get(event, "model_seconds") &&
                    json_is_true(json_object_get(event, "asynchronous"));
    if (pageable > 1)
        finding_add(
            r, (struct advice){"pageable-copy", NULL, RANK_PROGRAM, 0,
                               say("%u asynchronous copies use pageable memory, so the host waits for each, "
                                   "and streams overlap little.",
                                   pageable),
                               "Allocate the host's buffers with cudaMallocHost or musaMallocHost."});
}

static int heavier_first(const void *a, const void *b)
{
    const struct advice *first = a, *second = b;
    return first->rank != second->rank
               ? (int)first->rank - (int)second->rank
               : (first->seconds < second->seconds) - (first->seconds > second->seconds);
}

/* CuPy gives this prefix to the kernels of its own operations, which its user cannot change. */
static bool is_of_package(const struct kernel *kernel)
{
    return g_str_has_prefix(kernel->name, "cupy_");
}

json_t *findings_as_json(const struct profile *profile, const struct card *card, json_t *timeline)
{
    g_autoptr(GArray) findings = g_array_new(false, false, sizeof(struct entry));
    EACH_IN (struct kernel, kernel, profile->kernels) {
        struct review review = {.card = card, .kernel = kernel, .findings = findings};
        if (kernel->is_bang)
            review_tasks(&review);
        else if (!is_of_package(kernel))
            review_kernel(&review, profile->kernels);
    }
    review_copies(&(struct review){.findings = findings}, timeline);
    g_array_sort(findings, heavier_first);
    json_t *array = json_array();
    for (unsigned i = 0; i < findings->len; i++) {
        const struct advice *a = &g_array_index(findings, struct entry, i).advice;
        const struct kernel *kernel = g_array_index(findings, struct entry, i).kernel;
        json_array_append_new(array, json_pack("{s:s, s:o?, s:o?, s:o?, s:o?, s:o, s:o}", "kind", a->kind,
                                               "kernel", kernel ? json_of_text(kernel->name) : NULL, "symbol",
                                               kernel ? json_of_text(kernel->symbol) : NULL, "file",
                                               a->line ? path_as_json(a->line->path) : NULL, "line",
                                               a->line ? json_integer(a->line->number) : NULL, "message",
                                               json_of_text(a->message), "help", json_of_text(a->help)));
    }
    return array;
}
