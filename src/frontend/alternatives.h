/* Code for the architectures that nvcc is asked for, other than the one that the CPU runs.
 *
 * Most sources read the same for all of them, and one image serves. So the others are only preprocessed, and
 * only if some file looks at the architecture's number; and each different text is compiled once. */
#ifndef HEDDLE_FRONTEND_ALTERNATIVES_H
#define HEDDLE_FRONTEND_ALTERNATIVES_H

#include "frontend/translation.h"

/* They outlast an attempt, as what the host pass needs rewritten means the same to them. */
struct alternatives {
    GArray *targets; /* struct image_target; null until they have been compiled */
    GByteArray *images;
    Words *bitcodes;
};

struct alternatives alternatives_open(void);
void alternatives_close(struct alternatives *alternatives);

/* Adds them to the file `image`, which the translation's device pass has just made, and their headers to its
 * rules.
 */
void alternatives_add(struct alternatives *alternatives, struct translation *translation, const char *image);

#endif
