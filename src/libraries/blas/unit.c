/* Runs one unit of a call: one part of one member of its batch. A copy of the call is narrowed down to that,
 * its operands are brought into reach, and those of narrow types are widened. */
#include "libraries/blas/call.h"
#include "libraries/blas/types.h"
#include "libraries/blas/zero_alpha.h"

enum { PART_ALIGNMENT = 16 };

/* An operand as columns of elements. Those of a vector are one element high. */
struct columns {
    char *start; /* the lowest address */
    size_t height, count, pitch;
};

/* An operand whose place a wide copy has taken. */
struct stand_in {
    struct columns original;
    char *copy;
};

static ptrdiff_t bytes_of(const struct argument *argument, int64_t elements)
{
    return argument->kind == ARGUMENT_BITS ? elements / 8 : elements * (ptrdiff_t)type_bytes(argument->type);
}

static bool is_operand(const struct argument *argument)
{
    return argument->kind > ARGUMENT_SCALAR && *argument->data;
}

static void select_member(const struct call *call, const struct form *form, int64_t member)
{
    EACH_ARGUMENT (argument, form) {
        if (!is_operand(argument))
            continue;
        const void *const *array = *argument->data;
        if (call->has_arrays && argument->kind != ARGUMENT_LIST)
            *argument->data =
                *(void **)heddle_reach((struct heddle_patch){array + member, sizeof *array, 1, 0, false});
        else
            *argument->data = (const char *)*argument->data + bytes_of(argument, member * argument->stride);
    }
}

/* Shortens `length` to that of one part, and returns where the part starts. */
static int64_t cut(int *length, int part, int parts)
{
    int64_t groups = howmany((int64_t)*length, PART_ALIGNMENT);
    int64_t first = groups * part / parts * PART_ALIGNMENT,
            end = groups * (part + 1) / parts * PART_ALIGNMENT;
    *length = (int)(MIN(end, *length) - first);
    return first;
}

static void select_part(struct call *call, struct form *form, int part)
{
    int down = call->parts[AXIS_M];
    const int64_t first[] = {[AXIS_M] = cut(&call->m, part % down, down),
                             [AXIS_N] = cut(&call->n, part / down, call->parts[AXIS_N]),
                             [AXIS_NONE] = 0};
    EACH_ARGUMENT (argument, form)
        if (is_operand(argument) && argument->number)
            *argument->data = (const char *)*argument->data +
                              bytes_of(argument, first[argument->rows.axis] +
                                                     first[argument->columns.axis] * *argument->number);
    call->operation->describe(form, call);
}

static struct columns columns_of(const struct argument *argument)
{
    return (struct columns){(char *)*argument->data, MAX(argument->rows.length, 0),
                            MAX(argument->columns.length, 0),
                            argument->number ? bytes_of(argument, labs(*argument->number)) : 0};
}

static void reach(struct call *call, const struct form *form)
{
    int held = 0;
    EACH_ARGUMENT (argument, form) {
        if (argument->kind == ARGUMENT_SCALAR && !call->scalars_on_device) {
            if (!argument->is_written)
                *argument->data = call->held[held++];
        } else if (argument->data && *argument->data) {
            struct columns columns = columns_of(argument);
            size_t width = bytes_of(argument, columns.height + (argument->kind == ARGUMENT_BITS ? 7 : 0));
            *argument->data = heddle_reach((struct heddle_patch){columns.start, width, columns.count,
                                                                 columns.pitch, argument->is_written});
        }
    }
}

static bool is_narrow(const struct call *call, const struct argument *argument)
{
    bool is_index =
        argument->kind == ARGUMENT_LIST || (argument->data == &call->result && argument->type == CUDA_R_32I);
    return argument->data && *argument->data && argument->kind != ARGUMENT_BITS && !is_index &&
           type_letter(argument->type) < 0;
}

static bool widen(struct stand_in *stand_in, const struct argument *argument, cudaDataType wide)
{
    struct columns original = columns_of(argument);
    size_t pitch = original.height * type_bytes(wide);
    *stand_in = (struct stand_in){original, malloc(MAX(pitch * original.count, 1))};
    REQUIRE(stand_in->copy, false);
    for (size_t i = 0; i < original.count; i++)
        type_widen(stand_in->copy + i * pitch, wide, original.start + i * original.pitch, argument->type,
                   original.height);
    *argument->data = stand_in->copy;
    if (argument->kind == ARGUMENT_MATRIX)
        *argument->number = (int)MAX(original.height, 1);
    else if (argument->kind == ARGUMENT_VECTOR)
        *argument->number = (*argument->number > 0) - (*argument->number < 0);
    return true;
}

static void narrow(const struct stand_in *stand_in, const struct argument *argument, cudaDataType wide)
{
    struct columns original = stand_in->original;
    for (size_t i = 0; i < (original.pitch ? original.count : MIN(original.count, 1)); i++)
        type_narrow(original.start + i * original.pitch, argument->type,
                    stand_in->copy + i * original.height * type_bytes(wide), wide, original.height);
}

bool call_run(const void *arguments, uint64_t unit)
{
    struct call call = *(const struct call *)arguments;
    struct form form;
    call.operation->describe(&form, &call);
    int parts = call.parts[AXIS_M] * call.parts[AXIS_N];
    select_member(&call, &form, (int64_t)(unit / parts));
    if (parts > 1)
        select_part(&call, &form, (int)(unit % parts));
    reach(&call, &form);

    struct stand_in stand_ins[MAX_ARGUMENTS] = {0};
    bool fits = true;
    for (size_t i = 0; fits && form.arguments[i].kind; i++)
        if (is_narrow(&call, &form.arguments[i]))
            fits = widen(&stand_ins[i], &form.arguments[i], call.type);
    fits = fits && zero_alpha_run(&call, &form);
    for (size_t i = 0; form.arguments[i].kind; i++) {
        if (fits && stand_ins[i].copy && form.arguments[i].is_written)
            narrow(&stand_ins[i], &form.arguments[i], call.type);
        free(stand_ins[i].copy);
    }
    return fits;
}
