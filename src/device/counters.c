/* A profiler's counters, which only a card has. */
#include <heddle/device/math_primitives.h>

void __heddle_prof_trigger(int counter)
{
    (void)counter;
}
