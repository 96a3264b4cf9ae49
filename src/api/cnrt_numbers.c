/* CNRT's conversions, which run on the host. Integers saturate. */
#include "api/cnrt.h"
#include "runtime/handles.h"

#include <math.h>
#include <neuware/bang/cores.h>

enum { SLOT_ALIGNMENT = 64 };

/* An integer q stands for (q - offset) * 2^position / scale. */
struct cnrtQuantizedParam {
    struct handle handle;
    double step, offset;
};

static struct handles quantisations = HANDLES_INITIALIZER;

#define EACH_INTEGER(DO)                          \
    DO(CNRT_INT8, int8_t, INT8_MIN, INT8_MAX)     \
    DO(CNRT_INT16, int16_t, INT16_MIN, INT16_MAX) \
    DO(CNRT_INT32, int32_t, INT32_MIN, INT32_MAX) \
    DO(CNRT_UINT8, uint8_t, 0, UINT8_MAX)         \
    DO(CNRT_UINT16, uint16_t, 0, UINT16_MAX)      \
    DO(CNRT_UINT32, uint32_t, 0, UINT32_MAX)

/* 0 for what is no type. */
static size_t size_of(cnrtDataType_t type)
{
    static const size_t sizes[] = {[CNRT_FLOAT16] = 2,
                                   [CNRT_FLOAT32] = 4,
                                   [CNRT_FLOAT64] = 8,
                                   [CNRT_BFLOAT16] = 2,
#define SIZE(name, type, least, greatest) [name] = sizeof(type),
                                   EACH_INTEGER(SIZE)};
    return (size_t)type < COUNT_OF(sizes) ? sizes[type] : 0;
}

union single {
    float real;
    uint32_t bits;
};

static double load(const void *from, size_t i, cnrtDataType_t type, const struct cnrtQuantizedParam *q)
{
    switch (type) {
    case CNRT_FLOAT16: return ((const _Float16 *)from)[i];
    case CNRT_FLOAT32: return ((const float *)from)[i];
    case CNRT_BFLOAT16: return (union single){.bits = (uint32_t)((const uint16_t *)from)[i] << 16}.real;
#define LOAD(name, type, least, greatest) \
    case name: return (((const type *)from)[i] - q->offset) * q->step;
        EACH_INTEGER(LOAD)
    default: return ((const double *)from)[i];
    }
}

/* Rounds a magnitude below 2^52 to a whole number. The runtime does without libm. */
static double whole(double size, bool is_negative, cnrtRoundingMode_t rounding)
{
    double nearest = size + 0x1p52 - 0x1p52, inner = nearest - (nearest > size),
           outer = inner + (inner < size);
    switch (rounding) {
    case cnrtRounding_rn: return nearest;
    case cnrtRounding_rz: return inner;
    case cnrtRounding_rd: return is_negative ? outer : inner;
    case cnrtRounding_ru: return is_negative ? inner : outer;
    case cnrtRounding_ro: return outer;
    default: return size - inner < 0.5 ? inner : outer;
    }
}

static double to_integer(double real, double least, double greatest, cnrtRoundingMode_t rounding)
{
    real = isnan(real) ? 0 : MIN(MAX(real, least), greatest);
    return copysign(whole(fabs(real), real < 0, rounding), real);
}

/* The value in a format with so many significant bits, whose numbers are below 2 to the power `top`. */
static float to_real(double real, int digits, int top, cnrtRoundingMode_t rounding)
{
    if (!isfinite(real))
        return (float)real;
    int exponent;
    frexp(real, &exponent);
    int last_place = MAX(exponent, 3 - top) - digits;
    double size = ldexp(whole(ldexp(fabs(real), -last_place), real < 0, rounding), last_place);
    if (size >= ldexp(1, top)) /* the modes that would round three quarters down stop short of infinity */
        size = whole(0.75, real < 0, rounding) > 0 ? INFINITY : ldexp(1 - ldexp(1, -digits), top);
    return (float)copysign(size, real);
}

