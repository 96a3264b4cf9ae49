/* Sampling a texture on the CPU, as NVIDIA's hardware does it: a position between two texels has 8 bits.
 *
 * This is one thread's code. Every branch is on the texture's traits or on a constant, so the threads of a
 * gang take it together, and most branches are gone once the launch's facts are known. So are the channels
 * that the kernel ignores. Memory is read in whole words, which is what a processor can gather. */
#include "common/texture.h"

#include <heddle/device/math_primitives.h>
#include <heddle/texels.h>
#include <stdbool.h>

#include "device/internal.h"

enum {
    WEIGHT_BITS = 8,
    WHOLE = 1 << WEIGHT_BITS,
    POSITION_BITS = WEIGHT_BITS + 1, /* of a texel; the last is for rounding */
    COORDINATE_BITS = 21,            /* that count in a normalised coordinate, unless the texture is huge */
};

union channel {
    unsigned bits;
    float real;
};

struct texel {
    union channel at[4];
};

/* One level of a texture. */
struct picture {
    const struct texture *texture;
    const unsigned *words;
    unsigned traits;
    int start, pitch, size[3];
};

struct place {
    int axes;
    float at[3];
    int slice;
};

/* The texels on either side of a position along one axis, and the weight of the second. */
struct neighbours {
    int index[2];
    bool outside[2];
    int weight;
};

HELPER int clamp(int x, int least, int greatest)
{
    return __builtin_elementwise_max(__builtin_elementwise_min(x, greatest), least);
}

HELPER float clamp_real(float x, float least, float greatest)
{
    x = x > least ? x : least;
    return x < greatest ? x : greatest;
}

HELPER int to_fixed_point(float x, int bits)
{
    return (int)__builtin_floorf(x * (float)(1 << bits));
}

HELPER struct picture open_picture(unsigned long long object)
{
    const struct texture *t = __heddle_open_texture(object);
    return (struct picture){
        t,        (const unsigned *)t->start,          __heddle_texture_traits(t->traits), 0,
        t->pitch, {t->size[0], t->size[1], t->size[2]}};
}

HELPER struct picture choose_level(struct picture p, int axes, int level)
{
    p.start = p.texture->level_starts[level];
    EACH(axis, 3)
    if (axis < axes)
        p.size[axis] = __builtin_elementwise_max(p.size[axis] >> level, 1);
    p.pitch = p.size[0];
    return p;
}

/* Texels */

HELPER float undo_gamma(float x)
{
    return x <= 0.04045F ? x / 12.92F : __heddle_exp2f(2.4F * __heddle_log2f((x + 0.055F) / 1.055F));
}

/* One step of Newton's method makes the product the rounded quotient. */
HELPER float fraction_of_range(int number, int greatest)
{
    float whole = (float)greatest, part = (float)__builtin_elementwise_max(number, -greatest);
    float estimate = part * (1 / whole);
    return __builtin_fmaf(__builtin_fmaf(-estimate, whole, part), 1 / whole, estimate);
}

/* Channels of 8 or 16 bits, which are packed into the first words. */
HELPER struct texel widen(unsigned traits, struct texel packed)
{
    int bits = traits & TEXTURE_8_BITS ? 8 : 16, mask = traits & TEXTURE_SIGNED ? -1 : (1 << bits) - 1;
    struct texel texel;
    EACH(i, 4)
    {
        unsigned word = i * bits < 32 ? packed.at[0].bits : packed.at[1].bits;
        texel.at[i].bits = (int)(word << (32 - bits - i * bits % 32)) >> (32 - bits) & mask;
    }
    if (traits & TEXTURE_FRACTIONS)
        EACH(i, 4)
    texel.at[i].real = fraction_of_range((int)texel.at[i].bits, (1 << (bits - (mask < 0))) - 1);
    else if (traits & TEXTURE_FLOATS) EACH(i, 4) texel.at[i].real =
        (float)__builtin_bit_cast(_Float16, (unsigned short)texel.at[i].bits);
    if (traits & TEXTURE_SRGB)
        EACH(i, 3)
    if (i == 0 || traits & TEXTURE_4_CHANNELS)
        texel.at[i].real = undo_gamma(texel.at[i].real);
    return texel;
}

