/* What a launch can promise the compiler. */
#ifndef HEDDLE_FACTS_H
#define HEDDLE_FACTS_H

#include "common/abi.h"
#include "common/image.h"

/* `pointers` is that of a struct abi_kernel, or null. */
struct abi_facts facts_of_launch(const struct image *image, const struct image_kernel *kernel,
                                 const struct abi_launch *launch, const uint32_t *pointers,
                                 bool finds_host_pointers);

/* Whether the process has outgrown the facts for which `code` was chosen. If so, it weakens them. */
bool facts_have_lapsed(struct abi_facts *facts, const struct abi_kernel *code);

/* Keeps only what few launches differ in. */
struct abi_facts facts_generalise(const struct abi_facts *facts);

void facts_keep_strides(struct abi_facts *facts,
                        uint64_t parameters); /* a bit for each; it forgets the others */
bool facts_equal(const struct abi_facts *a, const struct abi_facts *b);
/* Whether code compiled for `assumed` is right for a launch with `actual`. */
bool facts_imply(const struct abi_facts *actual, const struct abi_facts *assumed);

#endif
