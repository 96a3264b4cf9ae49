/* Keeps host code out of the device's memory, as a card's separate address space does. */
#ifndef HEDDLE_PROTECTION_H
#define HEDDLE_PROTECTION_H

#include "runtime/cpu/pages.h"
#include "runtime/signals.h"

/* Returns false if the user's choice makes no sense. */
bool protection_open(void);

/* The allocator names the pages that it hands out. The first fails only for lack of memory. */
bool protection_add(struct pages pages, bool is_device_only);
void protection_remove(struct pages pages);
bool protection_is_near(const void *address);          /* within those pages, or their guards */
struct pages protection_pages_of(const void *address); /* which lies in some */
void protection_limit(const void *start, int most);    /* to these PROT_ flags, for the device too */
/* Calls `change` at a moment when the device does no work, with the pages around the address open. */
void protection_alone(const void *address, void (*change)(void *data), void *data);

/* Lets the calling thread do the device's work, to the end of the enclosing block. */
#define ACT_AS_DEVICE __attribute__((cleanup(protection_leave), unused)) int rights = protection_enter()
int protection_enter(void);
void protection_leave(const int *rights);

/* The host is about to go on with its own code, and the device may have nothing more to do. */
void protection_restore(void);

/* For a fault outside kernels. Says why, if that is our doing. */
enum signal_verdict protection_handle(const siginfo_t *info, const ucontext_t *context);

#endif
