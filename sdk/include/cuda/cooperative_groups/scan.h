/* Scans over cooperative groups. */
#ifndef _COOPERATIVE_GROUPS_SCAN_H
#define _COOPERATIVE_GROUPS_SCAN_H

#include "../cooperative_groups.h"

#ifdef __HEDDLE__
#include <heddle/groups/collectives.h>
#endif

#endif
