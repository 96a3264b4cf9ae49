/* A length with a large prime factor becomes a convolution of a convenient length (Bluestein, 1970). */
#include "libraries/fft/line.h"

#include "libraries/support.h"

#include <math.h>

static size_t convenient_from(size_t least)
{
    size_t best = SIZE_MAX;
    for (size_t fives = 1; fives < 5 * least; fives *= 5)
        for (size_t odd = fives; odd < 3 * least; odd *= 3) {
            size_t length = odd;
            while (length < least)
                length *= 2;
            best = MIN(best, length);
        }
    return best;
}

static bool make_filter(struct line *line)
{
    size_t length = line->length, room = line->room;
    AUTO_FREE double *buffers = calloc(4 * room, sizeof *buffers);
    line->chirp = malloc(length * sizeof *line->chirp);
    line->filter = malloc(room * sizeof *line->filter);
    REQUIRE(buffers && line->chirp && line->filter, false);
    for (size_t i = 0, square = 0; i < length; square = (square + 2 * i + 1) % (2 * length), i++) {
        double angle = M_PI * (double)square / (double)length;
        line->chirp[i] = cos(angle) - sin(angle) * I;
    }
    struct bundle taps = {{buffers, buffers + room}, {buffers + 2 * room, buffers + 3 * room}, 1};
    for (size_t i = 0; i < room; i++)
        if (MIN(i, room - i) < length)
            split_set(taps.data, i, conj(line->chirp[MIN(i, room - i)]) / (double)room);
    stockham_transform(line->roots, room, &taps);
    for (size_t i = 0; i < room; i++)
        line->filter[i] = split_get(taps.data, i);
    return true;
}

cufftResult line_open(struct line *line, size_t length)
{
    bool is_convenient = convenient_from(length) == length;
    *line = (struct line){.length = length, .room = is_convenient ? length : convenient_from(2 * length - 1)};
    line->roots = stockham_roots(line->room);
    return line->roots && (is_convenient || make_filter(line)) ? CUFFT_SUCCESS : CUFFT_ALLOC_FAILED;
}

void line_close(struct line *line)
{
    free(line->roots);
    free(line->chirp);
    free(line->filter);
    *line = (struct line){0};
}

/* Sets the first `count` elements of every line, in terms of their index `i` and their value `x`. */
#define REPLACE(lines, count_, expression)                                          \
    for (size_t i = 0; i < (count_); i++)                                           \
        for (size_t at = i * (lines)->count; at < (i + 1) * (lines)->count; at++) { \
            double complex x = split_get((lines)->data, at);                        \
            split_set((lines)->data, at, expression);                               \
        }

static void convolve(const struct line *line, struct bundle *lines)
{
    REPLACE(lines, line->length, x * line->chirp[i])
    for (size_t at = line->length * lines->count; at < line->room * lines->count; at++)
        split_set(lines->data, at, 0);
    stockham_transform(line->roots, line->room, lines);
    REPLACE(lines, line->room, conj(x * line->filter[i]))
    stockham_transform(line->roots, line->room, lines);
    REPLACE(lines, line->length, conj(x) * line->chirp[i])
}

void line_transform(const struct line *line, struct bundle *lines)
{
    if (line->chirp)
        convolve(line, lines);
    else
        stockham_transform(line->roots, line->length, lines);
}
