/* What BANG C's examples are measured against: the same work as an OpenMP loop, or by OpenBLAS. It reports as
 * they do, with the best of three runs. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { COUNT = 10000000, SIDE = 768 };

/* BLAS's own interface needs no header. Its matrices are stored by columns. */
void sgemm_(const char *, const char *, const int *, const int *, const int *, const float *, const float *,
            const int *, const float *, const int *, const float *, float *, const int *);

static float x[COUNT], y[COUNT], result[COUNT];

static void add(void)
{
#pragma omp parallel for
    for (int i = 0; i < COUNT; i++)
        result[i] = x[i] + y[i];
}

static void matmul(void)
{
    const int side = SIDE;
    sgemm_("T", "N", &side, &side, &side, &(float){1}, y, &side, x, &side, &(float){0}, result, &side);
}

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return ((double)now.tv_sec * 1e3) + ((double)now.tv_nsec / 1e6);
}

int main(int argc, char **argv)
{
    void (*work)(void) = argc > 1 && strcmp(argv[1], "add") == 0 ? add : matmul;
    for (int i = 0; i < COUNT; i++)
        x[i] = y[i] = result[i] = (float)(i % 97) / 97;
    double best = INFINITY;
    for (int run = 0; run < 3; run++) {
        double start = milliseconds();
        work();
        best = fmin(best, milliseconds() - start);
    }
    printf("kernel      %.2f ms\n", best);
    return EXIT_SUCCESS;
}
