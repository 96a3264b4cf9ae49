/* A 5 by 5 filter. */
#include "case.h"

enum { RADIUS = 2, SIDE = 2 * RADIUS + 1 };
static int width, height;
static float *image, *weights, *out;

static int clamp(int index, int count)
{
    return index < 0 ? 0 : index < count ? index : count - 1;
}

static void reference(void)
{
#pragma omp parallel for
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            float sum = 0;
            for (int i = 0; i < SIDE; i++)
                for (int j = 0; j < SIDE; j++)
                    sum += image[clamp(y + i - RADIUS, height) * width + clamp(x + j - RADIUS, width)] *
                           weights[i * SIDE + j];
            out[y * width + x] = sum;
        }
}

void convolve_case(Case *c)
{
    width = scaled_side(c, 1600, 2);
    height = scaled_side(c, 900, 2);
    image = random_floats(c, width * height, 0, 1);
    weights = random_floats(c, SIDE * SIDE, -1, 1);
    out = float_buffer(c, width * height);
    int_arg(c, width);
    int_arg(c, height);
    int_arg(c, RADIUS);
    cover(c, (Dim){width, height, 1}, (Dim){32, 8, 1});
    c->reference = reference;
    c->abs_tol = 1e-5;
}
