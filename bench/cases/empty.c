/* The cost of one launch and one synchronise. */
#include "case.h"

static void reference(void)
{
#pragma omp parallel
    __asm__ volatile("");
}

void empty_case(Case *c)
{
    int_arg(c, 0);
    cover(c, (Dim){1, 1, 1}, (Dim){1, 1, 1});
    c->reference = reference;
    c->batch = 200;
}
