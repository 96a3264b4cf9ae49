/* Constructors for the formats of texels. Valid as C and as C++. */
#ifndef __CHANNEL_DESCRIPTOR_H__
#define __CHANNEL_DESCRIPTOR_H__

#include "texture_types.h"

#include <heddle/texels.h>

static __inline__ struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                                     enum cudaChannelFormatKind kind)
{
    struct cudaChannelFormatDesc format = {x, y, z, w, kind};
    return format;
}

#ifdef __cplusplus
extern "C++" {

template <class T> inline cudaChannelFormatDesc cudaCreateChannelDesc()
{
    const int bits = __heddle_channels<T>::bits, count = __heddle_channels<T>::count;
    return cudaCreateChannelDesc(bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0,
                                 (cudaChannelFormatKind)__heddle_channels<T>::kind);
}

#define __HEDDLE_HALVES(suffix, y, z)                                          \
    inline cudaChannelFormatDesc cudaCreateChannelDescHalf##suffix()           \
    {                                                                          \
        return cudaCreateChannelDesc(16, y, z, z, cudaChannelFormatKindFloat); \
    }
__HEDDLE_HALVES(, 0, 0)
__HEDDLE_HALVES(1, 0, 0)
__HEDDLE_HALVES(2, 16, 0)
__HEDDLE_HALVES(4, 16, 16)
}
#endif

#endif
