// Launches one library's kernel twice on each card. The library is this file's own device code.
#include <cstdio>
#include <cuda.h>

extern "C" __global__ void nothing() {}

int main(int, char **argv)
{
    CUlibrary library;
    CUkernel kernel;
    CUlaunchConfig config = {1, 1, 1, 1, 1, 1};
    if (cuInit(0) || cuLibraryLoadFromFile(&library, argv[1], nullptr, nullptr, 0, nullptr, nullptr, 0) ||
        cuLibraryGetKernel(&kernel, library, "nothing"))
        return 1;
    puts("found");
    for (int i = 0; i < 4; i++)
        if (cudaSetDevice(i % 2) || cuLaunchKernelEx(&config, (CUfunction)kernel, nullptr, nullptr))
            return 1;
    return cuLibraryUnload(library);
}
