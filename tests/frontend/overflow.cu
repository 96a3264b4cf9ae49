// Host code that overflows gives what it gives under gcc, unless the user asks for overflows to be found.
// RUN: %nvcc -O3 %s -o %t && %t
// RUN: %nvcc -O3 -Xcompiler -ftrapv %s -o %t && not --crash %t
// RUN: %nvcc -O3 -Xcompiler -fsanitize=undefined -c %s -o %t.o && nm %t.o | grep __ubsan_handle_mul_overflow
#include <cstdio>

__attribute__((noinline)) bool are_squares(const int *numbers, int count)
{
    for (int i = 0; i < count; i++)
        if (numbers[i] != i * i) {
            printf("%d squared is %d, not %d\n", i, i * i, numbers[i]);
            return false;
        }
    return true;
}

int main()
{
    static int numbers[100000];
    for (unsigned i = 0; i < 100000; i++)
        numbers[i] = i * i;
    return !are_squares(numbers, 100000);
}
