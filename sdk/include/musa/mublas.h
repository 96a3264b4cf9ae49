/* muBLAS has only the API with handles. */
#ifndef HEDDLE_MUBLAS_H
#define HEDDLE_MUBLAS_H

#include "mublas_v2.h"

typedef mublasStatus_t mublasStatus;

#endif
