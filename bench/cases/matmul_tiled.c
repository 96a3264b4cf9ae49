/* A matrix product through tiles in shared memory. */
#include "matmul.h"

void matmul_tiled_case(Case *c)
{
    matmul_arguments(c, 768);
    cover(c, (Dim){n, n, 1}, (Dim){16, 16, 1});
}
