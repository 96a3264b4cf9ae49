/* The passes that make a kernel fit to be watched: by the checker, the profiler or a debugger. Each file
 * introduces its own. */
#ifndef HEDDLE_COMPILER_INSTRUMENT_H
#define HEDDLE_COMPILER_INSTRUMENT_H

#include "compiler/cpu/scalar/scalar.h"

struct sites;      /* the places in the source that the calls of an observer stand for */
struct qualifiers; /* the source's __restrict__ and __constant__ */

void describe_variables(struct compilation *c);
void forbid_optimisation(struct compilation *c);
struct sites *add_probes(struct compilation *c);
struct qualifiers *note_qualifiers(const struct compilation *c);
struct sites *add_counters(struct compilation *c, const struct qualifiers *qualifiers);
void export_sites(struct compilation *c, const struct sites *sites);

#endif
