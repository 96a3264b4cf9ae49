/* Lines are gathered into buffers of complex doubles, whatever the array holds. Neighbouring lines go
 * together, since across the array they share cache lines. An inverse transform is a forward one between two
 * conjugations. */
#include "libraries/fft/pass.h"

#include "libraries/support.h"

enum { GROUP = 8, ELEMENTS_PER_UNIT = 1 << 15, GAP = 4 /* keeps buffers out of one another's cache sets */ };

struct group {
    size_t first, count, pitch;
    double complex *buffers;
};

size_t array_element_bytes(const struct array *array)
{
    return (array->is_double ? sizeof(double) : sizeof(float)) * (array->is_real ? 1 : 2);
}

size_t array_bytes(const struct array *array)
{
    size_t last = 0;
    for (int axis = 0; axis < AXES; axis++)
        last += (array->sizes[axis] - 1) * array->strides[axis];
    return (last + 1) * array_element_bytes(array);
}

static size_t count_lines(const struct pass *pass)
{
    size_t lines = 1;
    for (int axis = 0; axis < AXES; axis++)
        lines *= axis == pass->axis ? 1 : pass->from.sizes[axis];
    return lines;
}

static size_t group_size(const struct pass *pass)
{
    bool is_contiguous = pass->from.strides[pass->axis] == 1 && pass->to.strides[pass->axis] == 1;
    return is_contiguous ? 1 : MIN(GROUP, count_lines(pass));
}

static size_t lines_per_unit(const struct pass *pass)
{
    return roundup(howmany(ELEMENTS_PER_UNIT, pass->line->room), group_size(pass));
}

uint64_t pass_units(const struct pass *pass)
{
    return howmany(count_lines(pass), lines_per_unit(pass));
}

static void find_lines(size_t *offsets, const struct array *array, int along, const struct group *group)
{
    for (size_t i = 0; i < group->count; i++) {
        size_t rest = group->first + i;
        offsets[i] = 0;
        for (int axis = LAST_AXIS; axis >= 0 && rest > 0; axis--)
            if (axis != along) {
                offsets[i] += rest % array->sizes[axis] * array->strides[axis];
                rest /= array->sizes[axis];
            }
    }
}

#define MOVE_ALL(Element, statement)                                                                  \
    for (size_t i = 0; i < array->sizes[pass->axis]; i++)                                             \
        for (size_t j = 0; j < group->count; j++) {                                                   \
            Element *element = (Element *)array->start + offsets[j] + i * array->strides[pass->axis]; \
            double complex *buffered = group->buffers + j * group->pitch + i;                         \
            statement;                                                                                \
        }

#define MOVE_AS(Element, of_reals, of_complexes) \
    if (array->is_real)                          \
        MOVE_ALL(Element, of_reals)              \
    else                                         \
        MOVE_ALL(Element complex, of_complexes)

#define TRANSFER(...)                              \
    size_t offsets[GROUP];                         \
    find_lines(offsets, array, pass->axis, group); \
    if (array->is_double) {                        \
        MOVE_AS(double, __VA_ARGS__)               \
    } else {                                       \
        MOVE_AS(float, __VA_ARGS__)                \
    }

static void gather(const struct pass *pass, const struct array *array, const struct group *group)
{
    TRANSFER(*buffered = *element, *buffered = pass->is_inverse ? conj(*element) : *element)
}

static void scatter(const struct pass *pass, const struct array *array, const struct group *group)
{
    TRANSFER(*element = creal(*buffered), *element = pass->is_inverse ? conj(*buffered) : *buffered)
}

/* Each line moves down by one buffer. */
static void transform(const struct pass *pass, struct group *group)
{
    for (size_t j = 0, length = pass->line->length; j < group->count; j++) {
        double complex *line = group->buffers + j * group->pitch;
        for (size_t i = pass->from.sizes[pass->axis]; i < length; i++)
            line[i] = conj(line[length - i]);
        line_transform(pass->line, line, line - group->pitch);
    }
    group->buffers -= group->pitch;
}

static void reach(struct array *array, bool is_written)
{
    array->start = heddle_reach((struct heddle_patch){array->start, array_bytes(array), 1, 0, is_written});
}

bool pass_run(const void *arguments, uint64_t unit)
{
    struct pass pass = *(const struct pass *)arguments;
    reach(&pass.from, false);
    reach(&pass.to, true);
    size_t together = group_size(&pass), pitch = pass.line->room + GAP;
    size_t first = unit * lines_per_unit(&pass), end = MIN(first + lines_per_unit(&pass), count_lines(&pass));
    AUTO_FREE double complex *buffers = malloc((together + 1) * pitch * sizeof *buffers);
    REQUIRE(buffers, false);
    for (; first < end; first += together) {
        struct group group = {first, MIN(together, end - first), pitch, buffers + pitch};
        gather(&pass, &pass.from, &group);
        transform(&pass, &group);
        scatter(&pass, &pass.to, &group);
    }
    return true;
}
