/* Virtual memory and memory that processes share, as a checked program sees them. */
#ifndef HEDDLE_CHECK_MAPPINGS_H
#define HEDDLE_CHECK_MAPPINGS_H

#include "runtime/sharing.h"

const struct sharing *checked_sharing(const struct sharing *cpu);

#endif
