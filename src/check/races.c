#include "check/races.h"

#include "runtime/support.h"

#include <inttypes.h>
#include <stdio.h>

/* One access under judgement. */
struct trial {
    struct team *team;
    struct region *region;
    struct access access;
    enum effect effect;
    uint32_t floor;
    bool has_raced;
};

static struct phrase describe_index(uint64_t number, const uint32_t *size)
{
    uint64_t x = number % size[0], y = number / size[0] % size[1], z = number / size[0] / size[1];
    if (size[2] > 1)
        return phrase("(%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")", x, y, z);
    return size[1] > 1 ? phrase("(%" PRIu64 ", %" PRIu64 ")", x, y) : phrase("%" PRIu64, x);
}

static struct phrase describe_core(const struct operation *operation, uint64_t job, uint32_t core)
{
    struct phrase index = describe_index(job, operation->grid);
    uint32_t place = core % __BANG_CLUSTER_CORES;
    if (operation->block[0] == 1)
        return phrase("task %s", index.text);
    return phrase("%s of cluster %u in job %s", place ? phrase("core %u", place - 1).text : "the memory core",
                  core / __BANG_CLUSTER_CORES, index.text);
}

struct phrase describe_thread(const struct operation *operation, uint64_t block, uint32_t thread)
{
    if (operation->kind != OPERATION_KERNEL)
        return phrase("this %s", operation->kind == OPERATION_COPY ? "copy" : "fill");
    if (operation->code->flags & ABI_TASKS)
        return describe_core(operation, block, thread);
    return phrase("thread %s of block %s", describe_index(thread, operation->block).text,
                  describe_index(block, operation->grid).text);
}

static const struct operation *operation_of(struct access access)
{
    return history_operation(history_span(access.epoch)->operation);
}

const struct origin *origin_of_access(struct access access)
{
    const struct operation *operation = operation_of(access);
    return operation->code ? origin_of_site(operation->code->sites, access.site) : operation->origin;
}

struct phrase describe_access(struct access access)
{
    static const char *const verbs[] = {"read", "written", "read", "updated"};
    return phrase(
        "%s by %s", verbs[access.kind],
        describe_thread(operation_of(access), history_span(access.epoch)->block, access.thread).text);
}

static bool is_published(const struct publication *publication, struct access earlier, uint32_t horizon)
{
    uint32_t covered = publication ? MAX(publication->all, publication->each[earlier.thread]) : 0;
    if (publication && !(earlier.kind & ACCESS_WRITES))
        covered = MAX(covered, publication->reads);
    return earlier.epoch < covered && earlier.epoch < horizon;
}

static uint32_t horizon_of(const struct team *team, uint32_t thread)
{
    return MAX(team->horizon, team->members[thread].horizon);
}

static bool met_in_block(const struct team *team, struct access earlier, uint32_t thread)
{
    if (earlier.epoch < team->barrier || earlier.thread == thread)
        return true;
    if (team->cores_met)
        return earlier.epoch < team->cores_met[thread][earlier.thread];
    return earlier.thread / ABI_WARP_SIZE == thread / ABI_WARP_SIZE &&
           (earlier.epoch < team->warp_met[thread / ABI_WARP_SIZE] ||
            earlier.epoch < team->members[thread].met[earlier.thread % ABI_WARP_SIZE]);
}

static bool is_ordered(const struct trial *trial, struct access earlier)
{
    const struct team *team = trial->team;
    uint32_t thread = trial->access.thread;
    /* A flag needs no fence of its own: the last block to take a ticket may reset the counter. */
    if (earlier.kind == (ACCESS_STRONG | ACCESS_WRITES) && earlier.epoch < horizon_of(team, thread))
        return true;
    const struct span *span = earlier.epoch < team->resumed ? history_span(earlier.epoch) : NULL;
    if (!span || (span->operation == team->operation->number && span->block == team->block))
        return met_in_block(team, earlier, thread) ||
               is_published(team->published_in_block, earlier, horizon_of(team, thread));
    /* A later operation gets here first only if this one is waiting for something, and then cannot be judged.
     */
    const struct operation *other = history_operation(span->operation);
    if (other != team->operation &&
        (other->root >= team->operation->root || operation_follows(team->operation, other)))
        return true;
    if (other != team->operation)
        return other->kind == OPERATION_KERNEL && earlier.epoch < horizon_of(team, thread);
    return earlier.epoch < other->synced ||
           (other->publications &&
            is_published(other->publications[span->block], earlier, horizon_of(team, thread)));
}

static inline bool precedes(const struct trial *trial, struct access earlier)
{
    return earlier.epoch < trial->floor ||
           (earlier.epoch >= trial->team->resumed && earlier.epoch < trial->team->barrier) ||
           is_ordered(trial, earlier);
}

/* A read and a write on one line are often an update, such as `total += x`, which no barrier cures. */
static bool may_be_update(struct access access, struct access other)
{
    const struct origin *first = origin_of_access(access), *second = origin_of_access(other);
    if (!first->table || first->table != second->table || first->site == second->site)
        return false;
    const struct probe_site *a = &first->table->sites[first->site], *b = &first->table->sites[second->site];
    return a->file == b->file && a->line == b->line;
}