HELPER struct texel read_texel(struct picture p, int index)
{
    int bits = p.traits & TEXTURE_8_BITS ? 3 : p.traits & TEXTURE_16_BITS ? 4 : 5; /* as a power of 2 */
    bits += p.traits & TEXTURE_4_CHANNELS ? 2 : p.traits & TEXTURE_2_CHANNELS ? 1 : 0;
    int first = index << clamp(bits - 5, 0, 2) >> clamp(5 - bits, 0, 2);
    struct texel texel = {{{p.words[first]}}};
    if (bits < 5)
        texel.at[0].bits = texel.at[0].bits >> ((unsigned)index << bits & 31) & ((1U << (1 << bits)) - 1);
    if (bits > 5)
        texel.at[1].bits = p.words[first + 1];
    if (bits > 6) {
        texel.at[2].bits = p.words[first + 2];
        texel.at[3].bits = p.words[first + 3];
    }
    return p.traits & (TEXTURE_8_BITS | TEXTURE_16_BITS) ? widen(p.traits, texel) : texel;
}

/* Bit n of `corner` chooses a side along axis n. */
HELPER struct texel read_corner(struct picture p, const struct neighbours *near, int corner)
{
    int index = 0;
    bool outside = false;
    EACH(i, 3)
    {
        int axis = 2 - i, side = corner >> axis & 1;
        index = index * (axis == 0 ? p.pitch : p.size[axis]) + near[axis].index[side];
        outside |= near[axis].outside[side];
    }
    struct texel texel = read_texel(p, p.start + index);
    EACH(i, 4)
    {
        unsigned border = p.texture->border[i];
        texel.at[i].bits = outside ? border : texel.at[i].bits;
    }
    return texel;
}

/* Addresses */

/* In fixed point, and within one period if the texture repeats. */
HELPER int find_position(struct picture p, int axis, float x)
{
    int size = p.size[axis], period = p.traits & TEXTURE_MIRRORS << axis ? 2 : 1;
    bool repeats = p.traits & (TEXTURE_WRAPS | TEXTURE_MIRRORS) << axis;
    if (repeats)
        x -= (float)period * __builtin_truncf(x * (period == 2 ? 0.5F : 1));
    x = x == x ? x : 0;
    if (!(p.traits & TEXTURE_NORMALISED))
        return to_fixed_point(clamp_real(x, -1, (float)(size + 1)), POSITION_BITS);
    int bits = COORDINATE_BITS + (size > 1 << 13) + (size > 1 << 16), spare = bits - POSITION_BITS;
    int fixed = to_fixed_point(clamp_real(x, -2, 2), bits);
    if (repeats)
        fixed &= (period << bits) - 1;
    return (fixed >> spare) * size + ((fixed & ((1 << spare) - 1)) * size >> spare);
}

HELPER struct neighbours locate_along(struct picture p, int axis, float x, bool filters)
{
    int size = p.size[axis], position = find_position(p, axis, x),
        rounded = ((position + 1) >> 1) - WHOLE / 2;
    int first = filters ? rounded >> WEIGHT_BITS : position >> POSITION_BITS;
    bool wraps = p.traits & TEXTURE_WRAPS << axis, mirrors = p.traits & TEXTURE_MIRRORS << axis;
    struct neighbours pair = {.weight = rounded & (WHOLE - 1)};
    EACH(side, 2)
    {
        int index = first + side;
        if (wraps)
            index = index < 0 ? index + size : index >= size ? index - size : index;
        else if (mirrors)
            index = index >= size ? 2 * size - 1 - index : index;
        pair.index[side] = clamp(index, 0, size - 1);
        pair.outside[side] = p.traits & TEXTURE_HAS_BORDER << axis && pair.index[side] != index;
    }
    return pair;
}

