/* On the CPU, a texture object or a surface object is the address of one of these. The runtime fills it in,
 * and the device library reads it. Texels lie row by row, then slice by slice, then level by level. */
#ifndef HEDDLE_TEXTURE_H
#define HEDDLE_TEXTURE_H

enum { TEXTURE_MAX_LEVELS = 18, CUBE_FACES = 6 };

/* Whatever the code for sampling branches on. A launch's facts say which of these all textures agree in. */
enum texture_trait {
    TEXTURE_8_BITS = 1 << 0, /* in a channel; with neither of these, 32 */
    TEXTURE_16_BITS = 1 << 1,
    TEXTURE_2_CHANNELS = 1 << 2, /* with neither of these, 1 */
    TEXTURE_4_CHANNELS = 1 << 3,
    TEXTURE_SIGNED = 1 << 4,
    TEXTURE_FLOATS = 1 << 5,
    TEXTURE_FRACTIONS = 1 << 6, /* integers read as fractions of their range */
    TEXTURE_SRGB = 1 << 7,
    TEXTURE_NORMALISED = 1 << 8, /* coordinates run from 0 to 1 */
    TEXTURE_FILTERS = 1 << 9,
    TEXTURE_HAS_LEVELS = 1 << 10,
    TEXTURE_BLENDS_LEVELS = 1 << 11,
    TEXTURE_WRAPS = 1 << 12, /* these three are for x, and are shifted by the axis; with none, it clamps */
    TEXTURE_MIRRORS = 1 << 15,
    TEXTURE_HAS_BORDER = 1 << 18,
    TEXTURE_ANISOTROPIC = 1 << 21,
};

struct texture {
    char *start;
    unsigned traits;
    int size[3]; /* a layer or a face counts as a slice */
    int pitch;   /* in texels */
    int row_bytes;
    unsigned fetchable; /* texels, by their number; only linear memory has any */
    unsigned border[4];
    float level_bias, least_level, greatest_level;
    float most_samples;                   /* along a footprint that is longer than it is wide */
    int level_starts[TEXTURE_MAX_LEVELS]; /* in texels */
};

#endif
