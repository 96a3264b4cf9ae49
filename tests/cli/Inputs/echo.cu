// Prints ANSWER from a kernel, then each argument and its input. Exits with the number of arguments.
#include <stdio.h>

#ifndef ANSWER
#define ANSWER 42
#endif

__global__ void answer()
{
    printf("%d\n", ANSWER);
}

int main(int count, char **arguments)
{
    answer<<<1, 1>>>();
    cudaDeviceSynchronize();
    for (int i = 1; i < count; i++)
        printf("[%s]\n", arguments[i]);
    for (int c; count > 1 && (c = getchar()) != EOF;)
        putchar(c);
    return count - 1;
}
