/* A transform's shape, and the passes that carry it out on a CPU. */
#ifndef HEDDLE_FFT_PLAN_H
#define HEDDLE_FFT_PLAN_H

#include "libraries/fft/pass.h"

#include <cuda/cufft.h>

struct layout {
    long long sizes[MAX_RANK], stride, distance;
};

struct request {
    int rank;
    long long sizes[MAX_RANK], batch;
    cufftType type;
    bool has_layouts; /* otherwise the data is packed, but for the padding that real data needs in place */
    struct layout input, output;
};

struct plan {
    struct request request; /* its rank is 0 until the plan is made */
    struct line lines[AXES];
};

cufftResult request_check(const struct request *request);

cufftResult plan_make(struct plan *plan, const struct request *request); /* one that was checked */
void plan_clear(struct plan *plan);
cufftResult plan_run(const struct plan *plan, const char *name, cudaStream_t stream, void *input,
                     void *output, int direction);

#endif
