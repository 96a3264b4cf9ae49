/* What the counts imply for a card: how many warps fit, and a time below which a launch cannot go. Each part
 * of the card is taken to run at its peak, with no latency, and the slowest sets the bound. */
#include "profile/report/report.h"

#include <string.h>
#include <sys/param.h>

enum { SCHEDULERS = 4, PROCESSORS_PER_STORED_SECTOR = 2 };

static const struct card cards[] = {
#define CARD(...) {__VA_ARGS__},
#include "profile/report/cards.def"
#undef CARD
};

const struct card *card_find(const char *key)
{
    if (!key)
        return cards;
    g_autoptr(GString) plain = g_string_new("");
    for (; *key; key++)
        if (g_ascii_isalnum(*key))
            g_string_append_c(plain, g_ascii_tolower(*key));
    for (size_t i = 0; i < G_N_ELEMENTS(cards); i++)
        if (strcmp(plain->str, cards[i].key) == 0 ||
            (g_str_has_prefix(cards[i].key, "rtx") && strcmp(plain->str, cards[i].key + strlen("rtx")) == 0))
            return &cards[i];
    return NULL;
}

char *card_choices(void)
{
    GString *text = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(cards); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", cards[i].key);
    return g_string_free(text, false);
}

const char *limit_key(enum limit limit)
{
    return (const char *const[]){"memory", "arithmetic", "L1", "L2", "issue"}[limit];
}

double card_cycles_per_second(const struct card *card, double blocks)
{
    return CLAMP(blocks, 1, card->processors) * card->gigahertz * 1e9;
}

static void choose_limit(struct bound *bound)
{
    for (enum limit limit = 0; limit < LIMITS; limit++)
        bound->limit = bound->by_limit[limit] > bound->by_limit[bound->limit] ? limit : bound->limit;
}

struct bound model_launch(const struct card *card, const struct demand *demand, uint64_t launches)
{
    double cycles = card_cycles_per_second(card, (double)demand->blocks / (double)launches);
    double floats = (double)demand->float_operations / (2 * card->float_lanes);
    double doubles = (double)demand->double_operations / (2 * card->double_lanes);
    struct bound bound = {
        .by_limit = {
            [LIMIT_MEMORY] = (double)demand->memory_bytes / (card->memory_gb_per_second * 1e9),
            [LIMIT_ARITHMETIC] = MAX(floats, doubles) / cycles,
            [LIMIT_L1] = (double)demand->cache_turns / cycles,
            [LIMIT_L2] = (double)demand->stored_sectors * PROCESSORS_PER_STORED_SECTOR /
                         card_cycles_per_second(card, card->processors),
            [LIMIT_ISSUE] = (double)demand->instructions / SCHEDULERS / cycles,
        }};
    choose_limit(&bound);
    bound.seconds = bound.by_limit[bound.limit];
    return bound;
}

struct bound model_kernel(const struct card *card, const struct kernel *kernel)
{
    struct bound sum = {0};
    for (unsigned i = 0; i < kernel->configuration_count; i++) {
        const struct configuration *c = &kernel->configurations[i];
        struct bound bound = model_launch(card, &c->demand, c->launches);
        sum.seconds += bound.seconds;
        for (enum limit limit = 0; limit < LIMITS; limit++)
            sum.by_limit[limit] += bound.by_limit[limit];
    }
    choose_limit(&sum);
    return sum;
}

struct occupancy model_occupancy(const struct card *card, const struct configuration *configuration)
{
    int warps = (int)howmany(volume_of(configuration->block), ABI_WARP_SIZE),
        most = card->threads / ABI_WARP_SIZE;
    int bytes = (int)roundup(configuration->shared_bytes + card->reserved_bytes, card->shared_unit);
    struct occupancy o = {most / warps, 0, "threads"};
    if (card->blocks < o.blocks)
        o = (struct occupancy){card->blocks, 0, "blocks"};
    if (bytes > 0 && card->shared_kib * 1024 / bytes < o.blocks)
        o = (struct occupancy){card->shared_kib * 1024 / bytes, 0, "shared memory"};
    o.share = (double)o.blocks * warps / most;
    return o;
}

const struct configuration *busiest_configuration(const struct kernel *kernel)
{
    const struct configuration *busiest = kernel->configurations;
    for (unsigned i = 1; i < kernel->configuration_count; i++)
        if (kernel->configurations[i].demand.instructions > busiest->demand.instructions)
            busiest = &kernel->configurations[i];
    return busiest;
}
