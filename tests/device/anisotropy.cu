// tex2DGrad with maxAnisotropy, beside an H200's answers. Each texel holds its level, and the squares of its distances
// from the centre, so a sample there shows the level that was chosen and how far the filter reaches along each axis.
// RUN: %nvcc %s -o %t && %t
#include "../runtime/Inputs/check.h"

const int SIDE = 256, LEVELS = 9;

const struct Case {
    unsigned anisotropy;
    float2 across, down; // in texels
    float3 answer;
} cases[] = {
    {1, {8, 0}, {0, 1}, {3, 16, 16}},
    {2, {8, 0}, {0, 1}, {2, 4, 4}},
    {3, {6, 0}, {0, 1}, {1.586F, 3.59F, 2.76F}},
    {4, {32, 0}, {0, 1}, {3, 80, 16}},
    {4, {4, 0}, {0, 16}, {2, 4, 20}},
    {4, {16, 16}, {-2, 2}, {2.43F, 25.41F, 25.47F}},
    {16, {4, 0}, {0, 4}, {2, 4, 4}},
    {16, {16, 0}, {0, 1}, {0, 21.25F, 0.25F}},
    {16, {4, 0}, {0, 0.25F}, {0, 1.25F, 0.25F}},
    {16, {8, 0}, {0, 0}, {0, 5.25F, 0.25F}},
    {16, {16, 0}, {16, 4}, {1.48F, 43, 2.58F}},
};

__global__ void sample(float4 *result, cudaTextureObject_t texture, float2 a, float2 b)
{
    *result = tex2DGrad<float4>(texture, 0.5F, 0.5F, {a.x / SIDE, a.y / SIDE}, {b.x / SIDE, b.y / SIDE});
}

static void fill(cudaMipmappedArray_t mipmap, int level)
{
    static float4 texels[SIDE * SIDE];
    int side = SIDE >> level;
    auto square = [=](int i) { return powf((i + 0.5F) * (1 << level) - SIDE / 2, 2); };
    for (int i = 0; i < side * side; i++)
        texels[i] = {(float)level, square(i % side), square(i / side), 0};
    cudaArray_t array;
    size_t row = side * sizeof *texels;
    OK(cudaGetMipmappedArrayLevel(&array, mipmap, level));
    OK(cudaMemcpy2DToArray(array, 0, 0, texels, row, row, side, cudaMemcpyHostToDevice));
}

int main()
{
    float4 *result;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float4>();
    cudaResourceDesc resource = {cudaResourceTypeMipmappedArray};
    OK(cudaMallocManaged(&result, sizeof *result));
    OK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, {SIDE, SIDE, 0}, LEVELS));
    for (int level = 0; level < LEVELS; level++)
        fill(resource.res.mipmap.mipmap, level);
    cudaTextureDesc how = {};
    how.normalizedCoords = how.disableTrilinearOptimization = true;
    how.filterMode = how.mipmapFilterMode = cudaFilterModeLinear;
    how.maxMipmapLevelClamp = LEVELS;
    for (const Case &each : cases) {
        cudaTextureObject_t texture;
        how.maxAnisotropy = each.anisotropy;
        OK(cudaCreateTextureObject(&texture, &resource, &how, nullptr));
        sample<<<1, 1>>>(result, texture, each.across, each.down);
        OK(cudaDeviceSynchronize());
        HOLDS(fabsf(result->x - each.answer.x) < 0.01F);
        HOLDS(fabsf(result->y / each.answer.y - 1) < 0.05F);
        HOLDS(fabsf(result->z / each.answer.z - 1) < 0.05F);
    }
    return finish();
}
