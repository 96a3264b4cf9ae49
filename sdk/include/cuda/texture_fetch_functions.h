/* The retired texture<> and surface<> variables. To the host such a variable is a struct textureReference,
 * and to a kernel it is the object that binding has made of that. Newer programs may use the two names for
 * themselves, so the driver puts these in only where a source lacks such a template. */
#ifndef __TEXTURE_FETCH_FUNCTIONS_H__
#define __TEXTURE_FETCH_FUNCTIONS_H__

#include "surface_indirect_functions.h"

#ifdef __HEDDLE__
#pragma clang system_header

#include "cuda_runtime_api.h"

template <class T, int shape = cudaTextureType1D, cudaTextureReadMode mode = cudaReadModeElementType>
struct __attribute__((__device_builtin_texture_type__)) __heddle_texture : textureReference {
    __heddle_texture(int normalised = 0, cudaTextureFilterMode filter = cudaFilterModePoint,
                     cudaTextureAddressMode address = cudaAddressModeClamp,
                     cudaChannelFormatDesc format = cudaCreateChannelDesc<T>())
        : textureReference{normalised, filter, {address, address, address}, format}
    {
        __readMode = mode;
    }
};

template <class T, int shape = cudaSurfaceType1D>
struct __attribute__((__device_builtin_surface_type__)) __heddle_surface : surfaceReference {
    __HEDDLE_DEVICE operator cudaSurfaceObject_t() const
    {
        return *(const cudaSurfaceObject_t *)this;
    }
};

/* What a texture of T reads as. */
template <class T, int mode, int count = __heddle_channels<T>::count> struct __heddle_read {
    typedef T type;
};
#define __HEDDLE_FRACTIONS(count, floats)                                            \
    template <class T> struct __heddle_read<T, cudaReadModeNormalizedFloat, count> { \
        typedef floats type;                                                         \
    };
__HEDDLE_FRACTIONS(1, float)
__HEDDLE_FRACTIONS(2, float2)
__HEDDLE_FRACTIONS(4, float4)

#define __HEDDLE_REFERENCE template <class T, int shape, cudaTextureReadMode mode>
#define __HEDDLE_READER_BY_REFERENCE(name, parameters, words)                        \
    __HEDDLE_REFERENCE __HEDDLE_DEVICE typename __heddle_read<T, mode>::type name(   \
        const __heddle_texture<T, shape, mode> &reference, __HEDDLE_LIST parameters) \
    {                                                                                \
        cudaTextureObject_t __object = *(const cudaTextureObject_t *)&reference;     \
        return __heddle_texel_as<typename __heddle_read<T, mode>::type>(words);      \
    }
__HEDDLE_TEXTURE_FUNCTIONS(__HEDDLE_READER_BY_REFERENCE)

__HEDDLE_REFERENCE
inline cudaError_t cudaBindTexture(size_t *offset, const __heddle_texture<T, shape, mode> &reference,
                                   const void *memory, const cudaChannelFormatDesc &format,
                                   size_t bytes = ~0u)
{
    return cudaBindTexture(offset, &reference, memory, &format, bytes);
}

__HEDDLE_REFERENCE
inline cudaError_t cudaBindTexture(size_t *offset, const __heddle_texture<T, shape, mode> &reference,
                                   const void *memory, size_t bytes = ~0u)
{
    return cudaBindTexture(offset, &reference, memory, &reference.channelDesc, bytes);
}

__HEDDLE_REFERENCE
inline cudaError_t cudaBindTexture2D(size_t *offset, const __heddle_texture<T, shape, mode> &reference,
                                     const void *memory, const cudaChannelFormatDesc &format, size_t width,
                                     size_t height, size_t pitch)
{
    return cudaBindTexture2D(offset, &reference, memory, &format, width, height, pitch);
}

__HEDDLE_REFERENCE
inline cudaError_t cudaBindTexture2D(size_t *offset, const __heddle_texture<T, shape, mode> &reference,
                                     const void *memory, size_t width, size_t height, size_t pitch)
{
    return cudaBindTexture2D(offset, &reference, memory, &reference.channelDesc, width, height, pitch);
}

/* An array knows its own format. */
__HEDDLE_REFERENCE
inline cudaError_t cudaBindTextureToArray(const __heddle_texture<T, shape, mode> &reference,
                                          cudaArray_const_t array,
                                          const cudaChannelFormatDesc &format = cudaChannelFormatDesc())
{
    return cudaBindTextureToArray(&reference, array, &format);
}

__HEDDLE_REFERENCE
inline cudaError_t
cudaBindTextureToMipmappedArray(const __heddle_texture<T, shape, mode> &reference,
                                cudaMipmappedArray_const_t mipmap,
                                const cudaChannelFormatDesc &format = cudaChannelFormatDesc())
{
    return cudaBindTextureToMipmappedArray(&reference, mipmap, &format);
}

template <class T, int shape>
inline cudaError_t cudaBindSurfaceToArray(const __heddle_surface<T, shape> &reference,
                                          cudaArray_const_t array,
                                          const cudaChannelFormatDesc &format = cudaChannelFormatDesc())
{
    return cudaBindSurfaceToArray(&reference, array, &format);
}

__HEDDLE_REFERENCE inline cudaError_t cudaUnbindTexture(const __heddle_texture<T, shape, mode> &reference)
{
    return cudaUnbindTexture(&reference);
}
#endif

#endif
