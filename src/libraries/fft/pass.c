/* Lines are gathered into buffers of complex doubles, whatever the array holds. Neighbouring lines go
 * together, to fill SIMD registers, and since across the array they share cache lines. An inverse transform
 * is a forward one between two conjugations. */
#include "libraries/fft/pass.h"

#include "libraries/support.h"

enum {
    GROUP = 8,
    RUN = 64,
    ELEMENTS_PER_UNIT = 1 << 15,
    CACHED_ELEMENTS = 1 << 14, /* half a megabyte of buffers */
    CACHE_LINE = 64,
    GAP = 136, /* keeps buffers out of one another's cache sets */
};

struct group {
    size_t first;
    struct bundle lines;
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
    size_t size = GROUP;
    while (is_contiguous && size > 1 && size * pass->line->room > CACHED_ELEMENTS)
        size /= 2;
    return MIN(size, count_lines(pass));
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
    for (size_t i = 0; i < group->lines.count; i++) {
        size_t rest = group->first + i;
        offsets[i] = 0;
        for (int axis = LAST_AXIS; axis >= 0 && rest > 0; axis--)
            if (axis != along) {
                offsets[i] += rest % array->sizes[axis] * array->strides[axis];
                rest /= array->sizes[axis];
            }
    }
}

/* Where a line is contiguous, a run of its elements moves before the next line's. */
#define MOVE_ALL(Element, statement)                                                  \
    for (size_t start = 0; start < size; start += run)                                \
        for (size_t j = 0; j < lines.count; j++)                                      \
            for (size_t i = start; i < MIN(start + run, size); i++) {                 \
                Element *element = (Element *)array->start + offsets[j] + i * stride; \
                size_t at = i * lines.count + j;                                      \
                statement;                                                            \
            }

#define MOVE_AS(Element, of_reals, of_complexes) \
    if (array->is_real)                          \
        MOVE_ALL(Element, of_reals)              \
    else                                         \
        MOVE_ALL(Element complex, of_complexes)

#define TRANSFER(...)                                                                  \
    const struct bundle lines = group->lines;                                          \
    const double sign = pass->is_inverse ? -1 : 1;                                     \
    const size_t size = array->sizes[pass->axis], stride = array->strides[pass->axis]; \
    const size_t run = stride == 1 ? RUN : 1;                                          \
    size_t offsets[GROUP];                                                             \
    find_lines(offsets, array, pass->axis, group);                                     \
    if (array->is_double) {                                                            \
        MOVE_AS(double, __VA_ARGS__)                                                   \
    } else {                                                                           \
        MOVE_AS(float, __VA_ARGS__)                                                    \
    }

static void gather(const struct pass *pass, const struct array *array, const struct group *group)
{
    TRANSFER(split_set(lines.data, at, *element),
             split_set(lines.data, at, __builtin_complex(creal(*element), sign * cimag(*element))))
}

static void scatter(const struct pass *pass, const struct array *array, const struct group *group)
{
    TRANSFER(*element = lines.data.re[at],
             *element = __builtin_complex(lines.data.re[at], sign * lines.data.im[at]))
}

/* Fills in the half of a real line's spectrum that is not stored. */
static void mirror(const struct pass *pass, const struct bundle *lines)
{
    for (size_t length = pass->line->length, i = pass->from.sizes[pass->axis]; i < length; i++)
        for (size_t j = 0; j < lines->count; j++)
            split_set(lines->data, i * lines->count + j,
                      conj(split_get(lines->data, (length - i) * lines->count + j)));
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
    size_t together = group_size(&pass), pitch = roundup(together * pass.line->room, GROUP) + GAP;
    size_t first = unit * lines_per_unit(&pass), end = MIN(first + lines_per_unit(&pass), count_lines(&pass));
    AUTO_FREE double *buffers = aligned_alloc(CACHE_LINE, 4 * pitch * sizeof *buffers);
    REQUIRE(buffers, false);
    for (; first < end; first += together) {
        struct group group = {first,
                              {{buffers, buffers + pitch},
                               {buffers + 2 * pitch, buffers + 3 * pitch},
                               MIN(together, end - first)}};
        gather(&pass, &pass.from, &group);
        mirror(&pass, &group.lines);
        line_transform(pass.line, &group.lines);
        scatter(&pass, &pass.to, &group);
    }
    return true;
}
