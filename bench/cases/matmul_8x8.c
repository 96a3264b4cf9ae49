/* A matrix product through tiles in registers. */
#include "matmul.h"

void matmul_8x8_case(Case *c)
{
    matmul_arguments(c, 768);
    c->grid = (Dim){n / 128, n / 128, 1};
    c->block = (Dim){256, 1, 1};
}
