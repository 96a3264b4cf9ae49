__device__ float sum_to_lane0(float v)
{
    for (int offset = warpSize / 2; offset > 0; offset /= 2)
        v += __shfl_down_sync(0xffffffff, v, offset);
    return v;
}

__global__ void reduce_warp(GLOBAL const float *in, GLOBAL float *block_sums, int n)
{
    __shared__ float warp_sums[32];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int lane = threadIdx.x % warpSize;
    int warp = threadIdx.x / warpSize;
    float v = sum_to_lane0(i < n ? in[i] : 0.0f);
    if (lane == 0)
        warp_sums[warp] = v;
    __syncthreads();
    if (warp == 0) {
        v = sum_to_lane0(lane < blockDim.x / warpSize ? warp_sums[lane] : 0.0f);
        if (lane == 0)
            block_sums[blockIdx.x] = v;
    }
}
