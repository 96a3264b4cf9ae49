// A string that a kernel hands over is in the device's memory: the host may copy it, and a kernel read it.
// RUN: %nvcc %s -lcuda -o %t && %both %t
// RUN: %nvcc -rdc=true %s -lcuda -o %t && %t
#include "Inputs/check.h"

#include <cuda.h>

struct report {
    int line;
    const char *text;
};

__device__ const char *choose(int which)
{
    return which ? "odd" : "even";
}

__device__ void note(report *to, const char *text)
{
    *to = report{__LINE__, text};
}

__global__ void fill(report *reports, int which)
{
    const char *const names[] = {"north", "south"};
    reports[0].text = "plain";
    note(&reports[1], choose(which));
    reports[2].text = names[which];
    reports[3].text = __func__;
}

__global__ void spell(const char *text, char first)
{
    EXPECT(text[0] == first);
}

int main()
{
    const char *expected[] = {"plain", "odd", "south", "fill"};
    report *reports = shared_with_device<report>(4);
    fill<<<1, 1>>>(reports, 1);
    wait_for_device();
    for (int i = 0; i < 4; i++) {
        char text[16] = "";
        size_t length = strlen(expected[i]) + 1, bytes = 0;
        CUdeviceptr start = 0;
        EXPECT(cudaMemcpy(text, reports[i].text, length, cudaMemcpyDeviceToHost) == cudaSuccess);
        EXPECT(strcmp(text, expected[i]) == 0);
        EXPECT(cuMemGetAddressRange(&start, &bytes, (CUdeviceptr)reports[i].text) == CUDA_SUCCESS);
        EXPECT(start == (CUdeviceptr)reports[i].text && bytes == length);
        spell<<<1, 1>>>(reports[i].text, expected[i][0]);
        wait_for_device();
    }
    return finish();
}
