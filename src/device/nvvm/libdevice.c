/* The functions of libdevice, which NVVM IR calls, over Heddle's own device library. */
#include <heddle/device/math_primitives.h>

#define FUNCTION(name, result, parameters, value) \
    result __nv_##name parameters;                \
    result __nv_##name parameters                 \
    {                                             \
        return value;                             \
    }
#define BITS(type, value) __builtin_bit_cast(type, value)

#define WHOLE_POWER(name, real)                                                     \
    static real name(real x, int n)                                                 \
    {                                                                               \
        real power = 1;                                                             \
        for (unsigned left = n < 0 ? 0U - n : (unsigned)n; left; left /= 2, x *= x) \
            power = left % 2 ? power * x : power;                                   \
        return n < 0 ? 1 / power : power;                                           \
    }
WHOLE_POWER(whole_power, double)
WHOLE_POWER(whole_powerf, float)

#include "device/nvvm/libdevice.def"
