/* The forward transform of lines of any length. */
#ifndef HEDDLE_FFT_LINE_H
#define HEDDLE_FFT_LINE_H

#include "libraries/fft/stockham.h"

#include <cuda/cufft.h>
#include <stdbool.h>
#include <stddef.h>

struct line {
    size_t length, room; /* its buffers need room for this many numbers */
    double complex *roots;
    double complex *chirp, *filter; /* null if the length is convenient */
};

/* The line is to be closed even if this fails. */
cufftResult line_open(struct line *line, size_t length);
void line_close(struct line *line);

void line_transform(const struct line *line, struct bundle *lines);

#endif
