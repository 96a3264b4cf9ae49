/* NVIDIA's headers may lie where every compiler looks, as Debian puts them in /usr/include. One that Heddle
 * lacks would be found there, and would bring declarations that contradict ours or that nothing defines. */
#ifndef HEDDLE_FRONTEND_VENDOR_HEADERS_H
#define HEDDLE_FRONTEND_VENDOR_HEADERS_H

#include "frontend/job.h"

/* Puts an error that names it in the way of each such header. A copy in the user's own folders still wins. */
void vendor_headers_hide(struct job *job);

#endif