static const char *cure_for(const struct trial *trial, struct access earlier)
{
    const struct span *span = history_span(earlier.epoch);
    if (span->operation != trial->team->operation->number)
        return "use one stream for both, or record an event after the first and make the second's stream wait for it";
    if (trial->team->cores_met)
        return span->block == trial->team->block
                   ? "give each core its own part, or put a barrier such as __sync_cluster() between the two"
                   : "jobs run in any order: give each task its own part, or use an atomic operation";
    if (span->block != trial->team->block)
        return "blocks run in any order: update the value with an atomic operation, or read it in a later kernel; "
               "data passed through a flag or a lock needs __threadfence() before the flag is set";
    if (may_be_update(trial->access, earlier))
        return "to update one value from several threads, use an atomic operation such as atomicAdd; "
               "otherwise put __syncthreads() between the read and the write";
    if (earlier.kind & trial->access.kind & ACCESS_WRITES)
        return "give each thread its own element, use an atomic operation, or put __syncthreads() between the two";
    if (earlier.thread / ABI_WARP_SIZE == trial->access.thread / ABI_WARP_SIZE)
        return "put __syncthreads() between the two accesses, or __syncwarp() if only one warp takes part: its lanes "
               "need not keep step, even with volatile";
    return "put __syncthreads() between the two accesses";
}

static void report(struct trial *trial, struct access earlier, size_t offset)
{
    if (trial->has_raced)
        return;
    trial->has_raced = true;
    const struct origin *now = origin_of_access(trial->access), *before = origin_of_access(earlier);
    struct journal_finding *finding = finding_open(FINDING_RACE, MIN(now, before), MAX(now, before));
    if (!finding)
        return;
    const struct operation *operation = trial->team->operation, *other = operation_of(earlier);
    const char *sides = other == operation && trial->team->cores_met               ? "two cores"
                        : other != operation                                       ? "two streams"
                        : history_span(earlier.epoch)->block != trial->team->block ? "two blocks"
                                                                                   : "two threads of a block";
    finding_say(finding, "%s use byte %zu of %s, and nothing orders them", sides, offset,
                region_describe(trial->region).text);
    snprintf(finding->kernel, sizeof finding->kernel, "%s",
             operation->name ? operation->name
             : other->name   ? other->name
                             : "");
    finding_point(finding, now, "%s", describe_access(trial->access).text);
    finding_point(finding, before, "%s", describe_access(earlier).text);
    if (other != operation && operation->code)
        finding_point(finding, operation->origin, "one is launched here");
    if (other != operation && other->code)
        finding_point(finding, other->origin, "%s launched here",
                      operation->code ? "and the other" : "it is");
    region_explain(trial->region, finding);
    finding_help(finding, cure_for(trial, earlier));
}

static bool conflict(unsigned kind, unsigned other_kind)
{
    return (kind | other_kind) & ACCESS_WRITES && !(kind & other_kind & ACCESS_STRONG);
}

/* The first place keeps the oldest access that still matters, and the second the newest. */
static void remember(const struct trial *trial, struct access *others)
{
    const struct team *team = trial->team;
    struct access access = trial->access;
    bool is_alike = others[0].kind == access.kind;
    bool replaces_first =
        others[0].epoch < trial->floor ||
        (is_alike && others[0].epoch >= team->resumed && met_in_block(team, others[0], access.thread)) ||
        (is_alike && others[1].kind != access.kind && others[1].epoch >= trial->floor);
    others[!replaces_first] = access;
}

static void check_cell(struct trial *trial, struct cell *cell, size_t offset)
{
    struct access access = trial->access;
    cell->sated = 0;
    bool stores = trial->effect != EFFECT_NONE;
    if ((stores || conflict(access.kind, cell->write.kind)) && !precedes(trial, cell->write)) {
        if (trial->effect == EFFECT_REPEATS) {
            cell->write = access;
            return;
        }
        report(trial, cell->write, offset);
    }
    for (size_t i = 0; i < COUNT_OF(cell->others); i++)
        if (conflict(access.kind, cell->others[i].kind) && !precedes(trial, cell->others[i]))
            report(trial, cell->others[i], offset);
    if (stores)
        *cell = (struct cell){.write = access};
    else
        remember(trial, cell->others);
}

void races_check(struct team *team, struct region *region, size_t offset, size_t bytes, struct access access,
                 enum effect effect)
{
    struct trial trial = {team, region, access, effect, *races_floor(team, region), false};
    for (size_t end = offset + bytes; offset < end;) {
        size_t word = offset / WORD;
        if (!(region->states[word] & WORD_SPLIT)) {
            if (offset % WORD == 0 && end - offset >= WORD) {
                check_cell(&trial, &region->cells[word], offset);
                offset += WORD;
                continue;
            }
            region_split_word(region, word);
        }
        check_cell(&trial, &region->byte_cells[offset], offset);
        offset++;
    }
}
