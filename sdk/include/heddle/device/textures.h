/* Reading textures. Each function either returns a texel or stores it through a first argument. */
#ifndef HEDDLE_DEVICE_TEXTURES_H
#define HEDDLE_DEVICE_TEXTURES_H

#include <heddle/device/primitives.h>
#include <heddle/texels.h>

template <class T> __HEDDLE_DEVICE T __heddle_texel_as(__heddle_four_words words)
{
    typedef __heddle_channels<T> channels;
    static_assert(channels::count > 0, "a texel is 1, 2 or 4 floats, or integers of up to 32 bits");
    typename channels::channel each[channels::count];
#pragma unroll
    for (int i = 0; i < channels::count; i++) {
        unsigned word = words[i];
        __builtin_memcpy(&each[i], &word, sizeof each[i]);
    }
    return __builtin_bit_cast(T, each);
}

#define __HEDDLE_LIST(...) __VA_ARGS__

#define __HEDDLE_READER(name, parameters, words)                                                     \
    template <class T> __HEDDLE_DEVICE T name(unsigned long long __object, __HEDDLE_LIST parameters) \
    {                                                                                                \
        return __heddle_texel_as<T>(words);                                                          \
    }                                                                                                \
    template <class T>                                                                               \
    __HEDDLE_DEVICE void name(T *__texel, unsigned long long __object, __HEDDLE_LIST parameters)     \
    {                                                                                                \
        *__texel = __heddle_texel_as<T>(words);                                                      \
    }

/* `place` is x, y, z and the layer, and `slopes` is three numbers for each of dx and dy. */
#define __HEDDLE_SHAPE(ROW, shape, parameters, place, slope, slopes)                              \
    ROW(tex##shape, parameters, __heddle_sample(__object, __heddle_##shape, __HEDDLE_LIST place)) \
    ROW(tex##shape##Lod, (__HEDDLE_LIST parameters, float level),                                 \
        __heddle_sample_level(__object, __heddle_##shape, __HEDDLE_LIST place, level))            \
    ROW(tex##shape##Grad, (__HEDDLE_LIST parameters, slope dx, slope dy),                         \
        __heddle_sample_slopes(__object, __heddle_##shape, __HEDDLE_LIST place, __HEDDLE_LIST slopes))

// clang-format off
#define __HEDDLE_TEXTURE_FUNCTIONS(ROW)                                                                                             \
    ROW(tex1Dfetch, (int x), __heddle_fetch_texel(__object, x))                                                                     \
    __HEDDLE_SHAPE(ROW, 1D, (float x), (x, 0, 0, 0), float, (dx, 0, 0, dy, 0, 0))                                                   \
    __HEDDLE_SHAPE(ROW, 1DLayered, (float x, int layer), (x, 0, 0, layer), float, (dx, 0, 0, dy, 0, 0))                             \
    __HEDDLE_SHAPE(ROW, 2D, (float x, float y), (x, y, 0, 0), float2, (dx.x, dx.y, 0, dy.x, dy.y, 0))                               \
    __HEDDLE_SHAPE(ROW, 2DLayered, (float x, float y, int layer), (x, y, 0, layer), float2, (dx.x, dx.y, 0, dy.x, dy.y, 0))         \
    __HEDDLE_SHAPE(ROW, 3D, (float x, float y, float z), (x, y, z, 0), float4, (dx.x, dx.y, dx.z, dy.x, dy.y, dy.z))                \
    __HEDDLE_SHAPE(ROW, Cubemap, (float x, float y, float z), (x, y, z, 0), float4, (dx.x, dx.y, dx.z, dy.x, dy.y, dy.z))           \
    __HEDDLE_SHAPE(ROW, CubemapLayered, (float x, float y, float z, int layer), (x, y, z, layer), float4, (dx.x, dx.y, dx.z, dy.x, dy.y, dy.z))
// clang-format on

__HEDDLE_TEXTURE_FUNCTIONS(__HEDDLE_READER)
__HEDDLE_READER(tex2Dgather, (float x, float y, int channel = 0),
                __heddle_gather_texels(__object, x, y, channel))

#endif
