/* Turns the journals of a checked run into a report, and writes that as text, JSON or SARIF. */
#ifndef HEDDLE_CHECK_REPORT_H
#define HEDDLE_CHECK_REPORT_H

#include "check/journal.h"

#include <glib.h>
#include <stdio.h>

#define ALL_KINDS ((1U << FINDING_KINDS) - 1)

/* A report lives until the process ends. Its texts are UTF-8, and its paths are as the file system has them.
 */
struct place {
    char *label, *function;
    char *path; /* absolute; if `line` is 0, that of the program or library, or null */
    unsigned line, column;
    struct place *caller;
};

struct finding {
    enum finding_kind kind;
    uint64_t count, subject;
    char *kernel, *message, *help;
    GPtrArray *places; /* the first is the one at fault */
};

struct report {
    GPtrArray *findings;
    GPtrArray *gaps; /* sentences on what was not checked */
    uint64_t launches;
    unsigned processes, hidden;
};

struct filter {
    unsigned kinds;
    GPtrArray *kernels, *other_kernels; /* GRegex; a finding's kernel must match one of the first, if any */
    GPtrArray *suppressions;
};

/* load.c */
struct report *report_load(const char *folder);
const char *kind_spelling(enum finding_kind kind);
const char *kind_summary(enum finding_kind kind);
const struct place *finding_place(const struct finding *finding);

/* symbols.c */
struct place *symbols_locate(const struct journal *journal, const struct journal_place *stack);

/* filter.c. Those that take the user's text return NULL, or what is wrong with it. */
struct filter filter_new(void);
char *filter_parse_kinds(const char *list, unsigned *kinds);
char *filter_read_suppressions(struct filter *filter, const char *path);
void report_filter(struct report *report, const struct filter *filter);
void report_merge(struct report *report); /* leaves one finding for each cause */

/* text.c; every line begins with `margin`. A limit of 0 is none. */
void report_write_text(const struct report *report, FILE *stream, const char *margin, unsigned limit);

/* json.c */
bool report_write_json(const struct report *report, FILE *stream);
bool report_write_sarif(const struct report *report, FILE *stream);

#endif
