/* What MUSA's device code has beyond CUDA's. */
#ifndef HEDDLE_DEVICE_MUSA_H
#define HEDDLE_DEVICE_MUSA_H

/* A barrier that need order only shared memory. */
__HEDDLE_DEVICE void __syncthreads_lm()
{
    __syncthreads();
}

__HEDDLE_FUNCTION(__sqrtf, float, (float x), sqrtf(x))

#endif
