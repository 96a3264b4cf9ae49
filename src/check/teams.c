/* How barriers, warp operations, fences and flags order a block's threads. */
#include "check/races.h"

#include "runtime/support.h"

static size_t publication_bytes(const struct team *team)
{
    return sizeof(struct publication) + team->threads * sizeof(uint32_t);
}

static struct publication *create_publication(const struct team *team)
{
    return or_give_up(calloc(1, publication_bytes(team)));
}

struct team *team_create(struct operation *operation)
{
    const uint32_t *size = operation->block;
    uint32_t threads = MAX(1, size[0] * size[1] * size[2]);
    struct team *team =
        or_give_up(calloc(1, sizeof *team + roundup(threads, ABI_WARP_SIZE) * sizeof(struct member)));
    team->operation = operation;
    team->threads = threads;
    if (operation->code && operation->code->flags & ABI_TASKS)
        team->cores_met = or_give_up(calloc(threads, sizeof *team->cores_met));
    for (int scope = 0; scope < FENCE_SCOPES; scope++)
        team->fenced[scope] = create_publication(team);
    team->published_in_block = create_publication(team);
    return team;
}

void team_destroy(struct team *team)
{
    for (int scope = 0; scope < FENCE_SCOPES; scope++)
        free(team->fenced[scope]);
    free(team->published_in_block);
    free(team->cores_met);
    free(team);
}

/* Epochs only rise, so what the last block left behind orders nothing in this one. Horizons are the
 * exception. */
void team_begin(struct team *team, uint64_t block)
{
    for (uint32_t thread = 0; team->has_acquired && thread < team->threads; thread++)
        team->members[thread].horizon = 0;
    team->block = block;
    team->began = team->resumed = team->barrier = history_begin_span(team->operation, block);
    team->horizon = 0;
    team->has_acquired = team->has_fenced = false;
}

void team_pass_barrier(struct team *team)
{
    team->barrier = history_tick();
    for (uint32_t thread = 0; team->has_acquired && thread < team->threads; thread++)
        team->horizon = MAX(team->horizon, team->members[thread].horizon);
}

/* `lanes` have met, and come after all of `sources`, which also holds lanes that have exited. */
void team_meet(struct team *team, uint32_t warp, uint32_t lanes, uint32_t sources)
{
    struct member *members = team->members + warp * ABI_WARP_SIZE, joined = {0};
    uint32_t now = history_tick();
    if (sources == UINT32_MAX && lanes == UINT32_MAX) {
        team->warp_met[warp] = now;
        if (!team->has_acquired)
            return;
    }
    for (unsigned lane = 0; lane < ABI_WARP_SIZE; lane++) {
        if (!(sources >> lane & 1))
            continue;
        joined.horizon = MAX(joined.horizon, members[lane].horizon);
        for (unsigned other = 0; other < ABI_WARP_SIZE; other++)
            joined.met[other] = MAX(joined.met[other], members[lane].met[other]);
        joined.met[lane] = now;
    }
    for (unsigned lane = 0; lane < ABI_WARP_SIZE; lane++)
        if (lanes >> lane & 1)
            members[lane] = joined;
}

/* A fence covers its thread's accesses, and all that are ordered before them. */
void team_fence(struct team *team, uint32_t thread, enum scope_of_fence widest)
{
    uint32_t now = history_tick(), warp = thread / ABI_WARP_SIZE, first = warp * ABI_WARP_SIZE;
    for (unsigned scope = 0; scope <= widest; scope++) {
        struct publication *fenced = team->fenced[scope];
        fenced->all = team->barrier;
        for (uint32_t other = first; other < MIN(first + ABI_WARP_SIZE, team->threads); other++)
            fenced->each[other] =
                MAX(fenced->each[other], MAX(team->warp_met[warp], team->members[thread].met[other - first]));
        fenced->each[thread] = now;
    }
    team->has_fenced = true;
}

static uint64_t block_count(const struct operation *operation)
{
    return (uint64_t)operation->grid[0] * operation->grid[1] * operation->grid[2];
}

/* A read before a barrier needs no fence in practice, and CUB's algorithms that work in place count on that.
 * Only where blocks wait for each other is an atomic operation likely to be meant as such a flag. */
void team_publish(struct team *team, bool kernel_waits)
{
    if (kernel_waits && team->fenced[WITHIN_DEVICE]->reads != team->barrier) {
        team->fenced[WITHIN_DEVICE]->reads = team->barrier;
        team->has_fenced = true;
    }
    if (!team->has_fenced)
        return;
    team->has_fenced = false;
    struct operation *operation = team->operation;
    if (!operation->publications)
        operation->publications = or_give_up(calloc(block_count(operation), sizeof *operation->publications));
    if (!operation->publications[team->block])
        operation->publications[team->block] = create_publication(team);
    memcpy(operation->publications[team->block], team->fenced[WITHIN_DEVICE], publication_bytes(team));
    memcpy(team->published_in_block, team->fenced[WITHIN_BLOCK], publication_bytes(team));
}

void team_acquire(struct team *team, uint32_t thread, const struct region *region, size_t offset)
{
    const struct cell *cell = region->states[offset / WORD] & WORD_SPLIT ? &region->byte_cells[offset]
                                                                         : &region->cells[offset / WORD];
    const struct access earlier[] = {cell->write, cell->others[0], cell->others[1]};
    for (size_t i = 0; i < COUNT_OF(earlier); i++)
        if (earlier[i].kind == (ACCESS_STRONG | ACCESS_WRITES) &&
            earlier[i].epoch >= *races_floor(team, region)) {
            team->members[thread].horizon = history_tick();
            team->has_acquired = true;
            return;
        }
}

void operation_forget_publications(struct operation *operation)
{
    for (uint64_t block = 0; operation->publications && block < block_count(operation); block++)
        free(operation->publications[block]);
    free(operation->publications);
    operation->publications = NULL;
}
