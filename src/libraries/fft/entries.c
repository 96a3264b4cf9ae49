/* cuFFT's calls. Every way to plan becomes one request, which on a GPU goes to NVIDIA's most general call. */
#include "libraries/fft/plan.h"
#include "libraries/vendor.h"

#include <cuda/cufftXt.h>
#include <utlist.h>

struct entry {
    struct entry *prev, *next;
    cufftHandle handle, vendor;
    bool is_on_gpu;
    int device;
    cudaStream_t stream;
    struct plan plan;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct entry *entries;

#define VENDOR(...) \
    (vendor_enter() ? HAND_OVER(VENDOR_FFT, CUFFT_SETUP_FAILED, __VA_ARGS__) : CUFFT_INTERNAL_ERROR)

static struct entry *find(cufftHandle handle)
{
    HOLD(&lock);
    struct entry *entry;
    DL_SEARCH_SCALAR(entries, entry, handle, handle);
    return entry;
}

/* Declares `entry`. */
#define FIND(handle)                    \
    struct entry *entry = find(handle); \
    REQUIRE(entry, CUFFT_INVALID_PLAN)

EXPORT cufftResult cufftCreate(cufftHandle *plan)
{
    static cufftHandle last;
    REQUIRE(plan, CUFFT_INVALID_VALUE);
    struct entry made = {.is_on_gpu = !heddle_device_is_cpu()};
    REQUIRE(!cudaGetDevice(&made.device), CUFFT_SETUP_FAILED);
    if (made.is_on_gpu)
        TRY(VENDOR(cufftCreate, &made.vendor));
    struct entry *entry = malloc(sizeof *entry);
    REQUIRE(entry, CUFFT_ALLOC_FAILED);
    *entry = made;
    HOLD(&lock);
    *plan = entry->handle = last = last % INT_MAX + 1;
    DL_PREPEND(entries, entry);
    return CUFFT_SUCCESS;
}

static void forget(struct entry *entry)
{
    HOLD(&lock);
    DL_DELETE(entries, entry);
}

EXPORT cufftResult cufftDestroy(cufftHandle plan)
{
    AUTO_FREE FIND(plan);
    forget(entry);
    if (entry->is_on_gpu)
        return VENDOR(cufftDestroy, entry->vendor);
    if (entry->plan.request.rank > 0)
        heddle_wait_for_device(entry->device);
    plan_clear(&entry->plan);
    return CUFFT_SUCCESS;
}

EXPORT cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream)
{
    FIND(plan);
    entry->stream = stream;
    return CUFFT_SUCCESS;
}

/* A CPU needs no work area. */
EXPORT cufftResult cufftSetAutoAllocation(cufftHandle plan, int allocates)
{
    FIND(plan);
    return entry->is_on_gpu ? VENDOR(cufftSetAutoAllocation, entry->vendor, allocates) : CUFFT_SUCCESS;
}

EXPORT cufftResult cufftSetWorkArea(cufftHandle plan, void *work)
{
    FIND(plan);
    return entry->is_on_gpu ? VENDOR(cufftSetWorkArea, entry->vendor, work) : CUFFT_SUCCESS;
}

EXPORT cufftResult cufftGetSize(cufftHandle plan, size_t *work_bytes)
{
    FIND(plan);
    REQUIRE(work_bytes, CUFFT_INVALID_VALUE);
    *work_bytes = 0;
    return entry->is_on_gpu ? VENDOR(cufftGetSize, entry->vendor, work_bytes) : CUFFT_SUCCESS;
}

#define LAYOUT_OF(request, side) \
    (request).has_layouts ? (request).side.sizes : NULL, (request).side.stride, (request).side.distance
#define WORDS_OF(request)                                                                                   \
    (request).rank, (request).sizes, LAYOUT_OF(request, input), LAYOUT_OF(request, output), (request).type, \
        (request).batch

static cufftResult measure(cufftHandle plan, struct request request, size_t *work_bytes)
{
    FIND(plan);
    REQUIRE(work_bytes && request.rank > 0, CUFFT_INVALID_VALUE);
    *work_bytes = 0;
    TRY(request_check(&request));
    return entry->is_on_gpu ? VENDOR(cufftGetSizeMany64, entry->vendor, WORDS_OF(request), work_bytes)
                            : CUFFT_SUCCESS;
}

