// What an image carries besides kernels: variables with their first values, pointers among them, and parameter layouts.
// RUN: %nvcc %s -o %t && %t | FileCheck %s --match-full-lines
// RUN: %nvcc -rdc=true %s -o %t && %t | FileCheck %s --match-full-lines
#include <stdarg.h>

struct Node {
    char tag;
    double weight;
    const Node *next;
    int *cell;
};

__device__ int twice(int x) { return 2 * x; }

__device__ int cells[4] = {10, 20, 30, 40};
__device__ const Node last = {'b', 2.5, nullptr, &cells[3]};
__constant__ Node first = {'a', -1.5, &last, cells + 1};
__device__ const char *words[] = {"zero", "one"};
__device__ int (*action)(int) = twice;
__device__ __int128 wide = (__int128)5 << 64 | 6;
__managed__ short shared_with_host = 7;
static __constant__ int late;

struct alignas(32) Aligned {
    int value;
};

__device__ int sum(int count, ...)
{
    va_list list;
    va_start(list, count);
    int total = 0;
    while (count--)
        total += va_arg(list, int) + va_arg(list, double);
    va_end(list);
    return total;
}

__global__ void show(char small, Aligned aligned, bool flag, double real)
{
    printf("%c %g %d %c %g %d\n", first.tag, first.weight, *first.cell, first.next->tag, first.next->weight,
           *first.next->cell);
    // CHECK: a -1.5 20 b 2.5 40
    printf("%s %d %d %d %d %d\n", words[flag], action(4), (int)(wide >> 64), (int)wide, shared_with_host, late);
    // CHECK-NEXT: one 8 5 6 8 9
    printf("%c %d %g %d\n", small, aligned.value, real, sum(2, 1, 2.0, 3, 4.0));
    // CHECK-NEXT: x 11 0.25 10
}

// A global's constructor may use what its own file defines.
const int nine = 9;
cudaError_t copied = cudaMemcpyToSymbol(late, &nine, sizeof nine);

int main()
{
    shared_with_host++;
    show<<<1, 1>>>('x', {11}, true, 0.25);
    return cudaDeviceSynchronize();
}
