/* Puts a checked call into its stream. */
#include "libraries/blas/call.h"
#include "libraries/blas/openblas.h"
#include "libraries/blas/types.h"

enum { WORK_PER_PART = 1 << 17, SHORTEST_PART = 16, MAX_RESULTS = 4 };

static bool has_effect(const struct call *call, const struct form *form)
{
    EACH_ARGUMENT (argument, form)
        if (argument->is_written && argument->rows.length > 0 && argument->columns.length > 0)
            return call->batch > 0;
    return false;
}

/* The host's scalars that a call writes. The calling thread stores them, as the device may not. */
struct results {
    int count;
    struct result {
        void *home;
        size_t bytes;
        alignas(double) char value[MAX_SCALAR_BYTES];
    } each[MAX_RESULTS];
};

/* The program may change its scalars as soon as the call returns. It waits for those that are written. */
static cublasStatus_t hold_scalars(struct call *call, const struct form *form, struct results *results)
{
    int count = 0;
    EACH_ARGUMENT (argument, form) {
        if (argument->kind != ARGUMENT_SCALAR)
            continue;
        REQUIRE(*argument->data, CUBLAS_STATUS_INVALID_VALUE);
        if (call->scalars_on_device)
            continue;
        size_t bytes = argument->rows.length * type_bytes(argument->type);
        if (argument->is_written) {
            struct result *result = &results->each[results->count++];
            *result = (struct result){.home = (void *)*argument->data, .bytes = bytes};
            *argument->data = memcpy(result->value, result->home, bytes);
        } else {
            memcpy(call->held[count++], *argument->data, bytes);
        }
    }
    return CUBLAS_STATUS_SUCCESS;
}

static bool find_function(struct call *call)
{
    struct operation *operation = call->operation;
    int letter = type_letter(call->type);
    if (!operation->symbols[letter])
        return true;
    if (!operation->functions[letter])
        operation->functions[letter] = openblas_find(operation->symbols[letter]);
    call->function = operation->functions[letter];
    return call->function;
}

static int count_parts(const struct call *call, const struct form *form, int workers)
{
    EACH_ARGUMENT (argument, form)
        if (argument->kind == ARGUMENT_VECTOR && *argument->number <= 0)
            return 1;
    double work = (double)MAX(call->m, 1) * MAX(call->n, 1) * MAX(call->k, 1);
    int wanted = call->batch >= workers ? 1 : howmany(workers, call->batch);
    return openblas_is_threaded() ? 1 : (int)MAX(1, MIN(wanted, work / WORK_PER_PART));
}

/* Each part of a product packs its own rows and columns of the factors, so the parts should be square. */
static void divide(struct call *call, const struct form *form, int parts)
{
    int most_down = form->cuts & 1U << AXIS_M ? MAX(1, call->m / SHORTEST_PART) : 1;
    int most_across = form->cuts & 1U << AXIS_N ? MAX(1, call->n / SHORTEST_PART) : 1;
    double least = INFINITY;
    for (int down = 1; down <= MIN(parts, most_down); down++) {
        int across = MIN(parts / down, most_across);
        double height = (double)MAX(call->m, 1) / down, width = (double)MAX(call->n, 1) / across;
        double cost = height * width + SHORTEST_PART * (height + width);
        if (cost < least) {
            least = cost;
            call->parts[AXIS_M] = down;
            call->parts[AXIS_N] = across;
        }
    }
}

cublasStatus_t call_submit(struct call *call, cudaStream_t stream, int workers)
{
    struct form form;
    call->operation->describe(&form, call);
    if (!has_effect(call, &form))
        return CUBLAS_STATUS_SUCCESS;
    struct results results;
    results.count = 0;
    TRY(hold_scalars(call, &form, &results));
    REQUIRE(find_function(call), CUBLAS_STATUS_NOT_SUPPORTED);
    divide(call, &form, count_parts(call, &form, workers));
    uint64_t units = (uint64_t)call->batch * call->parts[AXIS_M] * call->parts[AXIS_N];
    bool failed = heddle_launch_routine(
                      stream, &(struct heddle_routine){call->name, call_run, units, call, sizeof *call}) ||
                  (results.count > 0 && cudaStreamSynchronize(stream));
    for (int i = 0; !failed && i < results.count; i++)
        memcpy(results.each[i].home, results.each[i].value, results.each[i].bytes);
    return failed ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}
