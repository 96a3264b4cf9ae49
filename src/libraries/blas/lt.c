/* Turns cuBLASLt's descriptors into calls. Its handle is one of cuBLAS, since programs may pass either. */
#include "libraries/blas/descriptors.h"
#include "libraries/blas/epilogue.h"
#include "libraries/blas/handle.h"
#include "libraries/blas/types.h"

#define SUPPORTED(condition, what)                                 \
    do {                                                           \
        if (!(condition)) {                                        \
            SAY_ONCE("on a CPU, cuBLASLt does not support " what); \
            return CUBLAS_STATUS_NOT_SUPPORTED;                    \
        }                                                          \
    } while (0)

/* An operand as the call sees it: stored by columns, and then perhaps transposed to these rows and columns.
 */
struct matrix {
    const void *data;
    cudaDataType type;
    int rows, columns, step, batch;
    long long stride;
    cublasOperation_t trans;
    bool has_array;
};

#define PLACE(call, name, matrix)                                                                         \
    ((call)->name = (matrix).data, (call)->name##_type = (matrix).type, (call)->ld##name = (matrix).step, \
     (call)->stride_##name = (matrix).stride)

static cublasLtHandle_t vendor_of(cublasLtHandle_t handle)
{
    return handle ? (cublasLtHandle_t)((cublasHandle_t)handle)->vendor : NULL;
}

EXPORT cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle)
{
    return cublasCreate_v2((cublasHandle_t *)handle);
}

EXPORT cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle)
{
    return cublasDestroy_v2((cublasHandle_t)handle);
}

EXPORT size_t cublasLtGetVersion(void)
{
    return CUBLAS_VERSION;
}

EXPORT size_t cublasLtGetCudartVersion(void)
{
    return cublasGetCudartVersion();
}

EXPORT cublasStatus_t cublasLtGetProperty(libraryPropertyType property, int *value)
{
    return cublasGetProperty(property, value);
}

static bool is_by_rows(cublasLtMatrixLayout_t layout)
{
    return LAYOUT(layout, ORDER) == CUBLASLT_ORDER_ROW;
}

/* A matrix that is stored by rows is the transpose of one stored by columns. If the result is, `flips` has
 * the whole equation transposed. */
static cublasStatus_t read_matrix(struct matrix *matrix, const void *data, cublasLtMatrixLayout_t layout,
                                  cublasOperation_t trans, bool flips)
{
    REQUIRE(layout && trans <= CUBLAS_OP_C, CUBLAS_STATUS_INVALID_VALUE);
    uint64_t rows = LAYOUT(layout, ROWS), columns = LAYOUT(layout, COLS);
    int64_t step = LAYOUT(layout, LD);
    cudaDataType type = LAYOUT(layout, TYPE);
    bool turns = is_by_rows(layout) != flips, swaps = (trans != CUBLAS_OP_N) != flips;
    SUPPORTED((unsigned)LAYOUT(layout, ORDER) <= CUBLASLT_ORDER_ROW, "tiled orders such as COL32");
    SUPPORTED(LAYOUT(layout, PLANE_OFFSET) == 0, "planar complex matrices");
    SUPPORTED(rows <= INT_MAX && columns <= INT_MAX && step <= INT_MAX, "sizes beyond 32 bits");
    SUPPORTED(!turns || trans != CUBLAS_OP_C || type == type_real(type), "conjugating between mixed orders");
    *matrix = (struct matrix){
        .data = data,
        .type = type,
        .rows = (int)(swaps ? columns : rows),
        .columns = (int)(swaps ? rows : columns),
        .step = (int)MAX(step, -1),
        .batch = LAYOUT(layout, BATCH_COUNT),
        .stride = LAYOUT(layout, STRIDED_BATCH_OFFSET),
        .trans = !turns  ? trans
                 : trans ? CUBLAS_OP_N
                         : CUBLAS_OP_T,
        .has_array = LAYOUT(layout, BATCH_MODE) == CUBLASLT_BATCH_MODE_POINTER_ARRAY,
    };
    return CUBLAS_STATUS_SUCCESS;
}

static bool fits(const struct matrix *matrix, int rows, int columns, const struct matrix *result)
{
    return matrix->rows == rows && matrix->columns == columns && matrix->batch == result->batch &&
           matrix->has_array == result->has_array;
}

