/* Sums by a tree in shared memory. */
#include "reduce.h"

void reduce_tree_case(Case *c)
{
    reduce_case(c);
}