HELPER void locate(struct neighbours *near, struct picture p, struct place place, bool filters)
{
    EACH(axis, 3)
    near[axis] = axis < place.axes ? locate_along(p, axis, place.at[axis], filters)
                                   : (struct neighbours){.index = {axis == 2 ? place.slice : 0}};
}

/* A direction, as seen from the face of a cube that it meets: across, down and outwards. */
struct facing {
    bool is_y, is_z, is_negative;
};

HELPER struct facing face_of(const float *v)
{
    float x = __builtin_fabsf(v[0]), y = __builtin_fabsf(v[1]), z = __builtin_fabsf(v[2]);
    bool is_z = z >= x && z >= y, is_y = !is_z && y >= x;
    return (struct facing){is_y, is_z, (is_z ? v[2] : is_y ? v[1] : v[0]) < 0};
}

HELPER void turn_to_face(float *to, const float *v, struct facing face)
{
    float sign = face.is_negative ? -1 : 1;
    to[0] = face.is_z ? sign * v[0] : face.is_y ? v[0] : -sign * v[2];
    to[1] = face.is_y ? sign * v[2] : -v[1];
    to[2] = sign * (face.is_z ? v[2] : face.is_y ? v[1] : v[0]);
}

HELPER struct place find_place(struct picture *p, int shape, const float *at, int layer)
{
    unsigned layers = shape & __heddle_cubemap ? p->size[2] / CUBE_FACES : p->size[2];
    int slice = shape & __heddle_layered ? (int)__builtin_elementwise_min((unsigned)layer, layers - 1) : 0;
    if (shape == __heddle_1DLayered)
        p->traits &= ~(TEXTURE_HAS_BORDER << 1);
    if (!(shape & __heddle_cubemap))
        return (struct place){shape & __heddle_axes, {at[0], at[1], at[2]}, slice};
    struct facing face = face_of(at);
    float v[3];
    turn_to_face(v, at, face);
    p->traits |= TEXTURE_NORMALISED;
    return (struct place){2,
                          {v[0] / v[2] * 0.5F + 0.5F, v[1] / v[2] * 0.5F + 0.5F},
                          slice * CUBE_FACES + face.is_z * 4 + face.is_y * 2 + face.is_negative};
}

/* Filters */

HELPER void add_weighted(struct texel *sum, struct texel texel, int weight)
{
#pragma clang fp contract(fast)
    EACH(i, 4)
    sum->at[i].real += (weight ? texel.at[i].real : 0) * ((float)weight / WHOLE);
}

HELPER int share_of(int weight, int part)
{
    return (weight * part + WHOLE / 2) >> WEIGHT_BITS;
}

/* The weight is divided along z, then x, then y, in 8 bits each time. A row is a plane seen along its edge.
 */
HELPER void add_filtered(struct texel *sum, struct picture p, struct place place, int weight)
{
    struct neighbours near[3];
    locate(near, p, place, true);
    if (place.axes == 1 && p.traits & TEXTURE_HAS_BORDER << 1)
        near[1] = (struct neighbours){.outside = {true}, .weight = WHOLE / 2};
    int far = share_of(weight, near[2].weight);
    EACH(corner, 8)
    if (corner < 1 << place.axes || (corner < 4 && p.traits & TEXTURE_HAS_BORDER << 1)) {
        int slice = corner & 4 ? far : weight - far;
        int right = share_of(slice, near[0].weight), column = corner & 1 ? right : slice - right;
        int lower =
            corner & 1 ? share_of(right, near[1].weight) : column - share_of(column, WHOLE - near[1].weight);
        add_weighted(sum, read_corner(p, near, corner), corner & 2 ? lower : column - lower);
    }
}

