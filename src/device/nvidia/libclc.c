/* What the CPU takes from SLEEF, a GPU takes from libclc. These are long or rare, so they stay out of line.
 */
#include "device/real.h"

#define PARAMETERS_1(real) (real x)
#define PARAMETERS_2(real) (real x, real y)
#define ARGUMENTS_1 (x)
#define ARGUMENTS_2 (x, y)

#define BORROW(name, suffix, real, arity)                                                 \
    __attribute__((overloadable, const)) real name PARAMETERS_##arity(real);              \
    __attribute__((noinline)) real __heddle_sleef_##name##suffix PARAMETERS_##arity(real) \
    {                                                                                     \
        return name ARGUMENTS_##arity;                                                    \
    }

#define SLEEF(name, arity, accuracy) BORROW(name, , double, arity) BORROW(name, f, float, arity)
#include "common/sleef.def"
#undef SLEEF
