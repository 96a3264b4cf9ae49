/* Pointers among a kernel's arguments that lead out of the device's reach: to the host's ordinary memory, or
 * to a peer's without access. Passing one is no fault, so the kernel is compiled to ask before it follows
 * one. */
#ifndef HEDDLE_HOST_POINTERS_H
#define HEDDLE_HOST_POINTERS_H

#include "runtime/memory.h"

/* `allocation` is the one that holds the address, or null. */
bool is_host_pointer(const void *address, const struct allocation *allocation);

/* Kernel code calls it. Ends the launch unless the device can reach the address. */
void host_pointers_check(const void *address, const char *access);
/* Checks the patch that a library's routine is about to use, and returns its start. */
void *host_pointers_reach(const struct heddle_patch *patch);

#endif
