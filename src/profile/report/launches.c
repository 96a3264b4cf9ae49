/* Single launches, for the tools that list them one by one. */
#include "profile/report/vendors.h"

#include "common/python_names.h"

#include <string.h>

enum { LEGACY_STREAM_ID = 7, FIRST_STREAM_ID = 13 };

/* libstdc++ has it, but declares it only for C++. */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

json_t *launch_counts_as_json(const struct card *card, const struct ledger_event *event)
{
    json_t *counts = json_object(), *limits = json_object();
#define METRIC(name, label)  \
    if (event->metrics.name) \
        json_object_set_new(counts, #name, json_integer((json_int_t)event->metrics.name));
#include "profile/metrics.def"
#undef METRIC
    const struct demand *demand = &event->demand;
    struct bound bound = model_launch(card, demand, 1);
    for (enum limit limit = 0; limit < LIMITS; limit++)
        json_object_set_new(limits, limit_key(limit), json_real(bound.by_limit[limit]));
    struct configuration shape = {.shared_bytes = event->static_shared_bytes + event->dynamic_shared_bytes};
    memcpy(shape.block, event->block, sizeof shape.block);
    struct occupancy occupancy = model_occupancy(card, &shape);
    return json_pack("{s:o, s:{s:o, s:f, s:i, s:I, s:I}}", "counts", counts, "model", "seconds_by_limit",
                     limits, "occupancy", occupancy.share, "blocks_per_sm", occupancy.blocks, "read_bytes",
                     (json_int_t)(demand->memory_bytes - demand->written_bytes), "written_bytes",
                     (json_int_t)demand->written_bytes);
}

GPtrArray *launches_counted(json_t *report)
{
    GPtrArray *launches = g_ptr_array_new();
    EACH_ELEMENT (event, json_object_get(json_object_get(report, "timeline"), "events"))
        if (json_object_get(event, "counts"))
            g_ptr_array_add(launches, event);
    return launches;
}

const char *launch_signature(json_t *launch)
{
    const char *symbol = text_at(launch, "symbol");
    g_autofree char *full = python_name(symbol);
    if (!full && g_str_has_prefix(symbol, "_Z"))
        full = __cxa_demangle(symbol, NULL, NULL, NULL);
    return printable(full ? full : text_at(launch, "name"));
}

json_t *event_track(json_t *report, json_t *event)
{
    json_t *tracks = json_object_get(json_object_get(report, "timeline"), "tracks");
    return json_array_get(tracks, json_integer_value(json_object_get(event, "track")));
}

int track_stream_id(json_t *track)
{
    int number = (int)number_at(track, "stream");
    return number ? FIRST_STREAM_ID + number - 1 : LEGACY_STREAM_ID;
}

int report_process(json_t *report)
{
    return (int)number_in(report, "processes", 0);
}
