/* What the files that make findings share. */
#ifndef HEDDLE_PROFILE_FINDINGS_H
#define HEDDLE_PROFILE_FINDINGS_H

#include "profile/report/report.h"

/* The size of a launch comes last, as a program is often tried on a small input. */
enum rank { RANK_LINE, RANK_PROGRAM, RANK_LAUNCH };

struct advice {
    const char *kind;
    const struct line *line; /* null for the kernel's first */
    enum rank rank;
    double seconds; /* its weight within the rank */
    const char *message, *help;
};

struct review {
    const struct card *card;
    const struct kernel *kernel;
    struct bound bound;
    GArray *findings;
};

void finding_add(struct review *r, struct advice advice);
void review_tasks(struct review *r); /* tasks.c */

#endif
