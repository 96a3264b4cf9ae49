/* Numbers of about 106 bits, as the unevaluated sum of two doubles (Dekker, 1971). */
#ifndef HEDDLE_DEVICE_PAIR_H
#define HEDDLE_DEVICE_PAIR_H

#include "device/real.h"

struct pair {
    double high, low;
};

HELPER struct pair pair_of(double x)
{
    return (struct pair){x, 0};
}

HELPER struct pair exact_sum(double a, double b)
{
    double sum = a + b, part_of_b = sum - a;
    return (struct pair){sum, (a - (sum - part_of_b)) + (b - part_of_b)};
}

HELPER struct pair exact_product(double a, double b)
{
    double product = a * b;
    return (struct pair){product, fma(a, b, -product)};
}

HELPER struct pair pair_add(struct pair a, struct pair b)
{
    struct pair sum = exact_sum(a.high, b.high);
    return exact_sum(sum.high, sum.low + (a.low + b.low));
}

HELPER struct pair pair_multiply(struct pair a, struct pair b)
{
    struct pair product = exact_product(a.high, b.high);
    return exact_sum(product.high, fma(a.high, b.low, fma(a.low, b.high, product.low)));
}

HELPER struct pair pair_divide(struct pair a, double b)
{
    double quotient = a.high / b;
    return exact_sum(quotient, (fma(-quotient, b, a.high) + a.low) / b);
}

#endif