static bool is_epilogue(cublasLtEpilogue_t epilogue)
{
    unsigned forward = epilogue & ~(EPILOGUE_BIAS | EPILOGUE_AUX), backward = epilogue & ~EPILOGUE_BGRAD;
    return epilogue == CUBLASLT_EPILOGUE_DEFAULT || epilogue == CUBLASLT_EPILOGUE_BIAS ||
           forward == EPILOGUE_RELU || forward == EPILOGUE_GELU || backward == CUBLASLT_EPILOGUE_DRELU ||
           backward == CUBLASLT_EPILOGUE_DGELU || epilogue == CUBLASLT_EPILOGUE_BGRADA ||
           epilogue == CUBLASLT_EPILOGUE_BGRADB;
}

static bool has_bias(unsigned epilogue)
{
    return epilogue & EPILOGUE_BIAS || epilogue_writes_bias(epilogue);
}

static cudaDataType type_or(int32_t chosen, cudaDataType usual)
{
    return chosen == TYPE_UNSET ? usual : (cudaDataType)chosen;
}

static cublasStatus_t read_epilogue(struct call *call, cublasLtMatmulDesc_t matmul, bool flips)
{
    unsigned epilogue = call->epilogue = MATMUL(matmul, EPILOGUE);
    REQUIRE(is_epilogue(epilogue), CUBLAS_STATUS_INVALID_VALUE);
    call->incx = 1;
    call->x_type =
        type_or(MATMUL(matmul, BIAS_DATA_TYPE), call->d_type == CUDA_R_8I ? CUDA_R_32F : call->d_type);
    call->aux_type = type_or(MATMUL(matmul, EPILOGUE_AUX_DATA_TYPE), call->d_type);
    if (epilogue == CUBLASLT_EPILOGUE_DEFAULT)
        return CUBLAS_STATUS_SUCCESS;
    SUPPORTED(!flips && !call->has_arrays,
              "an epilogue on results that are stored by rows, or in arrays of pointers");
    REQUIRE(call->d_type == type_real(call->d_type) && call->d_type != CUDA_R_32I,
            CUBLAS_STATUS_NOT_SUPPORTED);
    const cudaDataType types[] = {call->x_type, call->aux_type};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        REQUIRE(types[i] == call->d_type || (types[i] == CUDA_R_32F && call->d_type != CUDA_R_64F),
                CUBLAS_STATUS_NOT_SUPPORTED);
    if (has_bias(epilogue)) {
        call->x = MATMUL(matmul, BIAS_POINTER);
        call->stride_x = MATMUL(matmul, BIAS_BATCH_STRIDE);
    }
    if (epilogue & EPILOGUE_AUX) {
        int64_t step = MATMUL(matmul, EPILOGUE_AUX_LD);
        REQUIRE(step >= call->m && step <= INT_MAX && !(epilogue_has_mask(epilogue) && step % 128),
                CUBLAS_STATUS_INVALID_VALUE);
        call->aux = MATMUL(matmul, EPILOGUE_AUX_POINTER);
        call->ldaux = (int)step;
        call->stride_aux = MATMUL(matmul, EPILOGUE_AUX_BATCH_STRIDE);
    }
    return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t read_pointer_mode(struct call *call, int32_t mode)
{
    SUPPORTED((unsigned)mode <= CUBLASLT_POINTER_MODE_DEVICE, "vectors of alphas");
    call->scalars_on_device = mode == CUBLASLT_POINTER_MODE_DEVICE;
    return CUBLAS_STATUS_SUCCESS;
}

/* The data and the layouts are those of A, B, C and D. */
static cublasStatus_t read_matmul(struct call *call, cublasLtMatmulDesc_t matmul, const void *const *data,
                                  const cublasLtMatrixLayout_t *layouts)
{
    REQUIRE(matmul && layouts[3], CUBLAS_STATUS_INVALID_VALUE);
    bool flips = is_by_rows(layouts[3]);
    struct matrix a, b, c, d;
    TRY(read_matrix(flips ? &b : &a, data[0], layouts[0], MATMUL(matmul, TRANSA), flips));
    TRY(read_matrix(flips ? &a : &b, data[1], layouts[1], MATMUL(matmul, TRANSB), flips));
    TRY(read_matrix(&c, data[2], layouts[2], MATMUL(matmul, TRANSC), flips));
    TRY(read_matrix(&d, data[3], layouts[3], CUBLAS_OP_N, flips));
    REQUIRE(fits(&a, d.rows, a.columns, &d) && fits(&b, a.columns, d.columns, &d) &&
                fits(&c, d.rows, d.columns, &d),
            CUBLAS_STATUS_INVALID_VALUE);
    REQUIRE(a.type == b.type, CUBLAS_STATUS_INVALID_VALUE);
    SUPPORTED(!c.trans && c.type == d.type, "a C whose order or type is not D's");
    SUPPORTED(MATMUL(matmul, FILL_MODE) == CUBLAS_FILL_MODE_FULL, "triangular results");
    SUPPORTED(!MATMUL(matmul, A_SCALE_POINTER) && !MATMUL(matmul, B_SCALE_POINTER) &&
                  !MATMUL(matmul, C_SCALE_POINTER) && !MATMUL(matmul, D_SCALE_POINTER) &&
                  !MATMUL(matmul, AMAX_D_POINTER) && !MATMUL(matmul, D_OUT_SCALE_POINTER) &&
                  !MATMUL(matmul, EPILOGUE_AUX_SCALE_POINTER) && !MATMUL(matmul, EPILOGUE_AUX_AMAX_POINTER),
              "the scales of 8-bit floats");
    *call = (struct call){.name = "cublasLtMatmul",
                          .operation = &operation_matmul,
                          .has_arrays = d.has_array,
                          .batch = d.batch,
                          .transa = a.trans,
                          .transb = b.trans,
                          .compute = MATMUL(matmul, COMPUTE_TYPE),
                          .m = d.rows,
                          .n = d.columns,
                          .k = a.columns};
    PLACE(call, a, a), PLACE(call, b, b), PLACE(call, c, c), PLACE(call, d, d);
    TRY(read_pointer_mode(call, MATMUL(matmul, POINTER_MODE)));
    TRY(read_epilogue(call, matmul, flips));
    TRY(call_check(call));
    return (int)call->alpha_type == MATMUL(matmul, SCALE_TYPE) ? CUBLAS_STATUS_SUCCESS
                                                               : CUBLAS_STATUS_NOT_SUPPORTED;
}

/* There is one algorithm, and it needs no workspace. */
EXPORT cublasStatus_t cublasLtMatmulAlgoCheck(cublasLtHandle_t handle, cublasLtMatmulDesc_t matmul,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              const cublasLtMatmulAlgo_t *algorithm,
                                              cublasLtMatmulHeuristicResult_t *result)
{
    REQUIRE(handle, CUBLAS_STATUS_NOT_INITIALIZED);
    UNLESS_ON_GPU(cublasLtMatmulAlgoCheck, vendor_of(handle), matmul, a, b, c, d, algorithm, result);
    REQUIRE(result, CUBLAS_STATUS_INVALID_VALUE);
    struct call call;
    TRY(read_matmul(&call, matmul, (const void *[4]){0}, (cublasLtMatrixLayout_t[]){a, b, c, d}));
    *result = (cublasLtMatmulHeuristicResult_t){.wavesCount = 1};
    return CUBLAS_STATUS_SUCCESS;
}

EXPORT cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t matmul,
                                                     cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                                     cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                                     cublasLtMatmulPreference_t preference, int wanted,
                                                     cublasLtMatmulHeuristicResult_t results[], int *found)
{
    REQUIRE(handle, CUBLAS_STATUS_NOT_INITIALIZED);
    UNLESS_ON_GPU(cublasLtMatmulAlgoGetHeuristic, vendor_of(handle), matmul, a, b, c, d, preference, wanted,
                  results, found);
    REQUIRE(preference && wanted > 0 && found, CUBLAS_STATUS_INVALID_VALUE);
    cublasStatus_t status = cublasLtMatmulAlgoCheck(handle, matmul, a, b, c, d, NULL, results);
    *found = status == CUBLAS_STATUS_SUCCESS;
    return status;
}

