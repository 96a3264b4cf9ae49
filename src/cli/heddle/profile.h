/* What `heddle profile` shares with the commands that stand in for NVIDIA's profilers. */
#ifndef HEDDLE_CLI_PROFILE_H
#define HEDDLE_CLI_PROFILE_H

#include <glib.h>

struct profile_request {
    char *json, *html, *trace, *card;
    GPtrArray *kernels; /* GRegex */
    gboolean with_lines, is_quiet;
    gboolean prints_to_output; /* and not to standard error */
};

/* `words` is a program or a source file, with its arguments. Both return the exit status. */
int profile_run(const struct profile_request *request, char **words);
int profile_show(const struct profile_request *request, const char *path);

#endif
