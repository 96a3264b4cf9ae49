/* cuProfilerStart and cuProfilerStop, which are declared with the other calls. */
#ifndef cuda_profiler_H
#define cuda_profiler_H

#include "cuda.h"

#endif
