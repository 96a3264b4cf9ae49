/* Sums by warp shuffles. */
#include "reduce.h"

void reduce_warp_case(Case *c)
{
    reduce_case(c);
}