static void store(void *to, size_t i, cnrtDataType_t type, const struct cnrtQuantizedParam *q, double real,
                  cnrtRoundingMode_t rounding)
{
    switch (type) {
    case CNRT_FLOAT16: ((_Float16 *)to)[i] = (_Float16)to_real(real, 11, 16, rounding); break;
    case CNRT_FLOAT32: ((float *)to)[i] = to_real(real, 24, 128, rounding); break;
    case CNRT_BFLOAT16:
        ((uint16_t *)to)[i] = (union single){to_real(real, 8, 128, rounding)}.bits >> 16;
        break;
#define STORE(name, type, least, greatest)                                                         \
    case name:                                                                                     \
        ((type *)to)[i] = (type)to_integer(real / q->step + q->offset, least, greatest, rounding); \
        break;
        EACH_INTEGER(STORE)
    default: ((double *)to)[i] = real;
    }
}

enum status mlu_cast(const void *from, cnrtDataType_t from_type, void *to, cnrtDataType_t to_type, int count,
                     cnrtQuantizedParam_t quantisation, cnrtRoundingMode_t rounding)
{
    static const struct cnrtQuantizedParam none = {.step = 1};
    REQUIRE(from && to && count >= 0 && size_of(from_type) && size_of(to_type), InvalidValue);
    REQUIRE(rounding <= cnrtRounding_rm, InvalidValue);
    REQUIRE(!quantisation || handles_contain(&quantisations, quantisation), InvalidResourceHandle);
    const struct cnrtQuantizedParam *q = quantisation ? quantisation : &none;
    bool backwards = size_of(to_type) > size_of(from_type); /* so that it works in place */
    for (int done = 0; done < count; done++) {
        size_t i = backwards ? count - 1 - done : done;
        store(to, i, to_type, q, load(from, i, from_type, q), rounding);
    }
    return STATUS_OK;
}

cnrtDataType_t mlu_older_type(cnrtDataType_V2_t type)
{
    switch (type) {
    case cnrtDouble: return CNRT_FLOAT64;
    case cnrtFloat: return CNRT_FLOAT32;
    case cnrtHalf: return CNRT_FLOAT16;
    case cnrtBfloat: return CNRT_BFLOAT16;
    case cnrtInt: return CNRT_INT32;
    case cnrtShort: return CNRT_INT16;
    case cnrtChar: return CNRT_INT8;
    case cnrtUint: return CNRT_UINT32;
    case cnrtUshort: return CNRT_UINT16;
    case cnrtUchar: return CNRT_UINT8;
    default: return CNRT_INVALID;
    }
}

/* The order in which a flat copy deals filters to WRAM's lanes, as __bang_reshape_filter gives it. */
enum status mlu_reshape_filters(void *to, const void *from, int n, int h, int w, int c, cnrtDataType_t type)
{
    REQUIRE(to && from && to != from && n > 0 && h > 0 && w > 0 && c > 0 && size_of(type), InvalidValue);
    size_t bytes = (size_t)h * w * c * size_of(type), slots = n / __BANG_WRAM_LANES;
    REQUIRE(n % __BANG_WRAM_LANES == 0 && (slots == 1 || bytes % SLOT_ALIGNMENT == 0), InvalidValue);
    for (size_t r = 0; r < (size_t)n; r++)
        memcpy((char *)to + (r % __BANG_WRAM_LANES * slots + r / __BANG_WRAM_LANES) * bytes,
               (const char *)from + r * bytes, bytes);
    return STATUS_OK;
}

enum status mlu_create_quantisation(cnrtQuantizedParam_t *quantisation, int position, float scale, int offset)
{
    REQUIRE(quantisation && scale > 0, InvalidValue);
    *quantisation = malloc(sizeof **quantisation);
    REQUIRE(*quantisation, MemoryAllocation);
    **quantisation = (struct cnrtQuantizedParam){.step = ldexp(1, position) / scale, .offset = offset};
    if (handles_add(&quantisations, &(*quantisation)->handle))
        return STATUS_OK;
    free(*quantisation);
    return STATUS_MemoryAllocation;
}

enum status mlu_destroy_quantisation(cnrtQuantizedParam_t quantisation)
{
    REQUIRE(handles_remove(&quantisations, quantisation), InvalidResourceHandle);
    free(quantisation);
    return STATUS_OK;
}
