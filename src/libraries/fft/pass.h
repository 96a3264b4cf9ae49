/* Transforms every line along one axis of an array. The batch is axis 0, and missing dimensions have size 1.
 */
#ifndef HEDDLE_FFT_PASS_H
#define HEDDLE_FFT_PASS_H

#include "libraries/fft/line.h"

#include <stdint.h>

enum { MAX_RANK = 3, AXES = MAX_RANK + 1, LAST_AXIS = AXES - 1 };

struct array {
    void *start;
    size_t sizes[AXES], strides[AXES]; /* in elements */
    bool is_real, is_double;
};

/* The two arrays differ in size only if one is real: the other then holds half of each line's spectrum. */
struct pass {
    struct array from, to;
    const struct line *line;
    int axis;
    bool is_inverse;
};

size_t array_element_bytes(const struct array *array);
size_t array_bytes(const struct array *array); /* from its first element to its last */

uint64_t pass_units(const struct pass *pass);
bool pass_run(const void *arguments, uint64_t unit);

#endif
