/* The types of elements. Narrow ones are computed as floats, and integers as doubles, which is exact. */
#ifndef HEDDLE_BLAS_TYPES_H
#define HEDDLE_BLAS_TYPES_H

#include "libraries/support.h"

/* 0 for a type that is not supported. */
size_t type_bytes(cudaDataType type);
cudaDataType type_real(cudaDataType type);
/* From 0 to 3 for S, D, C and Z, and otherwise -1. */
int type_letter(cudaDataType type);

bool type_computes_as(cudaDataType type, cudaDataType arithmetic);

/* Between a narrow or integer type and `wide`, which is float or double. */
void type_widen(void *to, cudaDataType wide, const void *from, cudaDataType narrow, size_t count);
void type_narrow(void *to, cudaDataType narrow, const void *from, cudaDataType wide, size_t count);

#endif
