// The retired texture<> and surface<> variables, as courses from before CUDA 12 use them.
// RUN: %nvcc -O2 %s -o %t && %both %t && %heddle check %t
// RUN: %nvcc -ptx %s -o - | FileCheck %s --implicit-check-not=texref --implicit-check-not=surfref
// CHECK: tex.2d
// RUN: cat %S/../runtime/Inputs/check.h %s | sed s/cuda/musa/g > %t.mu
// RUN: %mcc -fgpu-rdc -I %S %t.mu -lmusart -o %t.musa && %t.musa

// Newer programs may have the names for themselves.
// RUN: echo 'struct texture {}; int surface; texture mine;' > %t.own.cu && %nvcc -c %t.own.cu -o %t.o
#include "../runtime/Inputs/check.h"

texture<int> numbers;
static texture<uchar4, cudaTextureType2D, cudaReadModeNormalizedFloat> colours;
texture<float, 2> plane;
surface<void, 2> canvas;
__managed__ float seen[4];

__device__ int by_value(texture<int> from, int i)
{
    return tex1Dfetch(from, i);
}

__global__ void fetch(int offset)
{
    seen[threadIdx.x] = by_value(numbers, threadIdx.x + offset);
}

__global__ void paint()
{
    surf2Dwrite(8.0f * threadIdx.x, canvas, threadIdx.x * sizeof(float), 0);
}

__global__ void sample()
{
    seen[threadIdx.x] = tex2D(plane, threadIdx.x + 0.75f, 0.5f);
}

__global__ void blend()
{
    seen[0] = tex2D(colours, 1, 0.5f).y;
}

static int gathered()
{
    OK(cudaDeviceSynchronize());
    return ((seen[0] * 100 + seen[1]) * 100 + seen[2]) * 100 + seen[3];
}

static void use_linear_memory()
{
    int *memory, values[] = {1, 2, 3, 4, 5, 6, 7, 8};
    OK(cudaMallocManaged(&memory, sizeof values));
    memcpy(memory, values, sizeof values);
    OK(cudaBindTexture(NULL, numbers, memory, 3 * sizeof(int)));
    fetch<<<1, 4>>>(0);
    size_t offset;
    FAILS(cudaBindTexture(NULL, numbers, memory + 5), InvalidValue);
    cudaGetLastError();
    OK(cudaBindTexture(&offset, numbers, memory + 5));
    EQUAL(gathered(), 1020300);
    fetch<<<1, 4>>>(offset / sizeof(int));
    EQUAL(gathered(), 6070800);
    OK(cudaUnbindTexture(numbers));

    colours.filterMode = cudaFilterModeLinear;
    memory[0] = memory[1] = 0xff00;
    OK(cudaBindTexture2D(NULL, colours, memory, 2, 1, 32));
    blend<<<1, 1>>>();
    EQUAL(gathered(), 1070800);
    OK(cudaFree(memory));
}

int main()
{
    use_linear_memory();
    cudaArray_t array;
    OK(cudaMallocArray(&array, &plane.channelDesc, 4, 1, cudaArraySurfaceLoadStore));
    OK(cudaBindSurfaceToArray(canvas, array));
    OK(cudaBindTextureToArray(plane, array));
    paint<<<1, 4>>>();
    sample<<<1, 4>>>();
    EQUAL(gathered(), 81624);
    plane.filterMode = cudaFilterModeLinear;
    sample<<<1, 4>>>();
    EQUAL(gathered(), 2101824);
    OK(cudaFreeArray(array));

    textureReference stranger = {};
    FAILS(cudaUnbindTexture(&stranger), InvalidTexture);
    cudaGetLastError();
    return finish();
}
