/* The short vectors (char1 to double4), their make_ functions, and dim3. For C and C++, host and device. */
#ifndef HEDDLE_VECTOR_TYPES_H
#define HEDDLE_VECTOR_TYPES_H

#include <heddle/qualifiers.h>

#define __HEDDLE_VECTOR(name, alignment, members, parameters, ...) \
    typedef struct __align__(alignment) name {                     \
        members;                                                   \
    } name;                                                        \
    static __HEDDLE_ANYWHERE name make_##name parameters           \
    {                                                              \
        name made = {__VA_ARGS__};                                 \
        return made;                                               \
    }

#define __HEDDLE_VECTOR_4(name, type, alignment)             \
    __HEDDLE_VECTOR(name, alignment, type x; type y; type z; \
                    type w, (type x, type y, type z, type w), x, y, z, w)

/* Vectors of two and four are aligned to their size, up to 16 bytes. */
#define __HEDDLE_VECTORS(name, type)                                                                  \
    __HEDDLE_VECTOR(name##1, sizeof(type), type x, (type x), x)                                       \
    __HEDDLE_VECTOR(name##2, 2 * sizeof(type), type x; type y, (type x, type y), x, y)                \
    __HEDDLE_VECTOR(name##3, sizeof(type), type x; type y; type z, (type x, type y, type z), x, y, z) \
    __HEDDLE_VECTOR_4(name##4, type, sizeof(type) < 4 ? 4 * sizeof(type) : 16)

#define __HEDDLE_WIDE_VECTORS(name, type)    \
    __HEDDLE_VECTORS(name, type)             \
    __HEDDLE_VECTOR_4(name##4_16a, type, 16) \
    __HEDDLE_VECTOR_4(name##4_32a, type, 32)

__HEDDLE_VECTORS(char, signed char)
__HEDDLE_VECTORS(uchar, unsigned char)
__HEDDLE_VECTORS(short, short)
__HEDDLE_VECTORS(ushort, unsigned short)
__HEDDLE_VECTORS(int, int)
__HEDDLE_VECTORS(uint, unsigned)
__HEDDLE_VECTORS(float, float)
__HEDDLE_WIDE_VECTORS(long, long)
__HEDDLE_WIDE_VECTORS(ulong, unsigned long)
__HEDDLE_WIDE_VECTORS(longlong, long long)
__HEDDLE_WIDE_VECTORS(ulonglong, unsigned long long)
__HEDDLE_WIDE_VECTORS(double, double)

#if defined(__cplusplus) && __cplusplus >= 201103L
#define __HEDDLE_CONSTEXPR constexpr
#else
#define __HEDDLE_CONSTEXPR
#endif

typedef struct dim3 {
    unsigned x, y, z;
#ifdef __cplusplus
    __HEDDLE_ANYWHERE __HEDDLE_CONSTEXPR dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
        : x(width), y(height), z(depth)
    {
    }
    __HEDDLE_ANYWHERE __HEDDLE_CONSTEXPR dim3(uint3 size) : x(size.x), y(size.y), z(size.z)
    {
    }
    __HEDDLE_ANYWHERE operator uint3() const
    {
        return make_uint3(x, y, z);
    }
#endif
} dim3;

#endif