/* A blend of small channels has 16 bits. */
HELPER struct texel round_blend(unsigned traits, struct texel sum)
{
    int greatest = traits & TEXTURE_SIGNED ? 0x7fff : 0xffff;
    if ((traits & (TEXTURE_FRACTIONS | TEXTURE_SRGB)) == TEXTURE_FRACTIONS)
        EACH(i, 4)
    sum.at[i].real = fraction_of_range(to_fixed_point(sum.at[i].real * (float)greatest + 0.5F, 0), greatest);
    else if (traits & TEXTURE_16_BITS) EACH(i, 4) sum.at[i].real = (float)(_Float16)sum.at[i].real;
    return sum;
}

HELPER struct texel read_nearest(struct picture p, struct place place)
{
    struct neighbours near[3];
    locate(near, p, place, false);
    return read_corner(p, near, 0);
}

/* `level` is in fixed point. */
HELPER struct texel sample(struct picture p, struct place place, int level)
{
    bool blends = p.traits & TEXTURE_BLENDS_LEVELS;
    int upper = blends ? level & (WHOLE - 1) : 0, first = (blends ? level : level + WHOLE / 2) >> WEIGHT_BITS;
    struct texel sum = {0};
    int next = 0;
#pragma nounroll
    do {
        struct picture chosen =
            p.traits & TEXTURE_HAS_LEVELS ? choose_level(p, place.axes, first + (next && upper)) : p;
        int weight = next ? upper : WHOLE - upper;
        if (p.traits & TEXTURE_FILTERS) {
            add_filtered(&sum, chosen, place, weight);
            continue;
        }
        struct texel nearest = read_nearest(chosen, place);
        if (!blends)
            return nearest;
        add_weighted(&sum, nearest, weight);
    } while (blends && ++next < 2);
    return round_blend(p.traits, sum);
}

/* Levels */

HELPER float estimate_length(float x, float y, float z)
{
    x = __builtin_fabsf(x), y = __builtin_fabsf(y), z = __builtin_fabsf(z);
    float most = __builtin_fmaxf(x, __builtin_fmaxf(y, z)), least = __builtin_fminf(x, __builtin_fminf(y, z));
    return most + (x + y + z - most - least) * (11.0F / 32) + least / 4;
}

/* Turns a slope into the texels that a step of one pixel covers. */
HELPER void measure_step(float *slope, struct picture p, int shape, const float *at)
{
    if (shape & __heddle_cubemap) {
        float v[3], dv[3];
        turn_to_face(v, at, face_of(at));
        turn_to_face(dv, slope, face_of(at));
        EACH(axis, 3)
        slope[axis] = (dv[axis] - v[axis] / v[2] * dv[2]) / (2 * v[2]);
    }
    EACH(axis, 3)
    slope[axis] *= (float)p.size[axis];
}

/* The longest of a pixel's sides and diagonals, in texels, and how much of each side it is made of. */
struct footprint {
    float length, across, down;
};

HELPER struct footprint measure_line(const float *a, const float *b, float across, float down, float scale)
{
    float length = estimate_length(across * a[0] + down * b[0], across * a[1] + down * b[1],
                                   across * a[2] + down * b[2]);
    return (struct footprint){scale * length, scale * across, scale * down};
}

HELPER struct footprint longer(struct footprint a, struct footprint b)
{
    return __builtin_fmaxf(a.length, b.length) == a.length ? a : b;
}

HELPER struct footprint measure_footprint(const float *a, const float *b)
{
    struct footprint across = {estimate_length(a[0], a[1], a[2]), 1, 0};
    struct footprint down = {estimate_length(b[0], b[1], b[2]), 0, 1};
    return longer(longer(across, down),
                  longer(measure_line(a, b, 1, 1, 11.0F / 16), measure_line(a, b, 1, -1, 11.0F / 16)));
}

HELPER float level_for(float texels)
{
    return __heddle_log2f(texels) + 0.5F / WHOLE;
}

/* How many times as long as it is wide the footprint counts. It is at least a texel wide. */
HELPER float find_ratio(const float *a, const float *b, float length, float most)
{
    float area = __builtin_fabsf(a[0] * b[1] - a[1] * b[0]);
    return clamp_real(length / __builtin_fmaxf(area / length, 1), 1, most);
}

