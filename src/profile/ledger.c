#include "profile/ledger.h"

#include <string.h>

static void add_demand(struct demand *sum, const struct demand *more)
{
    sum->blocks += more->blocks;
    sum->memory_bytes += more->memory_bytes;
    sum->written_bytes += more->written_bytes;
    sum->float_operations += more->float_operations;
    sum->double_operations += more->double_operations;
    sum->cache_turns += more->cache_turns;
    sum->stored_sectors += more->stored_sectors;
    sum->instructions += more->instructions;
}

unsigned configurations_add(struct configuration *all, unsigned count, const struct configuration *more)
{
    unsigned i = 0;
    while (i < count && i < MAX_CONFIGURATIONS - 1 &&
           (memcmp(all[i].block, more->block, sizeof more->block) != 0 ||
            all[i].shared_bytes != more->shared_bytes))
        i++;
    if (i == count) {
        all[i] = *more;
        return count + 1;
    }
    if (volume_of(more->grid) > volume_of(all[i].grid))
        memcpy(all[i].grid, more->grid, sizeof more->grid);
    all[i].launches += more->launches;
    add_demand(&all[i].demand, &more->demand);
    return count;
}
