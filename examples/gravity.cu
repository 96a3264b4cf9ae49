// CUDA: the pull of 8192 bodies on one another, computed by a kernel and again by a plain loop.
//     heddle run examples/gravity.cu
#include "example.h"

#include <cmath>
#include <cuda_runtime.h>
#include <vector>

// The kernel and the plain loop share this function.
__host__ __device__ float3 pull_on(float4 body, const float4 *bodies, int count)
{
    float3 pull = {0, 0, 0};
    for (int j = 0; j < count; j++) {
        float4 other = bodies[j]; // x, y, z and, in w, the mass
        float dx = other.x - body.x, dy = other.y - body.y, dz = other.z - body.z;
        float squared = dx * dx + dy * dy + dz * dz + 0.01f;
        float strength = other.w / (squared * sqrtf(squared));
        pull.x += strength * dx;
        pull.y += strength * dy;
        pull.z += strength * dz;
    }
    return pull;
}

__global__ void gravity(float3 *pulls, const float4 *bodies, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        pulls[i] = pull_on(bodies[i], bodies, count);
}

static void check(cudaError_t status)
{
    if (status != cudaSuccess)
        fail(cudaGetErrorString(status));
}

int main()
{
    const int count = 8192, block = 256;
    std::vector<float4> bodies(count);
    for (float4 &body : bodies)
        body = {random_fraction(), random_fraction(), random_fraction(), random_fraction() / count};

    float4 *device_bodies;
    float3 *device_pulls;
    check(cudaMalloc(&device_bodies, count * sizeof(float4)));
    check(cudaMalloc(&device_pulls, count * sizeof(float3)));
    check(cudaMemcpy(device_bodies, bodies.data(), count * sizeof(float4), cudaMemcpyHostToDevice));

    double kernel_ms = best_milliseconds([&] {
        gravity<<<(count + block - 1) / block, block>>>(device_pulls, device_bodies, count);
        check(cudaGetLastError());
        check(cudaDeviceSynchronize());
    });

    std::vector<float3> pulls(count), expected(count);
    check(cudaMemcpy(pulls.data(), device_pulls, count * sizeof(float3), cudaMemcpyDeviceToHost));
    check(cudaFree(device_bodies));
    check(cudaFree(device_pulls));

    double loop_ms = best_milliseconds([&] {
        for (int i = 0; i < count; i++)
            expected[i] = pull_on(bodies[i], bodies.data(), count);
    });

    // Device code fuses multiplications and additions, so the last bits may differ.
    int right = 0;
    for (int i = 0; i < count; i++) {
        float3 a = pulls[i], b = expected[i];
        right += fabsf(a.x - b.x) + fabsf(a.y - b.y) + fabsf(a.z - b.z) < 1e-4f;
    }

    cudaDeviceProp device;
    check(cudaGetDeviceProperties(&device, 0));
    printf("device      %s\n", device.name);
    return report(right, count, kernel_ms, loop_ms);
}
