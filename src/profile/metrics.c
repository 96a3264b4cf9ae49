#include "profile/metrics.h"

static void add_work(struct metrics *sum, const struct probe_site *site, const struct tally *block)
{
    uint64_t by_warp = block->reports * site->weight, by_thread = block->lanes * site->weight;
    switch (site->kind) {
    case COUNT_INSTRUCTION:
        sum->warp_instructions += by_warp;
        sum->thread_instructions += by_thread;
        break;
    case COUNT_INTEGER: sum->integer_operations += by_thread; break;
    case COUNT_FLOAT: sum->float_operations += by_thread; break;
    case COUNT_DOUBLE: sum->double_operations += by_thread; break;
    case COUNT_MATHS: sum->maths_calls += by_thread; break;
    case COUNT_LOCAL: sum->local_requests += by_warp; break;
    case COUNT_CONSTANT: sum->constant_requests += by_warp; break;
    case COUNT_BARRIER: sum->barriers += by_warp; break;
    default: break;
    }
}

#define ADD_GLOBAL(what)                                                                   \
    (sum->global_##what##_requests += t->reports, sum->global_##what##_sectors += t->cost, \
     sum->global_##what##_used_bytes += t->bytes)
#define ADD_SHARED(what)                                                                      \
    (sum->shared_##what##_requests += t->reports, sum->shared_##what##_wavefronts += t->cost, \
     sum->shared_##what##_conflicts += t->cost - t->least)

void metrics_add_site(struct metrics *sum, const struct probe_table *table, const struct tally *tallies,
                      uint32_t site)
{
    const struct probe_site *s = &table->sites[site];
    const struct tally *t = &tallies[site];
    switch (s->kind) {
    case COUNT_GLOBAL_LOAD: ADD_GLOBAL(load); break;
    case COUNT_GLOBAL_STORE: ADD_GLOBAL(store); break;
    case COUNT_GLOBAL_ATOMIC: ADD_GLOBAL(atomic); break;
    case COUNT_SHARED_LOAD: ADD_SHARED(load); break;
    case COUNT_SHARED_STORE: ADD_SHARED(store); break;
    case COUNT_SHARED_ATOMIC: sum->shared_atomic_requests += t->reports; break;
    case COUNT_BRANCH:
        sum->branches += t->reports;
        sum->divergent_branches += t->cost;
        break;
    default: add_work(sum, s, &tallies[s->dominator]);
    }
    if (site_is_global(s)) {
        sum->global_excess_sectors += t->cost - t->least;
        sum->global_cache_lines += t->parts;
    }
    if (s->kind == COUNT_GLOBAL_ATOMIC || s->kind == COUNT_SHARED_ATOMIC) {
        sum->atomic_operations += t->lanes;
        sum->atomic_collisions += t->lanes - (t->bytes / s->bytes);
    }
}

uint64_t metrics_requests(const struct metrics *m)
{
    return m->global_load_requests + m->global_store_requests + m->global_atomic_requests;
}

uint64_t metrics_sectors(const struct metrics *m)
{
    return m->global_load_sectors + m->global_store_sectors + m->global_atomic_sectors;
}

uint64_t metrics_used_bytes(const struct metrics *m)
{
    return m->global_load_used_bytes + m->global_store_used_bytes + m->global_atomic_used_bytes;
}

uint64_t metrics_wavefronts(const struct metrics *m)
{
    return m->shared_load_wavefronts + m->shared_store_wavefronts;
}
