/* Virtual memory and sharing on a card, all of which the driver does. */
#ifndef HEDDLE_NVIDIA_MAPPINGS_H
#define HEDDLE_NVIDIA_MAPPINGS_H

#include "runtime/sharing.h"

extern const struct sharing card_sharing;

#endif
