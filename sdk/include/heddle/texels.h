/* What the headers and the targets agree on about textures and surfaces. Valid as C and as C++. */
#ifndef HEDDLE_TEXELS_H
#define HEDDLE_TEXELS_H

#include <heddle/vector_types.h>

/* A shape is a number of coordinates, and flags. Stored programs pass these numbers. */
enum {
    __heddle_axes = 3,
    __heddle_layered = 4,
    __heddle_cubemap = 8,
    __heddle_1D = 1,
    __heddle_2D = 2,
    __heddle_3D = 3,
    __heddle_1DLayered = __heddle_1D | __heddle_layered,
    __heddle_2DLayered = __heddle_2D | __heddle_layered,
    __heddle_Cubemap = __heddle_3D | __heddle_cubemap,
    __heddle_CubemapLayered = __heddle_Cubemap | __heddle_layered
};

#ifdef __cplusplus
extern "C++" {

/* The channels of each type that a texel may have. The kinds are numbered as the vendors' are. */
template <class T> struct __heddle_channels {
    enum { count = 0, bits = 0, kind = 3 };
};

#define __HEDDLE_CHANNELS(type, of, how_many, which)                    \
    template <> struct __heddle_channels<type> {                        \
        typedef of channel;                                             \
        enum { count = how_many, bits = 8 * sizeof(of), kind = which }; \
    };
#define __HEDDLE_TEXELS(name, of, kind)     \
    __HEDDLE_CHANNELS(of, of, 1, kind)      \
    __HEDDLE_CHANNELS(name##1, of, 1, kind) \
    __HEDDLE_CHANNELS(name##2, of, 2, kind) __HEDDLE_CHANNELS(name##4, of, 4, kind)

__HEDDLE_CHANNELS(char, char, 1, (char)-1 > 0)
__HEDDLE_TEXELS(char, signed char, 0)
__HEDDLE_TEXELS(short, short, 0)
__HEDDLE_TEXELS(int, int, 0)
__HEDDLE_TEXELS(uchar, unsigned char, 1)
__HEDDLE_TEXELS(ushort, unsigned short, 1)
__HEDDLE_TEXELS(uint, unsigned, 1)
__HEDDLE_TEXELS(float, float, 2)
}
#endif

#endif
