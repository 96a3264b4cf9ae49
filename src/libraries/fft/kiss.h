/* KISS FFT's forward transform of complex floats. The library is opened when a plan first needs it. */
#ifndef HEDDLE_FFT_KISS_H
#define HEDDLE_FFT_KISS_H

#include <complex.h>
#include <stdbool.h>

/* Returns false, having said what to install, if it is missing. */
bool kiss_open(void);

/* Returns null if there is too little memory. Threads may share the result, and `free` releases it. */
struct kiss *kiss_create(int length);
void kiss_transform(struct kiss *kiss, const float complex *from, float complex *to);

#endif
