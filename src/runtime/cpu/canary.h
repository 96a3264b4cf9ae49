/* Notices a kernel that writes past its shared memory, as when a launch leaves out the dynamic size, or gives
 * it in elements. A card faults from the end of the block's memory, rounded up to 128 bytes (measured on an
 * H200).
 *
 * The canary lies at that place behind the last block of a batch, or further on if a card might have the
 * block's variables in another order. So it misses reads and scattered writes, but never faults where a card
 * would not. */
#ifndef HEDDLE_CANARY_H
#define HEDDLE_CANARY_H

#include "common/abi.h"

#include <stddef.h>

enum { CANARY_BYTES = 64 };

struct canary {
    char *place; /* null if the kernel needs none */
    char covered[CANARY_BYTES];
};

/* How far it may lie behind the bytes that abi_scratch_bytes() counts. */
size_t canary_reach(const struct abi_kernel *code);

/* For a run of so many blocks. */
void canary_set(struct canary *canary, const struct abi_kernel *code, const struct abi_launch *launch,
                char *scratch, uint32_t blocks);

/* Ends the kernel if the canary has been written. It puts back what the canary covered, which may be a later
 * block's shared memory: programs read words that they never wrote, and get away with it on a card. */
void canary_check(const struct canary *canary, const struct abi_kernel *code,
                  const struct abi_launch *launch);

#endif
