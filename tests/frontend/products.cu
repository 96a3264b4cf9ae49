// Host code rounds a product before it adds to it, as under gcc, though the compiler knows the numbers.
// RUN: %nvcc -O2 %s -o %t && %t
static double square_less(double x, double y)
{
    return x * x - y;
}

int main()
{
    return square_less(1 + 0x1p-30, 1) != 0x1p-29;
}
