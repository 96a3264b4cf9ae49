/* Writes the journal. Like all of the checker's state, it belongs to whoever holds its lock. */
#ifndef HEDDLE_CHECK_FINDINGS_H
#define HEDDLE_CHECK_FINDINGS_H

#include "check/journal.h"
#include "common/probe.h"

/* Where something happened: at a site of a kernel, or else in the host's code. One place has one address. */
struct origin {
    const struct probe_table *table;
    uint32_t site;
    void *frames[MAX_FRAMES];
    const char *traceback; /* of Python, which led to the frames; or null */
};

const struct origin *origin_of_caller(void);
const struct origin *origin_of_fault(void *instruction); /* within the signal's handler */
const struct origin *origin_of_site(const struct probe_table *table, uint32_t site);

extern struct journal *journal;

bool journal_open(const char *folder);
void journal_note_gap(const char *why);

/* Ends the process, and says why in the report, if `memory` is null. */
void *or_give_up(void *memory);

/* Returns a finding to fill in, or counts one more and returns NULL if this cause is known. */
struct journal_finding *finding_open(enum finding_kind kind, const void *cause, const void *other_cause);
void findings_withdraw(enum finding_kind kind, const void *cause);

#define PRINTF(index) __attribute__((format(printf, index, (index) + 1)))
PRINTF(2) void finding_say(struct journal_finding *finding, const char *format, ...);
PRINTF(3)
void finding_point(struct journal_finding *finding, const struct origin *origin, const char *label, ...);
void finding_help(struct journal_finding *finding, const char *help);

/* A piece of a message, as a value. */
struct phrase {
    char text[TEXT_BYTES / 2];
};
PRINTF(1) struct phrase phrase(const char *format, ...);
struct phrase phrase_bytes(uint64_t bytes);

#endif
