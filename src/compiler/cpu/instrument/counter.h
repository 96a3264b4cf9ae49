/* What the parts of the pass "counters" share. */
#ifndef HEDDLE_COMPILER_COUNTER_H
#define HEDDLE_COMPILER_COUNTER_H

#include "compiler/cpu/instrument/prober.h"

enum { WIDEST_REQUEST = 16 };

/* What a pointer leads to on a GPU. As a set, a pointer may lead to either of several. */
enum memory_space {
    IN_GLOBAL = 1 << 0,
    IN_SHARED = 1 << 1,
    IN_LOCAL = 1 << 2,
    IN_CONSTANT = 1 << 3,
    IN_NOTHING = 1 << 4, /* what stands for registers or special instructions */
};

/* The work on one function. */
struct counter {
    struct compilation *c;
    const struct qualifiers *qualifiers;
    struct sites *sites;
    LLVMBuilderRef builder;
    uint32_t ending; /* the site of the block at hand */
};

/* imitate.c */
void imitate_gpu_compiler(const struct counter *k);
unsigned spaces_of(const struct counter *k, LLVMValueRef pointer);
bool is_maths_function(LLVMValueRef function); /* of the device library, and not yet linked */

/* counters.c. A null `flag` is true, and a null `value` none. */
uint32_t add_count_site(struct counter *k, LLVMValueRef instruction, struct probe_site site);
void report_at(struct counter *k, uint32_t site, LLVMValueRef flag, LLVMValueRef value);
void add_work(struct counter *k, LLVMValueRef instruction, enum count_kind kind, unsigned weight);

/* requests.c */
void count_requests(struct counter *k, const GPtrArray *instructions);

/* task_counters.c */
void count_tasks(struct counter *k);

#endif
