/* Four bytes to a pixel. */
#include "case.h"

static int width, height;
static unsigned char (*in)[4], (*out)[4];

static void reference(void)
{
#pragma omp parallel for
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            int i = y * width + x, dx = x - width / 2, dy = y - height / 2;
            int light = 256 - (dx * dx + dy * dy) / 8192;
            for (int channel = 0; channel < 3; channel++)
                out[i][channel] = in[i][channel] * (light < 32 ? 32 : light) / 256;
            out[i][3] = in[i][3];
        }
}

void vignette_case(Case *c)
{
    width = scaled_side(c, 2500, 2);
    height = scaled_side(c, 1500, 2);
    int *pixels = int_buffer(c, width * height);
    for (int i = 0; i < width * height; i++)
        pixels[i] = (int)random_bits(c);
    in = (unsigned char (*)[4])pixels;
    out = (unsigned char (*)[4])int_buffer(c, width * height);
    int_arg(c, width);
    int_arg(c, height);
    cover(c, (Dim){width * height, 1, 1}, (Dim){256, 1, 1});
    c->reference = reference;
}
