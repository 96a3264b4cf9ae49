#include "check/routines.h"

#include "check/calls.h"
#include "check/lock.h"
#include "check/regions.h"

static struct {
    const char *name;
    const struct origin *origin;
} call;

void routines_note_call(const char *name)
{
    HOLD_CHECKER_LOCK;
    call.name = name;
    call.origin = origin_of_caller();
}

static void report(enum finding_kind kind, const struct region *region, struct phrase what, const char *help)
{
    struct journal_finding *finding = finding_open(kind, call.origin, NULL);
    if (!finding)
        return;
    finding_say(finding, "%s %s", call.name, what.text);
    finding_point(finding, call.origin, "in this call");
    if (region)
        region_explain(region, finding);
    finding_help(finding, help);
}

void *routines_locate(const struct heddle_patch *patch)
{
    HOLD_CHECKER_LOCK;
    const char *start = patch->start, *verb = patch->is_written ? "writes" : "reads";
    size_t bytes = (patch->height - 1) * patch->pitch + patch->width;
    struct region *region = arena_holds(start) ? region_nearest(start) : region_find(start);
    if (!region) {
        report(FINDING_HOST_POINTER, NULL, phrase("%s %p, which is not the device's memory", verb, start),
               "pass a device pointer; scalars follow the handle's pointer mode");
    } else if (region->is_freed) {
        report(FINDING_USE_AFTER_FREE, region,
               phrase("%s %s after it was freed", verb, region_describe(region).text),
               "free a buffer after the last call that uses it");
    } else if (!region_holds(region, start, bytes)) {
        report(FINDING_OUT_OF_BOUNDS, region,
               phrase("%s %zu bytes from byte %td of %s", verb, bytes, start - region->start,
                      region_describe(region).text),
               "check the call's sizes, strides and leading dimensions against the buffer");
    } else {
        for (size_t row = 0; patch->is_written && row < patch->height; row++)
            region_define(region, start - region->start + row * patch->pitch, patch->width, true);
        return (char *)start + region->shift;
    }
    return NULL;
}

void *routines_reach(const struct heddle_patch *patch)
{
    void *address = routines_locate(patch);
    if (!address)
        controls->abandon(STATUS_OK);
    return address;
}