EXPORT cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t matmul, const void *alpha,
                                     const void *a, cublasLtMatrixLayout_t a_layout, const void *b,
                                     cublasLtMatrixLayout_t b_layout, const void *beta, const void *c,
                                     cublasLtMatrixLayout_t c_layout, void *d,
                                     cublasLtMatrixLayout_t d_layout, const cublasLtMatmulAlgo_t *algorithm,
                                     void *workspace, size_t workspace_bytes, cudaStream_t stream)
{
    REQUIRE(handle, CUBLAS_STATUS_NOT_INITIALIZED);
    if (vendor_of(handle)) {
        BORROW_STREAM(stream, CUBLAS_STATUS_EXECUTION_FAILED);
        return VENDOR_LT_CALL(cublasLtMatmul, vendor_of(handle), matmul, alpha, a, a_layout, b, b_layout,
                              beta, c, c_layout, d, d_layout, algorithm, workspace, workspace_bytes, native);
    }
    struct call call;
    TRY(read_matmul(
        &call, matmul, (const void *[]){a, b, c, d},
        (cublasLtMatrixLayout_t[]){a_layout, b_layout, c_layout ? c_layout : d_layout, d_layout}));
    REQUIRE(a && b && d && (call.x || !has_bias(call.epilogue)) &&
                (call.aux || !(call.epilogue & EPILOGUE_AUX)),
            CUBLAS_STATUS_INVALID_VALUE);
    call.alpha = alpha;
    call.beta = beta;
    return call_submit(&call, stream, ((cublasHandle_t)handle)->workers);
}

