/* What the parts of the pass "probes" share. */
#ifndef HEDDLE_COMPILER_PROBER_H
#define HEDDLE_COMPILER_PROBER_H

#include "common/probe.h"
#include "compiler/cpu/instrument/instrument.h"

struct sites {
    struct unit *unit;
    GArray *records; /* struct probe_site */
    GString *strings;
    GHashTable *offsets; /* of those strings */
};

/* The work on one function. */
struct prober {
    struct compilation *c;
    struct sites *sites;
    LLVMValueRef function, thread;
    LLVMBuilderRef builder;
    GHashTable *bases, *taints; /* of values */
    GHashTable *shadows;        /* the taints of each local array */
};

/* sites.c. `site` needs no place: that is the instruction's, if there is one. */
struct sites *sites_new(struct unit *unit);
uint32_t sites_add(struct sites *sites, LLVMValueRef instruction, LLVMValueRef object,
                   struct probe_site site);
uint32_t sites_add_function(struct sites *sites, LLVMValueRef function, struct probe_site site);
uint32_t sites_intern(struct sites *sites, const char *text);

/* accesses.c */
void probe_access(struct prober *p, LLVMValueRef access);
void probe_results(struct prober *p, LLVMValueRef call);         /* of a maths function, through pointers */
void probe_block_operation(struct prober *p, LLVMValueRef call); /* memcpy, memmove or memset */

/* barriers.c */
void probe_barriers(struct prober *p, const struct cfg *cfg);

/* taint.c */
LLVMValueRef taint_of(const struct prober *p, LLVMValueRef value);
void taint_set(struct prober *p, LLVMValueRef value, LLVMValueRef taint);
void taint_use(struct prober *p, LLVMValueRef taint);
void taint_propagate(struct prober *p, LLVMValueRef instruction);
void taint_shuffle(struct prober *p, LLVMValueRef call, uint32_t site);
void taint_open_phis(struct prober *p);
void taint_close_phis(struct prober *p);
void taint_local(struct prober *p, LLVMValueRef access, LLVMValueRef local);
void taint_clear_local(struct prober *p, LLVMValueRef local);

#define PROBE(p, name, result, ...) \
    primitive_call((p)->builder, PRIMITIVE_probe_##name, result, VALUES(__VA_ARGS__))

#endif
