// An inclusive scan of each block, by Hillis and Steele's doubling.
#define SCAN_THREADS 256

__global__ void scan(GLOBAL const int *in, GLOBAL int *out, int n)
{
    __shared__ int sums[SCAN_THREADS];
    int tid = threadIdx.x;
    int i = blockIdx.x * blockDim.x + tid;
    sums[tid] = i < n ? in[i] : 0;
    for (int distance = 1; distance < blockDim.x; distance *= 2) {
        __syncthreads();
        int left = 0;
        if (tid >= distance)
            left = sums[tid - distance];
        __syncthreads();
        sums[tid] += left;
    }
    if (i < n)
        out[i] = sums[tid];
}