EXPORT cublasStatus_t cublasLtMatrixTransform(cublasLtHandle_t handle,
                                              cublasLtMatrixTransformDesc_t transform, const void *alpha,
                                              const void *a, cublasLtMatrixLayout_t a_layout,
                                              const void *beta, const void *b,
                                              cublasLtMatrixLayout_t b_layout, void *c,
                                              cublasLtMatrixLayout_t c_layout, cudaStream_t stream)
{
    REQUIRE(handle, CUBLAS_STATUS_NOT_INITIALIZED);
    if (vendor_of(handle)) {
        BORROW_STREAM(stream, CUBLAS_STATUS_EXECUTION_FAILED);
        return VENDOR_LT_CALL(cublasLtMatrixTransform, vendor_of(handle), transform, alpha, a, a_layout, beta,
                              b, b_layout, c, c_layout, native);
    }
    REQUIRE(transform && c_layout, CUBLAS_STATUS_INVALID_VALUE);
    bool flips = is_by_rows(c_layout);
    cudaDataType scale = TRANSFORM(transform, SCALE_TYPE);
    struct matrix terms[3];
    TRY(read_matrix(&terms[0], a, a ? a_layout : c_layout, a ? TRANSFORM(transform, TRANSA) : 0, flips));
    TRY(read_matrix(&terms[1], b, b ? b_layout : c_layout, b ? TRANSFORM(transform, TRANSB) : 0, flips));
    TRY(read_matrix(&terms[2], c, c_layout, CUBLAS_OP_N, flips));
    struct call call = {.name = __func__,
                        .operation = &operation_geam,
                        .type = type_letter(scale) < 0 ? CUDA_R_32F : scale,
                        .has_arrays = terms[2].has_array,
                        .batch = terms[2].batch,
                        .transa = terms[0].trans,
                        .transb = terms[1].trans,
                        .m = terms[2].rows,
                        .n = terms[2].columns,
                        .alpha = alpha,
                        .beta = beta,
                        .alpha_type = scale};
    for (size_t i = 0; i < COUNT_OF(terms); i++) {
        REQUIRE(fits(&terms[i], call.m, call.n, &terms[2]), CUBLAS_STATUS_INVALID_VALUE);
        SUPPORTED(type_computes_as(terms[i].type, call.type) && type_computes_as(scale, call.type),
                  "transforms between these types");
    }
    PLACE(&call, a, terms[0]), PLACE(&call, b, terms[1]), PLACE(&call, c, terms[2]);
    TRY(read_pointer_mode(&call, TRANSFORM(transform, POINTER_MODE)));
    TRY(call_check(&call));
    return call_submit(&call, stream, ((cublasHandle_t)handle)->workers);
}
