/* Images for several architectures. The outer one is the CPU's, and a reader that knows nothing of targets
 * uses it everywhere. */
#ifndef HEDDLE_IMAGE_TARGETS_H
#define HEDDLE_IMAGE_TARGETS_H

#include "common/image.h"

/* Orders targets so that a card prefers the later of two that suit it. */
int image_target_rank(const struct image_target *target);
bool image_target_suits(const struct image_target *target, unsigned card);

/* Opens the code that `outer` has for one of its targets, as image_open does. */
const char *image_open_target(struct image *image, const struct image *outer,
                              const struct image_target *target);

/* A copy of `image`, which this release made and which has no targets yet, with these sections. The caller
 * frees it; it is null if there is too little memory. */
struct image_header *image_with_targets(const struct image_header *image, const struct image_target *targets,
                                        size_t count, const void *alternatives, size_t alternatives_size);

#endif
