/* Findings for BANG C. No card is modelled, so they go by the number of calls, each of which has a fixed
 * cost.
 */
#include "profile/report/findings.h"

#include <string.h>

enum { MANY = 64, SMALL_COPY_BYTES = 512, SHORT_VECTOR = 64 };

static void review_spot(struct review *r, const struct line *line, const struct spot *spot)
{
    const struct tally *t = &spot->tally;
    uint64_t many = MANY * r->kernel->launches;
    const char *direction = copy_direction(spot->site.space);
    if (spot->site.kind == COUNT_DIRECTION && strstr(direction, "GDRAM") && !strstr(direction, "WRAM") &&
        t->parts >= many && t->cost < SMALL_COPY_BYTES * t->parts)
        finding_add(r, (struct advice){"small-copies", line, RANK_LINE, (double)t->parts,
                                       say("%s moves its data %s in %s pieces of %s.", spot->name, direction,
                                           say_count((double)t->parts),
                                           say_bytes((double)t->cost / (double)t->parts)),
                                       "Copy longer stretches at a time, into a larger buffer on the chip."});
    if (spot->site.kind == COUNT_INTRINSIC && t->reports >= many && t->cost < SHORT_VECTOR * t->reports)
        finding_add(r,
                    (struct advice){"short-vectors", line, RANK_LINE, (double)t->reports,
                                    say("%s is called %s times, on %.3g elements each.", spot->name,
                                        say_count((double)t->reports), (double)t->cost / (double)t->reports),
                                    "Gather more data in NRAM, and work on it with one call."});
}

void review_tasks(struct review *r)
{
    EACH_IN (struct line, line, r->kernel->lines)
        EACH_IN (struct spot, spot, line->spots)
            review_spot(r, line, spot);
}
