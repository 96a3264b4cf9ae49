/* A matrix product straight from device memory. */
#include "matmul.h"

void matmul_naive_case(Case *c)
{
    matmul_arguments(c, 512);
    cover(c, (Dim){n, n, 1}, (Dim){16, 16, 1});
}
