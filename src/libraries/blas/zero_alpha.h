/* An alpha of 0, with which OpenBLAS leaves out some products that cuBLAS works out. */
#ifndef HEDDLE_BLAS_ZERO_ALPHA_H
#define HEDDLE_BLAS_ZERO_ALPHA_H

#include "libraries/blas/call.h"

/* Runs the operation, whatever its alpha, with NaN and infinity coming through as in cuBLAS. */
bool zero_alpha_run(struct call *call, const struct form *form);

#endif
