/* The kernels and variables of code that NVIDIA's compiler built, which a library may register in thousands.
 * Only their names are kept, so that a use of one can be refused by name. The modules' lock guards them. */
#ifndef HEDDLE_PRECOMPILED_H
#define HEDDLE_PRECOMPILED_H

#include "runtime/status.h"

#include <stdbool.h>

struct precompiled; /* a list of those of one module */

/* Whether it is one of NVIDIA's fat binaries. Nothing is read beyond the number that it starts with. */
bool precompiled_matches(const void *bytes);
void precompiled_add(struct precompiled **list, const void *host, const char *name, bool is_kernel);
void precompiled_remove(struct precompiled *list);

bool precompiled_has_kernel(const void *stub);
/* For an address that none of Heddle's modules has. It gives `otherwise` unless it is one of these. */
enum status precompiled_refuse(const void *host, enum status otherwise);

#endif
