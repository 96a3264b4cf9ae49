/* What a launch can promise the compiler. */
#ifndef HEDDLE_FACTS_H
#define HEDDLE_FACTS_H

#include "common/abi.h"
#include "common/image.h"

struct abi_facts facts_of_launch(const struct image *image, const struct image_kernel *kernel,
                                 const struct abi_launch *launch);

/* Keeps only what few launches differ in. */
struct abi_facts facts_generalise(const struct abi_facts *facts);

bool facts_equal(const struct abi_facts *a, const struct abi_facts *b);
/* Whether code compiled for `assumed` is right for a launch with `actual`. */
bool facts_imply(const struct abi_facts *actual, const struct abi_facts *assumed);

#endif
