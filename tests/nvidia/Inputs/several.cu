// Uses each device in turn, and then the first and the last together.
#include <stdio.h>

__global__ void nothing() {}

static void say(const char *what, cudaError_t status) { printf("%s: %s\n", what, cudaGetErrorName(status)); }

int main()
{
    int count = 0;
    say("count", cudaGetDeviceCount(&count));
    void *memory[4];
    for (int device = 0; device < count; device++) {
        cudaDeviceProp properties;
        cudaGetDeviceProperties(&properties, device);
        printf("%d is %s\n", device, properties.name);
        if (count == 1)
            return 0;
        cudaSetDevice(device);
        cudaMalloc(&memory[device], 8);
        nothing<<<1, 1>>>();
    }
    if (count == 0)
        return 1;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaSetDevice(0);
    nothing<<<1, 1, 0, stream>>>();
    say("another's stream", cudaGetLastError());
    cudaDeviceEnablePeerAccess(1, 0);
    cudaDeviceReset();
    cudaPointerAttributes attributes;
    cudaPointerGetAttributes(&attributes, memory[1]);
    printf("memory of %d\n", attributes.device);
    say("its stream", cudaStreamDestroy(stream));
    say("its memory", cudaFree(memory[1]));
    say("reset memory", cudaFree(memory[0]));
}
