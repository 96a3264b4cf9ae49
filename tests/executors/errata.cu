// Kernels that LLVM 22 gets wrong unless it is steered: see docs/llvm-errata.md. Most need AVX-512 to go wrong.
// RUN: %nvcc %s -o %t
// RUN: %both %t
// RUN: env HEDDLE_CPU=x86-64 HEDDLE_EXECUTOR=vector %t
// RUN: env HEDDLE_CPU=x86-64-v3 HEDDLE_EXECUTOR=vector %t
#include "../device/Inputs/check.h"

enum { COUNT = 256 };

template <class Element> static Element *random_elements()
{
    Element *elements = shared_with_device<Element>(COUNT);
    for (int i = 0; i < COUNT; i++)
        elements[i] = (Element)random_bits();
    return elements;
}

__global__ void swap_positive(int *kept, int *offered)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, value = offered[i];
    if (value > 0) {
        int old = kept[i];
        kept[i] = value;
        value = old;
    }
    offered[i] = value;
}

static void swaps()
{
    int *kept = random_elements<int>(), *offered = random_elements<int>(), before[2][COUNT];
    memcpy(before[0], kept, sizeof before[0]);
    memcpy(before[1], offered, sizeof before[1]);
    swap_positive<<<COUNT / 64, 64>>>(kept, offered);
    wait_for_device();
    for (int i = 0; i < COUNT; i++)
        EXPECT(kept[i] == before[before[1][i] > 0][i] && offered[i] == before[before[1][i] <= 0][i]);
}

int main()
{
    swaps();
    return finish();
}
