/* The direction vectors of Sobol's sequences. */
#ifndef HEDDLE_RAND_DIRECTIONS_H
#define HEDDLE_RAND_DIRECTIONS_H

#include <cuda/curand.h>

enum { MAX_DIMENSIONS = 20000 };

/* Both return a table that lasts, with at least these dimensions filled in. */
curandDirectionVectors64_t *directions_64(unsigned dimensions);
curandDirectionVectors32_t *directions_32(unsigned dimensions);

#endif
