/* The forward transform of one line, of any length. This is all that plans and passes know of the
 * arithmetic, so another engine need only replace line.c. */
#ifndef HEDDLE_FFT_LINE_H
#define HEDDLE_FFT_LINE_H

#include <complex.h>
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

/* It spoils `from`. */
void line_transform(const struct line *line, double complex *from, double complex *to);

#endif
