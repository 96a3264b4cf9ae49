/* Reading and writing surfaces. A surface holds bits, so any type of the right size will do; x counts bytes.
 */
#ifndef __SURFACE_INDIRECT_FUNCTIONS_H__
#define __SURFACE_INDIRECT_FUNCTIONS_H__

#include "texture_types.h"

#ifdef __HEDDLE__
#pragma clang system_header

#include <heddle/device/textures.h>

template <class T> __HEDDLE_DEVICE unsigned __heddle_surface_bytes()
{
    static_assert(sizeof(T) <= 16 && 16 % sizeof(T) == 0,
                  "an element of a surface has 1, 2, 4, 8 or 16 bytes");
    return sizeof(T);
}

/* `place` is x, y, and z or the layer. */
#define __HEDDLE_SURFACE(name, shape, parameters, arguments, place)                                       \
    template <class T>                                                                                    \
    __HEDDLE_DEVICE void surf##name##read(T *value, cudaSurfaceObject_t object, __HEDDLE_LIST parameters, \
                                          cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap)            \
    {                                                                                                     \
        __heddle_four_words words = __heddle_read_surface(                                                \
            object, __heddle_##shape, __heddle_surface_bytes<T>(), mode, __HEDDLE_LIST place);            \
        __builtin_memcpy((void *)value, &words, sizeof(T));                                               \
    }                                                                                                     \
    template <class T>                                                                                    \
    __HEDDLE_DEVICE T surf##name##read(cudaSurfaceObject_t object, __HEDDLE_LIST parameters,              \
                                       cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap)               \
    {                                                                                                     \
        T value;                                                                                          \
        surf##name##read(&value, object, __HEDDLE_LIST arguments, mode);                                  \
        return value;                                                                                     \
    }                                                                                                     \
    template <class T>                                                                                    \
    __HEDDLE_DEVICE void surf##name##write(T value, cudaSurfaceObject_t object, __HEDDLE_LIST parameters, \
                                           cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap)           \
    {                                                                                                     \
        __heddle_four_words words = {0};                                                                  \
        __builtin_memcpy(&words, (const void *)&value, sizeof(T));                                        \
        __heddle_write_surface(object, __heddle_##shape, __heddle_surface_bytes<T>(), mode,               \
                               __HEDDLE_LIST place, words);                                               \
    }

__HEDDLE_SURFACE(1D, 1D, (int x), (x), (x, 0, 0))
__HEDDLE_SURFACE(2D, 2D, (int x, int y), (x, y), (x, y, 0))
__HEDDLE_SURFACE(3D, 3D, (int x, int y, int z), (x, y, z), (x, y, z))
__HEDDLE_SURFACE(1DLayered, 1DLayered, (int x, int layer), (x, layer), (x, 0, layer))
__HEDDLE_SURFACE(2DLayered, 2DLayered, (int x, int y, int layer), (x, y, layer), (x, y, layer))
__HEDDLE_SURFACE(Cubemap, 2DLayered, (int x, int y, int face), (x, y, face), (x, y, face))
__HEDDLE_SURFACE(CubemapLayered, 2DLayered, (int x, int y, int face), (x, y, face), (x, y, face))
#endif

#endif
