/* The conversions have no branches, so that their loops vectorise on any processor. */
#include "libraries/blas/types.h"

#include <heddle/bfloat16.h>
#include <math.h>

size_t type_bytes(cudaDataType type)
{
    switch (type) {
    case CUDA_R_8I: return 1;
    case CUDA_R_16F:
    case CUDA_R_16BF: return 2;
    case CUDA_R_32F:
    case CUDA_R_32I: return 4;
    case CUDA_R_64F:
    case CUDA_C_32F: return 8;
    case CUDA_C_64F: return 16;
    default: return 0;
    }
}

cudaDataType type_real(cudaDataType type)
{
    return type == CUDA_C_32F ? CUDA_R_32F : type == CUDA_C_64F ? CUDA_R_64F : type;
}

int type_letter(cudaDataType type)
{
    switch (type) {
    case CUDA_R_32F: return 0;
    case CUDA_R_64F: return 1;
    case CUDA_C_32F: return 2;
    case CUDA_C_64F: return 3;
    default: return -1;
    }
}

bool type_computes_as(cudaDataType type, cudaDataType arithmetic)
{
    return type == arithmetic ||
           (arithmetic == CUDA_R_32F && type_bytes(type) > 0 && type_bytes(type) < sizeof(float));
}

union word {
    float value;
    uint32_t bits;
};

#define AS_FLOAT(word_bits) ((union word){.bits = (word_bits)}.value)
#define AS_BITS(word_value) ((union word){.value = (word_value)}.bits)

enum {
    INFINITE = 0x7f800000,
    SMALLEST_NORMAL_HALF = 0x38800000,
    REBIAS = (127 - 15) << 23,
    NARROW_NAN = 0x7fff
};

static inline float from_half(uint32_t half)
{
    int32_t size = half & 0x7fff;
    uint32_t normal = (size << 13) + (size >= 0x7c00 ? 2 * REBIAS : REBIAS);
    return AS_FLOAT((size < 0x400 ? AS_BITS((float)size * 0x1p-24f) : normal) | (half & 0x8000) << 16);
}

/* Adding a half leaves a subnormal result in the low bits, rounded by the processor. */
static inline uint16_t to_half(float value)
{
    int32_t size = AS_BITS(value) & INT32_MAX;
    int32_t normal = MIN((size - REBIAS + 0xfff + (size >> 13 & 1)) >> 13, 0x7c00);
    int32_t subnormal = AS_BITS(AS_FLOAT(size) + 0.5f) - AS_BITS(0.5f);
    uint32_t half = (size < SMALLEST_NORMAL_HALF ? subnormal : normal) | (AS_BITS(value) >> 16 & 0x8000);
    return size > INFINITE ? NARROW_NAN : half;
}

static inline uint16_t to_bfloat(float value)
{
    uint32_t bits = AS_BITS(value);
    return (bits & INT32_MAX) > INFINITE ? NARROW_NAN : __HEDDLE_NEAREST_BFLOAT16(bits);
}

#define CONVERT(To, From, expression)         \
    for (size_t i = 0; i < count; i++) {      \
        From value = ((const From *)from)[i]; \
        ((To *)to)[i] = (To)(expression);     \
    }

void type_widen(void *to, cudaDataType wide, const void *from, cudaDataType narrow, size_t count)
{
    if (narrow == CUDA_R_16F)
        CONVERT(float, uint16_t, from_half(value))
    else if (narrow == CUDA_R_16BF)
        CONVERT(float, uint16_t, AS_FLOAT((uint32_t)value << 16))
    else if (narrow == CUDA_R_32I)
        CONVERT(double, int32_t, value)
    else if (wide == CUDA_R_64F)
        CONVERT(double, int8_t, value)
    else
        CONVERT(float, int8_t, value)
}

void type_narrow(void *to, cudaDataType narrow, const void *from, cudaDataType wide, size_t count)
{
    if (narrow == CUDA_R_16F)
        CONVERT(uint16_t, float, to_half(value))
    else if (narrow == CUDA_R_16BF)
        CONVERT(uint16_t, float, to_bfloat(value))
    else if (wide == CUDA_R_64F)
        CONVERT(uint32_t, double, llrint(value))
    else
        CONVERT(int8_t, float, fminf(fmaxf(rintf(value), INT8_MIN), INT8_MAX))
}
