#define HIST_BINS 256

__global__ void histogram(GLOBAL const unsigned char *bytes, GLOBAL unsigned int *bins, int n)
{
    __shared__ unsigned int block_bins[HIST_BINS];
    for (int b = threadIdx.x; b < HIST_BINS; b += blockDim.x)
        block_bins[b] = 0;
    __syncthreads();
    int stride = blockDim.x * gridDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
        atomicAdd(&block_bins[bytes[i]], 1u);
    __syncthreads();
    for (int b = threadIdx.x; b < HIST_BINS; b += blockDim.x)
        atomicAdd(&bins[b], block_bins[b]);
}
