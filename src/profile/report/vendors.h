/* A report in the forms of NVIDIA's ncu and nvprof, which courses' scripts read. */
#ifndef HEDDLE_PROFILE_VENDORS_H
#define HEDDLE_PROFILE_VENDORS_H

#include "profile/report/report.h"

enum counter_kind { COUNTER_NCU, COUNTER_NVPROF, COUNTER_NVPROF_EVENT };
enum section { NO_SECTION, SPEED, LAUNCH, OCCUPANCY, MEMORY, INSTRUCTIONS, WARPS, SOURCE, SECTIONS };

struct counter {
    enum counter_kind kind;
    const char *name, *unit;
    enum section section;
    const char *label;
    bool is_missing; /* the user asked for it, and Heddle does not have it */
};

/* counters.c. The first adds those whose names match, and returns whether there were any. */
bool counters_select(GPtrArray *chosen, enum counter_kind kind, const GRegex *pattern);
double *counters_evaluate(const GPtrArray *chosen, json_t *report, json_t *launch); /* NaN if it is missing */

/* launches.c. A launch is an event of the timeline. */
json_t *launch_counts_as_json(const struct card *card, const struct ledger_event *event);
GPtrArray *launches_counted(json_t *report);
const char *launch_signature(json_t *launch); /* the kernel's name, with its parameters */
json_t *event_track(json_t *report, json_t *event);
int track_stream_id(json_t *track); /* as NVIDIA's tools number streams */
int report_process(json_t *report);

struct ncu_request {
    GPtrArray *counters;
    bool are_named; /* by the user, and not by their sections */
    bool is_csv, is_raw;
    unsigned skipped, most; /* launches */
};

/* ncu.c. The first returns NO_SECTION for a name that it does not know. */
enum section ncu_find_section(const char *identifier);
void ncu_write(json_t *report, const struct ncu_request *request, FILE *stream);

struct nvprof_request {
    GPtrArray *metrics, *events;
    bool is_csv, with_trace, with_activities, with_calls;
    const char *unit; /* of time, or NULL for one that suits each number */
};

/* nvprof.c. The first returns 0 if that is no unit. */
double nvprof_unit_seconds(const char *unit);
void nvprof_write(json_t *report, const struct nvprof_request *request, FILE *stream);

#endif
