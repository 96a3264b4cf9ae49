/* Virtual memory on the CPU, and the back end's table for all that is shared. */
#ifndef HEDDLE_MAPPINGS_H
#define HEDDLE_MAPPINGS_H

#include "runtime/sharing.h"

extern const struct sharing cpu_sharing;

#endif