/* The primitives */

HELPER __heddle_four_words words_of(struct texel t)
{
    return (__heddle_four_words){t.at[0].bits, t.at[1].bits, t.at[2].bits, t.at[3].bits};
}

__heddle_four_words __heddle_fetch_texel(unsigned long long object, int x)
{
    struct picture p = open_picture(object);
    bool inside = (unsigned)x < p.texture->fetchable;
    struct texel texel = read_texel(p, inside ? x : 0);
    EACH(i, 4)
    texel.at[i].bits = inside ? texel.at[i].bits : 0;
    return words_of(texel);
}

__heddle_four_words __heddle_sample_level(unsigned long long object, int shape, float x, float y, float z,
                                          int layer, float level)
{
    struct picture p = open_picture(object);
    struct place place = find_place(&p, shape, (float[]){x, y, z}, layer);
    const struct texture *t = p.texture;
    level = clamp_real(level + t->level_bias, t->least_level, t->greatest_level);
    return words_of(sample(p, place, (int)(level * WHOLE)));
}

__heddle_four_words __heddle_sample(unsigned long long object, int shape, float x, float y, float z,
                                    int layer)
{
    return __heddle_sample_level(object, shape, x, y, z, layer, -TEXTURE_MAX_LEVELS);
}

/* An even number of samples, spread along `line`, from the level that suits the footprint's width. */
HELPER __heddle_four_words sample_along(unsigned long long object, int shape, const float *at, int layer,
                                        const float *line, float ratio, float level)
{
    int count = 2 * (int)__builtin_ceilf(ratio / 2);
    struct texel sum = {0};
#pragma nounroll
    for (int n = 0; n < count; n++) {
        float t = ((float)n + 0.5F) / (float)count - 0.5F;
        __heddle_four_words one = __heddle_sample_level(
            object, shape, at[0] + t * line[0], at[1] + t * line[1], at[2] + t * line[2], layer, level);
        EACH(i, 4)
        sum.at[i].real += (union channel){one[i]}.real / (float)count;
    }
    return words_of(sum);
}

__heddle_four_words __heddle_sample_slopes(unsigned long long object, int shape, float x, float y, float z,
                                           int layer, float xx, float xy, float xz, float yx, float yy,
                                           float yz)
{
    struct picture p = open_picture(object);
    float at[] = {x, y, z}, across[] = {xx, xy, xz}, down[] = {yx, yy, yz};
    measure_step(across, p, shape, at);
    measure_step(down, p, shape, at);
    struct footprint f = measure_footprint(across, down);
    if (!(p.traits & TEXTURE_ANISOTROPIC) || shape == __heddle_3D) /* as on a card */
        return __heddle_sample_level(object, shape, x, y, z, layer, level_for(f.length));
    float ratio = find_ratio(across, down, f.length, p.texture->most_samples), width = f.length / ratio;
    /* The samples close up as the footprint gets square, and are never further apart than the last level's
     * texels. */
    float reach = (ratio < 2 ? 2 - 2 / ratio : 1) *
                  __builtin_fminf(__heddle_exp2f(p.texture->greatest_level) / width, 1);
    float line[] = {reach * (f.across * xx + f.down * yx), reach * (f.across * xy + f.down * yy),
                    reach * (f.across * xz + f.down * yz)};
    return sample_along(object, shape, at, layer, line, ratio, level_for(width));
}

/* The corners come anticlockwise from the lower left. */
__heddle_four_words __heddle_gather_texels(unsigned long long object, float x, float y, int channel)
{
    struct picture p = open_picture(object);
    struct neighbours near[3];
    locate(near, p, (struct place){2, {x, y}, 0}, true);
    struct texel four;
    EACH(i, 4)
    {
        struct texel t = read_corner(p, near, i < 2 ? i + 2 : 3 - i);
        four.at[i] = channel == 1 ? t.at[1] : channel == 2 ? t.at[2] : channel == 3 ? t.at[3] : t.at[0];
    }
    return words_of(four);
}
