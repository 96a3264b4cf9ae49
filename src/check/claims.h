/* The protection of the pages that the host shares with the device. An operation has a claim on the pages
 * that it used until the host has waited for it. A page is closed while a writer has a claim on it, and read
 * only while a reader has.
 *
 * Managed variables and registered buffers lie in the program's own pages, among other data. The rest of this
 * memory is in the arena. */
#ifndef HEDDLE_CHECK_CLAIMS_H
#define HEDDLE_CHECK_CLAIMS_H

#include "check/regions.h"

/* Each guarded region is watched from its start. The second is for those in the program's own pages. */
void claims_watch(struct region *region);
void claims_forget(const struct region *region);

void claims_add(struct operation *operation, struct region *region, struct extent extent, bool writes);
void claims_release(struct operation *operation);

/* Whether the claims on a guarded region stand against an access to one of its bytes. */
bool claims_forbid(const struct region *region, const char *address, bool writes);
bool claims_cover_own(const char *address);
/* Whether a claim could ever close one of these bytes. It alone needs no lock. */
bool claims_may_close(const char *start, size_t bytes);

/* The device has no second view of the program's own pages, so they must be open while it works. */
void claims_open_own(bool are_open);

/* Opens one page until the second call. */
void claims_open_briefly(char *address);
void claims_close_again(void);

/* Keeps pages open, whatever is claimed meanwhile, until the borrower gives back all that it has. */
void claims_lend(const void *borrower, char *start, size_t bytes);
void claims_take_back(const void *borrower);

#endif
