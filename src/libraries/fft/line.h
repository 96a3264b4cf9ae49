/* The forward transform of one line, of any length. */
#ifndef HEDDLE_FFT_LINE_H
#define HEDDLE_FFT_LINE_H

#include <complex.h>
#include <cuda/cufft.h>
#include <stdbool.h>
#include <stddef.h>

struct line {
    size_t length, room; /* its buffers need room for this many numbers */
    struct kiss *kiss;   /* with this the numbers are complex floats, and without it complex doubles */
    double complex *roots;
    double complex *chirp, *filter; /* null if the length is convenient */
};

/* The line is to be closed even if this fails. */
cufftResult line_open(struct line *line, size_t length, bool is_double);
void line_close(struct line *line);

/* It spoils `from`. */
void line_transform(const struct line *line, void *from, void *to);

#endif
