/* Pointers among a kernel's arguments that lead out of the device's reach: to the host's ordinary memory, or
 * to a peer's without access. Passing one is no fault, so the kernel is compiled to ask before it follows
 * one. */
#ifndef HEDDLE_STRAYS_H
#define HEDDLE_STRAYS_H

#include "runtime/memory.h"

/* `allocation` is the one that holds the address, or null. */
bool is_stray(const void *address, const struct allocation *allocation);

/* Kernel code calls it. Ends the launch unless the device can reach the address. */
void strays_check(const void *address, const char *access);
void *strays_reach(const struct heddle_patch *patch); /* the same, for a library's routine */

#endif
