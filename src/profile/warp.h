/* What one warp's request costs on NVIDIA's GPUs. */
#ifndef HEDDLE_PROFILE_WARP_H
#define HEDDLE_PROFILE_WARP_H

#include "profile/metrics.h"

/* The tally of that request alone. At least one of `lanes` is set, and each asks for `site->bytes`. */
struct tally warp_measure(const struct probe_site *site, uint32_t lanes, const uint64_t *addresses);

#endif