static cufftResult make(cufftHandle plan, struct request request, size_t *work_bytes)
{
    FIND(plan);
    REQUIRE(entry->plan.request.rank == 0, CUFFT_INVALID_PLAN);
    REQUIRE(work_bytes && request.rank > 0, CUFFT_INVALID_VALUE);
    *work_bytes = 0;
    TRY(request_check(&request));
    TRY(entry->is_on_gpu ? VENDOR(cufftMakePlanMany64, entry->vendor, WORDS_OF(request), work_bytes)
                         : plan_make(&entry->plan, &request));
    entry->plan.request = request;
    return CUFFT_SUCCESS;
}

static cufftResult create_and_make(cufftHandle *plan, struct request request)
{
    TRY(cufftCreate(plan));
    cufftResult status = make(*plan, request, &(size_t){0});
    if (status)
        cufftDestroy(*plan);
    return status;
}

static cufftResult estimate(struct request request, size_t *work_bytes)
{
    cufftHandle plan;
    TRY(cufftCreate(&plan));
    cufftResult status = measure(plan, request, work_bytes);
    cufftDestroy(plan);
    return status;
}

/* MUSA's handles are pointers. They hold the same numbers, so only the calls that store one differ. */
#define MUSA_CREATOR(name, parameters, call) \
    EXPORT cufftResult name parameters       \
    {                                        \
        REQUIRE(plan, CUFFT_INVALID_VALUE);  \
        cufftHandle made;                    \
        TRY(call);                           \
        *plan = (void *)(intptr_t)made;      \
        return CUFFT_SUCCESS;                \
    }

#define SIZED(name, how, request, ...)                                         \
    EXPORT cufftResult name(cufftHandle plan, __VA_ARGS__, size_t *work_bytes) \
    {                                                                          \
        return how(plan, request, work_bytes);                                 \
    }

