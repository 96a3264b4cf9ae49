#include "check/races.h"

#include "runtime/support.h"

#include <inttypes.h>
#include <stdio.h>

/* One access under judgement. */
struct race_check {
    struct block_order *order;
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

static uint32_t horizon_of(const struct block_order *order, uint32_t thread)
{
    return MAX(order->horizon, order->members[thread].horizon);
}

static bool synced_in_block(const struct block_order *order, struct access earlier, uint32_t thread)
{
    if (earlier.epoch < order->barrier || earlier.thread == thread)
        return true;
    if (order->cores_synced)
        return earlier.epoch < order->cores_synced[thread][earlier.thread];
    return earlier.thread / ABI_WARP_SIZE == thread / ABI_WARP_SIZE &&
           (earlier.epoch < order->warp_synced[thread / ABI_WARP_SIZE] ||
            earlier.epoch < order->members[thread].synced[earlier.thread % ABI_WARP_SIZE]);
}

static bool is_ordered(const struct race_check *check, struct access earlier)
{
    const struct block_order *order = check->order;
    uint32_t thread = check->access.thread;
    /* A flag needs no fence of its own: the last block to take a ticket may reset the counter. */
    if (earlier.kind == (ACCESS_STRONG | ACCESS_WRITES) && earlier.epoch < horizon_of(order, thread))
        return true;
    const struct span *span = earlier.epoch < order->resumed ? history_span(earlier.epoch) : NULL;
    if (!span || (span->operation == order->operation->number && span->block == order->block))
        return synced_in_block(order, earlier, thread) ||
               is_published(order->published_in_block, earlier, horizon_of(order, thread));
    /* A later operation gets here first only if this one is waiting for something, and then cannot be judged.
     */
    const struct operation *other = history_operation(span->operation);
    if (other != order->operation &&
        (other->root >= order->operation->root || operation_follows(order->operation, other)))
        return true;
    if (other != order->operation)
        return other->kind == OPERATION_KERNEL && earlier.epoch < horizon_of(order, thread);
    return earlier.epoch < other->synced ||
           (other->publications &&
            is_published(other->publications[span->block], earlier, horizon_of(order, thread)));
}

static inline bool precedes(const struct race_check *check, struct access earlier)
{
    return earlier.epoch < check->floor ||
           (earlier.epoch >= check->order->resumed && earlier.epoch < check->order->barrier) ||
           is_ordered(check, earlier);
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

static const char *cure_for(const struct race_check *check, struct access earlier)
{
    const struct span *span = history_span(earlier.epoch);
    if (span->operation != check->order->operation->number)
        return "use one stream for both, or record an event after the first and make the second's stream wait for it";
    if (check->order->cores_synced)
        return span->block == check->order->block
                   ? "give each core its own part, or put a barrier such as __sync_cluster() between the two"
                   : "jobs run in any order: give each task its own part, or use an atomic operation";
    if (span->block != check->order->block)
        return "blocks run in any order: update the value with an atomic operation, or read it in a later kernel; "
               "data passed through a flag or a lock needs __threadfence() before the flag is set";
    if (may_be_update(check->access, earlier))
        return "to update one value from several threads, use an atomic operation such as atomicAdd; "
               "otherwise put __syncthreads() between the read and the write";
    if (earlier.kind & check->access.kind & ACCESS_WRITES)
        return "give each thread its own element, use an atomic operation, or put __syncthreads() between the two";
    if (earlier.thread / ABI_WARP_SIZE == check->access.thread / ABI_WARP_SIZE)
        return "put __syncthreads() between the two accesses, or __syncwarp() if only one warp takes part: its lanes "
               "need not keep step, even with volatile";
    return "put __syncthreads() between the two accesses";
}

static void report(struct race_check *check, struct access earlier, size_t offset)
{
    if (check->has_raced)
        return;
    check->has_raced = true;
    const struct origin *now = origin_of_access(check->access), *before = origin_of_access(earlier);
    struct journal_finding *finding = finding_open(FINDING_RACE, MIN(now, before), MAX(now, before));
    if (!finding)
        return;
    const struct operation *operation = check->order->operation, *other = operation_of(earlier);
    const char *sides = other == operation && check->order->cores_synced ? "two cores"
                        : other != operation                             ? "two streams"
                        : history_span(earlier.epoch)->block != check->order->block
                            ? "two blocks"
                            : "two threads of a block";
    finding_say(finding, "%s use byte %zu of %s, and nothing orders them", sides, offset,
                region_describe(check->region).text);
    snprintf(finding->kernel, sizeof finding->kernel, "%s",
             operation->name ? operation->name
             : other->name   ? other->name
                             : "");
    finding_point(finding, now, "%s", describe_access(check->access).text);
    finding_point(finding, before, "%s", describe_access(earlier).text);
    if (other != operation && operation->code)
        finding_point(finding, operation->origin, "one is launched here");
    if (other != operation && other->code)
        finding_point(finding, other->origin, "%s launched here",
                      operation->code ? "and the other" : "it is");
    region_explain(check->region, finding);
    finding_help(finding, cure_for(check, earlier));
}

static bool conflict(unsigned kind, unsigned other_kind)
{
    return (kind | other_kind) & ACCESS_WRITES && !(kind & other_kind & ACCESS_STRONG);
}

/* The first place keeps the oldest access that still matters, and the second the newest. */
static void remember(const struct race_check *check, struct access *others)
{
    const struct block_order *order = check->order;
    struct access access = check->access;
    bool is_alike = others[0].kind == access.kind;
    bool replaces_first =
        others[0].epoch < check->floor ||
        (is_alike && others[0].epoch >= order->resumed && synced_in_block(order, others[0], access.thread)) ||
        (is_alike && others[1].kind != access.kind && others[1].epoch >= check->floor);
    others[!replaces_first] = access;
}

static void check_cell(struct race_check *check, struct cell *cell, size_t offset)
{
    struct access access = check->access;
    cell->safe_epoch = 0;
    bool stores = check->effect != EFFECT_NONE;
    if ((stores || conflict(access.kind, cell->write.kind)) && !precedes(check, cell->write)) {
        if (check->effect == EFFECT_REPEATS) {
            cell->write = access;
            return;
        }
        report(check, cell->write, offset);
    }
    for (size_t i = 0; i < COUNT_OF(cell->others); i++)
        if (conflict(access.kind, cell->others[i].kind) && !precedes(check, cell->others[i]))
            report(check, cell->others[i], offset);
    if (stores)
        *cell = (struct cell){.write = access};
    else
        remember(check, cell->others);
}

void races_check(struct block_order *order, struct region *region, size_t offset, size_t bytes,
                 struct access access, enum effect effect)
{
    struct race_check check = {order, region, access, effect, *races_floor(order, region), false};
    for (size_t end = offset + bytes; offset < end;) {
        size_t word = offset / WORD;
        if (!(region->states[word] & WORD_SPLIT)) {
            if (offset % WORD == 0 && end - offset >= WORD) {
                check_cell(&check, &region->cells[word], offset);
                offset += WORD;
                continue;
            }
            region_split_word(region, word);
        }
        check_cell(&check, &region->byte_cells[offset], offset);
        offset++;
    }
}
