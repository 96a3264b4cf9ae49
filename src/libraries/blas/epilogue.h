/* What cuBLASLt does with a product before it stores it. */
#ifndef HEDDLE_BLAS_EPILOGUE_H
#define HEDDLE_BLAS_EPILOGUE_H

#include "libraries/blas/call.h"

#include <cuda/cublasLt.h>

/* The bits of which a cublasLtEpilogue_t is made. */
enum {
    EPILOGUE_RELU = 2,
    EPILOGUE_BIAS = 4,
    EPILOGUE_DRELU = 8,
    EPILOGUE_BGRAD = 16,
    EPILOGUE_GELU = 32,
    EPILOGUE_DGELU = 64,
    EPILOGUE_AUX = 128,
    EPILOGUE_BGRADA = 256,
    EPILOGUE_BGRADB = 512,
};

static inline bool epilogue_writes_bias(unsigned epilogue)
{
    return epilogue & (EPILOGUE_BGRAD | EPILOGUE_BGRADA | EPILOGUE_BGRADB);
}

static inline bool epilogue_reads_aux(unsigned epilogue)
{
    return epilogue & (EPILOGUE_DRELU | EPILOGUE_DGELU);
}

static inline bool epilogue_has_mask(unsigned epilogue)
{
    return epilogue & (EPILOGUE_RELU | EPILOGUE_DRELU);
}

/* Each element of a bias's gradient belongs to one part. */
static inline unsigned epilogue_cuts(unsigned epilogue)
{
    if (!epilogue_writes_bias(epilogue))
        return 1U << AXIS_M | 1U << AXIS_N;
    return 1U << (epilogue & EPILOGUE_BGRADB ? AXIS_N : AXIS_M);
}

#endif
