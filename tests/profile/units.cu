// Kernels that use textures run under the profiler, which says what it leaves out.
// RUN: %heddle profile %s 2>&1 | FileCheck %s
// CHECK: 31
// CHECK: look_up 1 1 4 100%
// CHECK: Note: look_up uses textures, surfaces or wmma, whose accesses and arithmetic are not counted.
#include <cstdio>

__global__ void look_up(cudaTextureObject_t texture, int *out)
{
    out[threadIdx.x] = tex1Dfetch<int>(texture, 31 - threadIdx.x);
}

int main()
{
    int *data;
    cudaMallocManaged(&data, 64 * sizeof(int));
    for (int i = 0; i < 32; i++)
        data[i] = i;
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {data, cudaCreateChannelDesc<int>(), 32 * sizeof(int)};
    cudaTextureDesc how = {};
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &how, nullptr);
    look_up<<<1, 32>>>(texture, data + 32);
    cudaDeviceSynchronize();
    printf("%d\n", data[32]);
}
