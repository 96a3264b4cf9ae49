/* One device source on its way through clang, which may take several attempts. */
#ifndef HEDDLE_FRONTEND_TRANSLATION_H
#define HEDDLE_FRONTEND_TRANSLATION_H

#include "frontend/commands.h"
#include "frontend/precompiled.h"

struct translation {
    struct job *job;
    const char *source, *output, *target;
    const char *body; /* what clang reads in the source's place, behind a precompiled preamble; or NULL */
    char *preamble;   /* the source's first lines, if an extension's headers are to be precompiled */
    struct precompiled headers[SIDES];
    bool headers_renewed;
    bool includes_more; /* see cooperative_groups.h */
    Words *rules; /* the files that hold each pass's rule for make; the first ones are those of the sides */
    GPtrArray *diagnostics;
    struct rewriter *rewriter;
    int attempts;
    char *header_list;  /* where the passes list the user's headers */
    char *header_graph; /* and where the device pass draws all that it reads */
    char *bitcode;      /* what the device pass makes */
    Words *lambdas;     /* the flags that say which are marked */
    bool knows_lambdas; /* and from a pass that succeeded, before any edit could change their marks */
};

struct translation translation_open(struct job *job, const char *source, const char *output,
                                    const char *target);
void translation_close(struct translation *translation);

/* Ends a pass's command with the user's flags and the source, as it has been rewritten. */
void translation_add_source(const struct translation *translation, Words *command, const char *output);

/* `command` is the pass's so far. */
bool translation_run_device_pass(const struct translation *translation, Words *command, const char *image,
                                 const char *log);

/* Whether the source or one of the user's own headers has the pattern; or else any file that the device pass
 * read, but for those of the prelude and, unless `in_sdk`, the rest of the SDK. */
bool translation_mentions(const struct translation *translation, const char *pattern);
bool translation_reads(const struct translation *translation, const char *pattern, bool in_sdk);

/* Acts on the diagnostics. Returns whether another attempt may fare better. */
bool translation_remedy(struct translation *translation);

#endif
