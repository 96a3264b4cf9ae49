// What recordings cannot show: faults, refusals, resets, graphs, and what the checker makes of textures and wmma.
// RUN: %nvcc -O1 %s -o %t && %t && %heddle check %t
// RUN: %nvcc -G %s -o %t.debug && env HEDDLE_EXECUTOR=fiber %t.debug
// RUN: %t outside | grep cudaErrorIllegalAddress
// RUN: %t misaligned | grep cudaErrorMisalignedAddress
// RUN: not %heddle check %t overrun 2>&1 | FileCheck %s --check-prefix=BEYOND
// RUN: %nvcc -ptx %s -o - | FileCheck %s
// CHECK-DAG: tex.2d.v4
// CHECK-DAG: sust.b.2d.b32.trap
// CHECK-DAG: wmma.load.a.sync.aligned.row.m16n16k16
// CHECK-DAG: wmma.mma.sync.aligned.row.row.m16n16k16.f32.f32
// CHECK-DAG: wmma.store.d.sync.aligned.row.m16n16k16.shared
#include "../runtime/Inputs/check.h"

#include <mma.h>
#include <string>

__managed__ float seen[256];

__global__ void paint(cudaSurfaceObject_t surface, int shift)
{
    surf2Dwrite(threadIdx.x + 1.0f, surface, threadIdx.x * sizeof(float) + shift, 0);
}

__global__ void sample(cudaTextureObject_t texture, float *out)
{
    out[threadIdx.x] = tex2D<float>(texture, threadIdx.x + 1.0f, 0.5f);
}

__global__ void square(half *matrix, int stride)
{
    using namespace nvcuda::wmma;
    __shared__ __align__(32) float product[256];
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, row_major> b;
    fragment<accumulator, 16, 16, 16, float> sum;
    for (int i = threadIdx.x; i < 256; i += 32)
        matrix[i] = i % 16;
    __syncwarp();
    fill_fragment(sum, 0);
    // BEYOND: textures.cu:[[@LINE+1]]
    load_matrix_sync(a, matrix, stride);
    load_matrix_sync(b, matrix, 16);
    mma_sync(sum, a, b, sum);
    store_matrix_sync(product, sum, 16, mem_row_major);
    seen[threadIdx.x] = product[255 - threadIdx.x];
}

static void multiply(int stride)
{
    half *matrix;
    OK(cudaMalloc(&matrix, 256 * sizeof(half)));
    square<<<1, 32>>>(matrix, stride);
    OK(cudaFree(matrix));
    EQUAL(seen[1], 120 * 14);
}

/* A surface's writes reach textures and copies. An object may be destroyed straight after its launch. */
static void sample_both_ways(cudaResourceDesc resource)
{
    float *out;
    OK(cudaMalloc(&out, 4 * sizeof(float)));
    for (cudaTextureFilterMode filter : {cudaFilterModePoint, cudaFilterModeLinear}) {
        cudaTextureDesc how = {.filterMode = filter}, told;
        cudaTextureObject_t texture;
        OK(cudaCreateTextureObject(&texture, &resource, &how, NULL));
        OK(cudaGetTextureObjectTextureDesc(&told, texture));
        EQUAL(told.filterMode, filter);
        sample<<<1, 4>>>(texture, out);
        OK(cudaDestroyTextureObject(texture));
        OK(cudaDestroyTextureObject(texture)); // again, which a card allows
        OK(cudaMemcpy(seen, out, 4 * sizeof(float), cudaMemcpyDeviceToHost));
        EQUAL(2 * seen[1], filter ? 5 : 6);
    }
    OK(cudaFree(out));
}

static void copy_in_graph(cudaArray_t array)
{
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cudaMemcpy2DFromArrayAsync(seen + 8, 8, array, 8, 0, 8, 1, cudaMemcpyDefault, stream));
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&runnable, graph));
    OK(cudaGraphLaunch(runnable, stream));
    OK(cudaStreamSynchronize(stream));
    EQUAL(seen[9], 4);
    OK(cudaGraphExecDestroy(runnable));
    OK(cudaGraphDestroy(graph));
    OK(cudaStreamDestroy(stream));
}

int main(int argc, char **argv)
{
    const std::string fault = argc > 1 ? argv[1] : "";
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource = {cudaResourceTypeArray};
    cudaArray_t &array = resource.res.array.array;
    cudaSurfaceObject_t surface;
    OK(cudaMallocArray(&array, &format, 4, 1, cudaArraySurfaceLoadStore));
    OK(cudaCreateSurfaceObject(&surface, &resource));
    paint<<<1, 4>>>(surface, fault == "outside" ? 4 : fault == "misaligned" ? 1 : 0);
    if (cudaError_t status = cudaDeviceSynchronize())
        return puts(cudaGetErrorName(status)) < 0;

    sample_both_ways(resource);
    copy_in_graph(array);
    multiply(fault == "overrun" ? 24 : 16);

    OK(cudaDeviceReset());
    FAILS(cudaFreeArray(array), InvalidResourceHandle);
    OK(cudaDestroySurfaceObject(surface));
    cudaGetLastError();
    return finish();
}
