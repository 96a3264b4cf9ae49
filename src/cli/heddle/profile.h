/* What `heddle profile` shares with the commands that stand in for NVIDIA's profilers. */
#ifndef HEDDLE_CLI_PROFILE_H
#define HEDDLE_CLI_PROFILE_H

#include <glib.h>
#include <jansson.h>
#include <stdio.h>

struct profile_request {
    char *json, *html, *trace, *card;
    GPtrArray *kernels; /* GRegex */
    gboolean with_lines, is_quiet;
    gboolean with_launches; /* the report has the counts of each launch */
    const char *log; /* where the summary goes: "-" for standard output, and null for the usual place */

    /* If it is set, it writes in the summary's place, and progress is not shown. */
    void (*write_tables)(json_t *report, void *tables, FILE *stream);
    void *tables;
};

/* `words` is a program or a source file, with its arguments. Both return the exit status. */
int profile_run(const struct profile_request *request, char **words);
int profile_show(const struct profile_request *request, const char *path);

#endif
