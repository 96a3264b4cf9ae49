/* What a checked process leaves for `heddle check`: one file in the folder that JOURNAL_VARIABLE names. The
 * process maps it and writes in place, so it is complete however the process ends. */
#ifndef HEDDLE_CHECK_JOURNAL_H
#define HEDDLE_CHECK_JOURNAL_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#define JOURNAL_VARIABLE "HEDDLE_CHECK_JOURNALS"
#define SHUFFLE_VARIABLE "HEDDLE_CHECK_SHUFFLE"

enum { MAX_FINDINGS = 1024, MAX_PLACES = 4, MAX_FRAMES = 12, MAX_OBJECTS = 64, TEXT_BYTES = 1024 };
enum { TRACEBACK_BYTES = 2048 };

enum finding_kind {
#define KIND(name, spelling, summary) FINDING_##name,
#include "check/kinds.def"
#undef KIND
    FINDING_KINDS
};

struct journal_frame {
    uint32_t object;  /* an index into the journal's */
    uint64_t address; /* as that file counts them */
};

/* A line of device code, or a stack of the host. In all texts, a name in quotes may be mangled. */
struct journal_place {
    char label[TEXT_BYTES], function[TEXT_BYTES], file[PATH_MAX];
    uint32_t line, column, frame_count;
    struct journal_frame frames[MAX_FRAMES];
    char traceback[TRACEBACK_BYTES]; /* of Python, which led to the frames */
};

struct journal_finding {
    uint32_t kind, place_count;
    uint64_t count;   /* 0 if it was withdrawn */
    uint64_t subject; /* the same for findings about one object, or 0 */
    char kernel[TEXT_BYTES], message[TEXT_BYTES], help[TEXT_BYTES];
    struct journal_place places[MAX_PLACES]; /* the first is the one at fault */
};

struct journal {
    uint64_t launches;
    uint32_t finding_count, object_count;
    char gap[TEXT_BYTES]; /* why part of the run was not checked */
    char objects[MAX_OBJECTS][PATH_MAX];
    struct journal_finding findings[MAX_FINDINGS];
};

#endif
