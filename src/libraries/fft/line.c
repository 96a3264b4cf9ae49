/* A length with a large prime factor becomes a convolution of a convenient length (Bluestein, 1970). */
#include "libraries/fft/line.h"

#include "libraries/fft/stockham.h"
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
    AUTO_FREE double complex *taps = calloc(room, sizeof *taps);
    line->chirp = malloc(length * sizeof *line->chirp);
    line->filter = malloc(room * sizeof *line->filter);
    REQUIRE(taps && line->chirp && line->filter, false);
    for (size_t i = 0, square = 0; i < length; square = (square + 2 * i + 1) % (2 * length), i++) {
        double angle = M_PI * (double)square / (double)length;
        line->chirp[i] = cos(angle) - sin(angle) * I;
    }
    for (size_t i = 0; i < room; i++)
        if (MIN(i, room - i) < length)
            taps[i] = conj(line->chirp[MIN(i, room - i)]) / (double)room;
    stockham_transform(line->roots, room, taps, line->filter);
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

static void convolve(const struct line *line, double complex *from, double complex *to)
{
    for (size_t i = 0; i < line->room; i++)
        from[i] = i < line->length ? from[i] * line->chirp[i] : 0;
    stockham_transform(line->roots, line->room, from, to);
    for (size_t i = 0; i < line->room; i++)
        from[i] = conj(to[i] * line->filter[i]);
    stockham_transform(line->roots, line->room, from, to);
    for (size_t i = 0; i < line->length; i++)
        to[i] = conj(to[i]) * line->chirp[i];
}

void line_transform(const struct line *line, double complex *from, double complex *to)
{
    if (line->chirp)
        convolve(line, from, to);
    else
        stockham_transform(line->roots, line->length, from, to);
}
