/* Finds accesses that nothing orders, in the manner of FastTrack (Flanagan and Freund, 2009): each word keeps
 * its last few accesses, and a new one is compared with those.
 *
 * A vector clock for each thread would cost too much. Barriers and warp operations are kept exactly, as the
 * epoch up to which each thread has synchronised with each other. Fences are kept loosely: an access is
 * published once its thread has fenced and then written a flag, and a thread that reads any such flag sees
 * all that is published so far. This may miss a race, but reports none that is not there. */
#ifndef HEDDLE_CHECK_RACES_H
#define HEDDLE_CHECK_RACES_H

#include "check/regions.h"

#include <neuware/bang/cores.h>

enum { MAX_WARPS = ABI_MAX_THREADS / ABI_WARP_SIZE, MAX_CORES = __BANG_CLUSTERS * __BANG_CLUSTER_CORES };
enum scope_of_fence { WITHIN_BLOCK, WITHIN_DEVICE, FENCE_SCOPES };

/* The epochs before which a block's accesses are covered by a fence. */
struct publication {
    uint32_t all;    /* every thread's accesses */
    uint32_t reads;  /* every thread's reads */
    uint32_t each[]; /* one thread's accesses */
};

/* The order among the threads of a running block. A transfer is a block of one thread. */
struct block_order {
    struct operation *operation;
    uint64_t block;
    uint32_t threads;
    uint32_t began, resumed; /* epochs: the block's first, and the first since another block ran */
    uint32_t barrier, horizon;
    uint32_t warp_synced[MAX_WARPS];
    uint32_t (*cores_synced)[MAX_CORES]; /* for BANG C alone, in place of the members' */
    bool warps_sync, has_acquired, has_fenced;
    struct publication *fenced[FENCE_SCOPES], *published_in_block;
    struct member {
        uint32_t horizon; /* it has read a flag at this epoch */
        uint32_t synced[ABI_WARP_SIZE];
    } members[];
};

struct block_order *block_order_create(struct operation *operation);
void block_order_destroy(struct block_order *order);
void block_order_begin(struct block_order *order, uint64_t block);
void block_order_pass_barrier(struct block_order *order);
void block_order_sync_warp(struct block_order *order, uint32_t warp, uint32_t lanes, uint32_t sources);
void block_order_fence(struct block_order *order, uint32_t thread, enum scope_of_fence scope);
void block_order_publish(struct block_order *order, bool kernel_waits);
void block_order_acquire(struct block_order *order, uint32_t thread, const struct region *region,
                         size_t offset);
void operation_forget_publications(struct operation *operation);

enum effect {
    EFFECT_NONE,    /* a read, or an atomic operation */
    EFFECT_CHANGES, /* a store */
    EFFECT_REPEATS, /* a store of what is there already */
};

/* Compares an access with the earlier ones to its bytes, reports any race, and records it. */
void races_check(struct block_order *order, struct region *region, size_t offset, size_t bytes,
                 struct access access, enum effect effect);

/* The usual case of races_check, inline: a plain read of a whole word that is already known to be safe.
 * Returns false, having done nothing, in any other. */
static inline bool races_read_word(const struct block_order *order, struct cell *cell, uint32_t floor,
                                   uint32_t thread, uint32_t site)
{
    uint32_t written = cell->write.epoch, first = cell->others[0].epoch;
    if (written >= floor &&
        (written < order->resumed || (written >= order->barrier && cell->write.thread != thread)))
        return false;
    if (cell->others[0].kind | cell->others[1].kind)
        return false;
    uint32_t apart = cell->others[0].thread ^ thread;
    bool is_covered =
        first < floor || (first >= order->resumed &&
                          (first < order->barrier || apart == 0 ||
                           (first < order->warp_synced[thread / ABI_WARP_SIZE] && apart < ABI_WARP_SIZE)));
    cell->others[!is_covered] = (struct access){epoch, 0, thread, site};
    /* Whoever writes next differs from one of two readers, unless a warp operation can join them. */
    if (!is_covered && (written < floor || written < order->barrier) &&
        (apart >= ABI_WARP_SIZE || !order->warps_sync))
        cell->safe_epoch = epoch;
    return true;
}

/* Accesses to the region before this epoch need no thought. */
static inline const uint32_t *races_floor(const struct block_order *order, const struct region *region)
{
    return region->kind == REGION_SHARED ? &order->began : &order->operation->settled;
}

/* Who made an access, and where. */
struct phrase describe_thread(const struct operation *operation, uint64_t block, uint32_t thread);
const struct origin *origin_of_access(struct access access);
struct phrase describe_access(struct access access);

#endif
