/* These rules reproduce an H100's own counters: see tests/profile/patterns.test. */
#include "profile/warp.h"

#include <sys/param.h>

/* Global memory moves whole sectors, each once however many lanes want it. */
static void measure_sectors(struct tally *t, unsigned bytes, uint32_t lanes, const uint64_t *addresses)
{
    uint64_t sorted[ABI_WARP_SIZE];
    unsigned count = 0;
    EACH_SET_LANE (lane, lanes) {
        unsigned place = count++;
        for (; place > 0 && sorted[place - 1] > addresses[lane]; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = addresses[lane];
    }
    unsigned elements = 1, sectors = 1, lines = 1;
    for (unsigned i = 1; i < count; i++) {
        uint64_t difference = sorted[i] ^ sorted[i - 1];
        elements += difference != 0;
        sectors += difference >= SECTOR_BYTES;
        lines += difference >= LINE_BYTES;
    }
    t->cost = sectors;
    t->parts = lines;
    t->bytes = (uint64_t)elements * bytes;
    t->least = MIN(sectors, howmany(count * bytes, SECTOR_BYTES));
}

/* The most different elements that these lanes want of one bank. Each is 2^shift bytes, a word at least. */
static unsigned deepest_bank(unsigned shift, uint32_t lanes, const uint64_t *addresses)
{
    uint32_t owners[BANKS] = {0}; /* the first lane to ask for each of a bank's elements */
    unsigned deepest = 0;
    EACH_SET_LANE (lane, lanes) {
        uint32_t *bank = &owners[addresses[lane] % LINE_BYTES >> shift], others = *bank;
        unsigned depth = 1;
        for (; others && (addresses[__builtin_ctz(others)] ^ addresses[lane]) >> shift; others &= others - 1)
            depth++;
        *bank |= (uint32_t)!others << lane;
        deepest = MAX(deepest, depth);
    }
    return deepest;
}

static bool neighbours_agree(unsigned distance, uint32_t lanes, const uint64_t *addresses)
{
    EACH_SET_LANE (lane, lanes)
        if (lanes >> (lane ^ distance) & 1 && addresses[lane] != addresses[lane ^ distance])
            return false;
    return true;
}

/* A wavefront has room for 128 bytes, so a warp goes in halves for 8 bytes a lane and in quarters for 16. A
 * load takes twice the lanes if each wants what its neighbour does, at a distance of 1 or else of 2. */
static void measure_wavefronts(struct tally *t, const struct probe_site *site, uint32_t lanes,
                               const uint64_t *addresses)
{
    unsigned bytes = MAX(site->bytes, BANK_BYTES), together = LINE_BYTES / bytes;
    if (bytes > BANK_BYTES && site->kind == COUNT_SHARED_LOAD &&
        (neighbours_agree(1, lanes, addresses) || neighbours_agree(2, lanes, addresses)))
        together *= 2;
    t->cost = t->least = 0;
    for (unsigned first = 0; first < ABI_WARP_SIZE; first += together) {
        uint32_t group = lanes & UINT32_MAX >> (ABI_WARP_SIZE - together) << first;
        t->cost += deepest_bank(__builtin_ctz(bytes), group, addresses);
        t->least += group != 0;
    }
}

struct tally warp_measure(const struct probe_site *site, uint32_t lanes, const uint64_t *addresses)
{
    struct tally t = {.reports = 1, .lanes = __builtin_popcount(lanes)};
    if (site_is_global(site) || site->kind == COUNT_SHARED_ATOMIC)
        measure_sectors(&t, site->bytes, lanes, addresses);
    if (!site_is_global(site))
        measure_wavefronts(&t, site, lanes, addresses);
    return t;
}
