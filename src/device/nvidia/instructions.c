/* The intrinsics that are one instruction on an NVIDIA GPU. */
#include "device/flushing.h"

#define INSTRUCTION(name, result, parameters, value) \
    result __heddle_##name parameters                \
    {                                                \
        return value;                                \
    }

/* PTX calls up and down "plus" and "minus". */
#define IN_EVERY_MODE(ROW, name, ...) \
    ROW(name##_rn, rn, __VA_ARGS__)   \
    ROW(name##_rz, rz, __VA_ARGS__) ROW(name##_ru, rp, __VA_ARGS__) ROW(name##_rd, rm, __VA_ARGS__)

#define UNARY(name, mode, operation, real, suffix) \
    INSTRUCTION(name, real, (real x), __nvvm_##operation##_##mode##_##suffix(x))
#define BINARY(name, mode, operation, sign, real, suffix) \
    INSTRUCTION(name, real, (real x, real y), __nvvm_##operation##_##mode##_##suffix(x, (sign) * y))
#define FUSED(name, mode, real, suffix) \
    INSTRUCTION(name, real, (real x, real y, real z), __nvvm_fma_##mode##_##suffix(x, y, z))
#define CONVERSION(name, mode, operation, to, from) \
    INSTRUCTION(name, to, (from x), __nvvm_##operation##_##mode(x))
#define FLUSHING_CONVERSION(name, mode, ...) CONVERSION(name, mode##_ftz, __VA_ARGS__)

#define ARITHMETIC(real, letter, suffix)                      \
    IN_EVERY_MODE(BINARY, letter##add, add, 1, real, suffix)  \
    IN_EVERY_MODE(BINARY, letter##sub, add, -1, real, suffix) \
    IN_EVERY_MODE(BINARY, letter##mul, mul, 1, real, suffix)  \
    IN_EVERY_MODE(BINARY, letter##div, div, 1, real, suffix)  \
    IN_EVERY_MODE(UNARY, letter##rcp, rcp, real, suffix)      \
    IN_EVERY_MODE(UNARY, letter##sqrt, sqrt, real, suffix)

#if FLUSHES
ARITHMETIC(float, f, ftz_f)
IN_EVERY_MODE(FUSED, fmaf, float, ftz_f)
IN_EVERY_MODE(FLUSHING_CONVERSION, double2float, d2f, float, double)
#else
ARITHMETIC(float, f, f)
IN_EVERY_MODE(FUSED, fmaf, float, f)
IN_EVERY_MODE(CONVERSION, double2float, d2f, float, double)
#endif
ARITHMETIC(double, d, d)
IN_EVERY_MODE(FUSED, fmaf_ieee, float, f)
IN_EVERY_MODE(FUSED, fma, double, d)
IN_EVERY_MODE(CONVERSION, int2float, i2f, float, int)
IN_EVERY_MODE(CONVERSION, uint2float, ui2f, float, unsigned)
IN_EVERY_MODE(CONVERSION, ll2float, ll2f, float, long long)
IN_EVERY_MODE(CONVERSION, ull2float, ull2f, float, unsigned long long)
IN_EVERY_MODE(CONVERSION, ll2double, ll2d, double, long long)
IN_EVERY_MODE(CONVERSION, ull2double, ull2d, double, unsigned long long)

INSTRUCTION(byte_perm, unsigned, (unsigned x, unsigned y, unsigned z), __nvvm_prmt(x, y, z & 0x7777))
INSTRUCTION(fns, unsigned, (unsigned mask, unsigned base, int offset), __nvvm_fns(mask, base, offset))

/* The instruction takes only a constant. Counters from 8 up are reserved. */
#define TRIGGER(number)      \
    if (counter == (number)) \
    __asm__ volatile("pmevent " #number ";")

void __heddle_prof_trigger(int counter)
{
    TRIGGER(0);
    TRIGGER(1);
    TRIGGER(2);
    TRIGGER(3);
    TRIGGER(4);
    TRIGGER(5);
    TRIGGER(6);
    TRIGGER(7);
}
