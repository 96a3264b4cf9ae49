/* Turns the ledgers of a profiled run into a report. That is a JSON document, which docs/profiling.md
 * describes; the summary, the page and the trace are all made from it. Everything lives until the process
 * ends.
 */
#ifndef HEDDLE_PROFILE_REPORT_H
#define HEDDLE_PROFILE_REPORT_H

#include "profile/ledger.h"

#include <glib.h>
#include <jansson.h>
#include <stdio.h>

#define REPORT_FORMAT "heddle-profile"
#define UTF8_BOM "\xEF\xBB\xBF"
enum { REPORT_VERSION = 1 };

#define EACH_IN(type, item, array)                                   \
    for (type **item##_at = (type **)(array)->pdata, *(item) = NULL; \
         item##_at != (type **)(array)->pdata + (array)->len && ((item) = *item##_at); item##_at++)
#define EACH_ELEMENT(item, array)                                                              \
    for (json_t *item##_all = (array), *(item) = NULL, *item##_once = item##_all; item##_once; \
         item##_once = NULL)                                                                   \
        for (size_t item##_index = 0; ((item) = json_array_get(item##_all, item##_index)); item##_index++)

/* The sites at one place in a line that do the same thing, such as the turns of an unrolled loop. */
struct spot {
    struct probe_site site;
    char *name; /* of BANG C's intrinsic or variable */
    struct tally tally;
    struct sample worst;
};

struct line {
    char *path; /* absolute, as the file system has it; or "" */
    unsigned number;
    struct metrics metrics;
    GPtrArray *spots;
};

struct kernel {
    char *name, *symbol;
    struct line *start;
    bool is_bang, is_partial;
    uint64_t launches;
    struct metrics metrics;
    GPtrArray *lines; /* in the order of the source */
    struct configuration configurations[MAX_CONFIGURATIONS];
    unsigned configuration_count;
};

struct profile {
    GPtrArray *ledgers;
    GPtrArray *kernels;    /* those that the user wants */
    GHashTable *by_record; /* every kernel, by its struct ledger_kernel */
    GPtrArray *gaps;       /* sentences on what was not counted */
    unsigned hidden;
    bool with_launches; /* the report is to have the counts of each */
};

/* load.c. `patterns` holds a GRegex for each wanted name; with none, all are wanted. */
GPtrArray *ledgers_open(const char *folder); /* of GMappedFile */
struct profile *profile_load(const char *folder, const GPtrArray *patterns);
const struct ledger_kernel *ledger_kernel_at(const struct ledger *ledger, uint64_t offset);

/* model.c */
#define START_SECONDS 2e-6 /* of the card, for each kernel or copy */

struct card {
    const char *key, *name, *capability;
    int processors, threads, blocks, shared_kib, reserved_bytes, shared_unit;
    int float_lanes, double_lanes;
    double gigahertz, memory_gb_per_second, link_gb_per_second;
};

enum limit { LIMIT_MEMORY, LIMIT_ARITHMETIC, LIMIT_L1, LIMIT_L2, LIMIT_ISSUE, LIMITS };

struct bound {
    double seconds, by_limit[LIMITS];
    enum limit limit;
};

struct occupancy {
    int blocks; /* on one SM */
    double share;
    const char *limit;
};

const struct card *card_find(const char *key); /* or NULL */
char *card_choices(void);
double card_cycles_per_second(const struct card *card,
                              double blocks); /* of all the SMs that they keep busy */
struct bound model_launch(const struct card *card, const struct demand *demand, uint64_t launches);
struct bound model_kernel(const struct card *card, const struct kernel *kernel);
struct occupancy model_occupancy(const struct card *card, const struct configuration *configuration);
const struct configuration *busiest_configuration(const struct kernel *kernel);
const char *limit_key(enum limit limit);

/* findings.c and timeline.c */
json_t *findings_as_json(const struct profile *profile, const struct card *card, json_t *timeline);
json_t *timeline_as_json(const struct profile *profile, const struct card *card);

/* document.c. The second returns NULL and says why, if the file is no report that this release can read. */
json_t *report_make(const struct profile *profile, const struct card *card, char **command, int status);
json_t *report_read(const char *path, char **problem);
json_t *path_as_json(const char *path);
const char *copy_direction(unsigned number);

/* sources.c. The lines of a file in UTF-8, or NULL. */
char **source_lines(const char *path);

/* words.c. What these return lasts until the process ends. */
const char *say(const char *format, ...) G_GNUC_PRINTF(1, 2);
const char *say_count(double count);
const char *say_bytes(double bytes);
const char *say_seconds(double seconds);
const char *say_share(double part, double whole);
const char *say_sides(json_t *sides);
const char *text_at(const json_t *object, const char *key);            /* "" if there is none */
double number_at(const json_t *object, const char *key);               /* 0 if there is none */
double number_in(const json_t *object, const char *key, size_t index); /* of an array */

/* Each has a file of its own. Those with a result return whether all was written. */
void report_write_summary(json_t *report, FILE *stream, bool with_lines);
void report_write_comparison(json_t *before, json_t *after, FILE *stream);
bool report_write_trace(json_t *report, FILE *stream);
bool report_write_page(json_t *report, FILE *stream);

/* table.c. A row is a list of cells that ends with NULL. `alignment` has an 'l' or an 'r' for each column. */
void table_add(GPtrArray *rows, ...) G_GNUC_NULL_TERMINATED;
void table_write(const GPtrArray *rows, const char *alignment, FILE *stream);
const char *printable(const char *text);
const char *csv_quote(const char *text);

#endif
