#include "libraries/fft/plan.h"

#include "libraries/support.h"

#define MAX_ELEMENTS 0x1p44

enum { REAL_INPUT = 2, REAL_OUTPUT = 4, DOUBLE = 0x40 }; /* bits of a cufftType */

static bool is_type(cufftType type)
{
    unsigned single = type & ~DOUBLE;
    return single == CUFFT_C2C || single == CUFFT_R2C || single == CUFFT_C2R;
}

static bool is_layout(const struct layout *layout, const struct request *request)
{
    double elements = (double)layout->stride;
    for (int i = 1; i < request->rank; i++)
        elements *= (double)MAX(layout->sizes[i], 0);
    return elements >= 1 && elements * (double)request->sizes[0] < MAX_ELEMENTS && layout->distance >= 0 &&
           (double)layout->distance * (double)(request->batch - 1) < MAX_ELEMENTS;
}

cufftResult request_check(const struct request *request)
{
    REQUIRE(is_type(request->type), CUFFT_INVALID_TYPE);
    double elements = (double)request->batch;
    for (int i = 0; i < request->rank; i++)
        elements *= (double)MAX(request->sizes[i], 0);
    REQUIRE(elements >= 1 && elements < MAX_ELEMENTS, CUFFT_INVALID_SIZE);
    REQUIRE(!request->has_layouts ||
                (is_layout(&request->input, request) && is_layout(&request->output, request)),
            CUFFT_INVALID_VALUE);
    return CUFFT_SUCCESS;
}

static int first_axis(const struct request *request)
{
    return AXES - request->rank;
}

cufftResult plan_make(struct plan *plan, const struct request *request)
{
    cufftResult result = CUFFT_SUCCESS;
    for (int i = 0; i < request->rank && !result; i++)
        result = line_open(&plan->lines[first_axis(request) + i], request->sizes[i]);
    if (result)
        plan_clear(plan);
    return result;
}

void plan_clear(struct plan *plan)
{
    for (int axis = 0; axis < AXES; axis++)
        line_close(&plan->lines[axis]);
}

static struct array lay_out(const struct request *request, const struct layout *layout, void *start,
                            bool is_real, bool is_in_place)
{
    struct array array = {start, {request->batch, 1, 1, 1}, {0}, is_real, request->type & DOUBLE};
    size_t stride = request->has_layouts ? layout->stride : 1;
    for (int axis = LAST_AXIS, i = request->rank - 1; i >= 0; axis--, i--) {
        size_t size = request->sizes[i], half = size / 2 + 1;
        bool is_halved = axis == LAST_AXIS && request->type & (REAL_INPUT | REAL_OUTPUT);
        array.sizes[axis] = is_halved && !is_real ? half : size;
        array.strides[axis] = stride;
        stride *= request->has_layouts                  ? (size_t)layout->sizes[i]
                  : is_halved && is_real && is_in_place ? 2 * half
                                                        : array.sizes[axis];
    }
    array.strides[0] = request->has_layouts ? (size_t)layout->distance : stride;
    return array;
}

/* Whether each line's results fall on that line's input, and on no other's. */
static bool lines_coincide(const struct array *from, const struct array *to)
{
    for (int axis = 0; axis < LAST_AXIS; axis++)
        REQUIRE(from->sizes[axis] == 1 || from->strides[axis] * array_element_bytes(from) ==
                                              to->strides[axis] * array_element_bytes(to),
                false);
    return from->strides[LAST_AXIS] == to->strides[LAST_AXIS] &&
           (from->is_real == to->is_real || to->strides[LAST_AXIS] == 1);
}

/* The last axis goes from the input to the output. The others are transformed in place in whichever is
 * complex, so a real result costs the input, as it does on a GPU. */
static bool submit_passes(const struct plan *plan, const char *name, cudaStream_t stream, struct array from,
                          struct array to, int direction)
{
    bool is_inverse = to.is_real || (!from.is_real && direction == CUFFT_INVERSE);
    for (int i = 0; i < plan->request.rank; i++) {
        int axis = to.is_real ? first_axis(&plan->request) + i : LAST_AXIS - i;
        struct array within = to.is_real ? from : to;
        struct pass pass = {axis == LAST_AXIS ? from : within, axis == LAST_AXIS ? to : within,
                            &plan->lines[axis], axis, is_inverse};
        struct heddle_routine routine = {name, pass_run, pass_units(&pass), &pass, sizeof pass};
        REQUIRE(!heddle_launch_routine(stream, &routine), false);
    }
    return true;
}

cufftResult plan_run(const struct plan *plan, const char *name, cudaStream_t stream, void *input,
                     void *output, int direction)
{
    const struct request *request = &plan->request;
    struct array from = lay_out(request, &request->input, input, request->type & REAL_INPUT, input == output);
    struct array to =
        lay_out(request, &request->output, output, request->type & REAL_OUTPUT, input == output);
    if (input != output || lines_coincide(&from, &to))
        return submit_passes(plan, name, stream, from, to, direction) ? CUFFT_SUCCESS : CUFFT_EXEC_FAILED;
    REQUIRE(!cudaMallocAsync(&from.start, array_bytes(&from), stream), CUFFT_ALLOC_FAILED);
    bool runs = !cudaMemcpyAsync(from.start, input, array_bytes(&from), cudaMemcpyDefault, stream) &&
                submit_passes(plan, name, stream, from, to, direction);
    return !cudaFreeAsync(from.start, stream) && runs ? CUFFT_SUCCESS : CUFFT_EXEC_FAILED;
}