#define PLANNERS(shape, request, ...)                                        \
    SIZED(cufftMakePlan##shape, make, request, __VA_ARGS__)                  \
    SIZED(cufftGetSize##shape, measure, request, __VA_ARGS__)                \
    EXPORT cufftResult cufftEstimate##shape(__VA_ARGS__, size_t *work_bytes) \
    {                                                                        \
        return estimate(request, work_bytes);                                \
    }                                                                        \
    EXPORT cufftResult cufftPlan##shape(cufftHandle *plan, __VA_ARGS__)      \
    {                                                                        \
        return create_and_make(plan, request);                               \
    }                                                                        \
    MUSA_CREATOR(mufftPlan##shape, (void **plan, __VA_ARGS__), create_and_make(&made, request))

#define PACKED(its_rank, its_batch, ...)      \
    ((struct request){.rank = (its_rank),     \
                      .sizes = {__VA_ARGS__}, \
                      .batch = (its_batch),   \
                      .type = type,           \
                      .input.stride = 1,      \
                      .output.stride = 1})

#define MANY_PARAMETERS(Int)                                                                         \
    int rank, Int *sizes, Int *input_sizes, Int input_stride, Int input_distance, Int *output_sizes, \
        Int output_stride, Int output_distance, cufftType type, Int batch

/* A rank that makes no sense becomes 0. */
#define MANY                                                                                      \
    ({                                                                                            \
        struct request many = PACKED(sizes && rank > 0 && rank <= MAX_RANK ? rank : 0, batch, 0); \
        many.has_layouts = input_sizes && output_sizes;                                           \
        if (many.has_layouts) {                                                                   \
            many.input = (struct layout){.stride = input_stride, .distance = input_distance};     \
            many.output = (struct layout){.stride = output_stride, .distance = output_distance};  \
        }                                                                                         \
        for (int i = 0; i < many.rank; i++) {                                                     \
            many.sizes[i] = sizes[i];                                                             \
            many.input.sizes[i] = many.has_layouts ? input_sizes[i] : 0;                          \
            many.output.sizes[i] = many.has_layouts ? output_sizes[i] : 0;                        \
        }                                                                                         \
        many;                                                                                     \
    })

// NOLINTBEGIN(misc-use-internal-linkage)
MUSA_CREATOR(mufftCreate, (void **plan), cufftCreate(&made))
PLANNERS(1d, PACKED(1, batch, nx), int nx, cufftType type, int batch)
PLANNERS(2d, PACKED(2, 1, nx, ny), int nx, int ny, cufftType type)
PLANNERS(3d, PACKED(3, 1, nx, ny, nz), int nx, int ny, int nz, cufftType type)
PLANNERS(Many, MANY, MANY_PARAMETERS(int))
// NOLINTEND(misc-use-internal-linkage)
SIZED(cufftMakePlanMany64, make, MANY, MANY_PARAMETERS(long long))
SIZED(cufftGetSizeMany64, measure, MANY, MANY_PARAMETERS(long long))

EXPORT cufftResult cufftXtMakePlanMany(cufftHandle plan, int rank, long long *sizes, long long *input_sizes,
                                       long long input_stride, long long input_distance,
                                       cudaDataType input_type, long long *output_sizes,
                                       long long output_stride, long long output_distance,
                                       cudaDataType output_type, long long batch, size_t *work_bytes,
                                       cudaDataType execution_type)
{
    if (execution_type != CUDA_C_32F && execution_type != CUDA_C_64F) {
        SAY_ONCE("cuFFT's transforms are of floats or of doubles: halves are not supported");
        return CUFFT_NOT_SUPPORTED;
    }
    bool is_double = execution_type == CUDA_C_64F;
    cudaDataType real = is_double ? CUDA_R_64F : CUDA_R_32F;
    cufftType type = 0;
    if (input_type == execution_type && output_type == execution_type)
        type = is_double ? CUFFT_Z2Z : CUFFT_C2C;
    else if (input_type == real && output_type == execution_type)
        type = is_double ? CUFFT_D2Z : CUFFT_R2C;
    else if (input_type == execution_type && output_type == real)
        type = is_double ? CUFFT_Z2D : CUFFT_C2R;
    return make(plan, MANY, work_bytes);
}

/* A type of 0 is whichever the plan has. */
static cufftResult execute(const char *name, cufftHandle plan, cufftType type, void *input, void *output,
                           int direction)
{
    FIND(plan);
    REQUIRE(entry->plan.request.rank > 0, CUFFT_INVALID_PLAN);
    REQUIRE(input && output && (!type || type == entry->plan.request.type), CUFFT_INVALID_VALUE);
    bool has_direction = entry->plan.request.type == CUFFT_C2C || entry->plan.request.type == CUFFT_Z2Z;
    REQUIRE(!has_direction || direction == CUFFT_FORWARD || direction == CUFFT_INVERSE, CUFFT_INVALID_VALUE);
    if (!entry->is_on_gpu)
        return plan_run(&entry->plan, name, entry->stream, input, output, direction);
    BORROW_STREAM(entry->stream, CUFFT_EXEC_FAILED);
    TRY(VENDOR(cufftSetStream, entry->vendor, native));
    return VENDOR(cufftXtExec, entry->vendor, input, output, direction);
}

#define EXECUTOR(kind, Input, Output, direction, ...)                                                 \
    EXPORT cufftResult cufftExec##kind(cufftHandle plan, Input *input, Output *output, ##__VA_ARGS__) \
    {                                                                                                 \
        return execute(__func__, plan, CUFFT_##kind, input, output, direction);                       \
    }

EXECUTOR(C2C, cufftComplex, cufftComplex, direction, int direction)
EXECUTOR(R2C, cufftReal, cufftComplex, CUFFT_FORWARD)
EXECUTOR(C2R, cufftComplex, cufftReal, CUFFT_INVERSE)
EXECUTOR(Z2Z, cufftDoubleComplex, cufftDoubleComplex, direction, int direction)
EXECUTOR(D2Z, cufftDoubleReal, cufftDoubleComplex, CUFFT_FORWARD)
EXECUTOR(Z2D, cufftDoubleComplex, cufftDoubleReal, CUFFT_INVERSE)

EXPORT cufftResult cufftXtExec(cufftHandle plan, void *input, void *output, int direction)
{
    return execute(__func__, plan, 0, input, output, direction);
}

EXPORT cufftResult cufftGetVersion(int *version)
{
    REQUIRE(version, CUFFT_INVALID_VALUE);
    *version = CUFFT_VERSION;
    return CUFFT_SUCCESS;
}

EXPORT cufftResult cufftGetProperty(libraryPropertyType property, int *value)
{
    REQUIRE(value, CUFFT_INVALID_VALUE);
    return give_version_part(value, property, CUFFT_VER_MAJOR, CUFFT_VER_MINOR, CUFFT_VER_PATCH)
               ? CUFFT_SUCCESS
               : CUFFT_INVALID_TYPE;
}
