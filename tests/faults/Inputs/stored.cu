// The source of stored-1.image, which is in format 1. Never build that file again: a new format gets a new one.
struct Terms {
    char shift;
    double scale;
};

__device__ int squares[4] = {0, 1, 4, 9};
__device__ int *last = &squares[3];
__constant__ int bias;
__device__ int twice(int x) { return 2 * x; }
__device__ int (*action)(int) = twice;

extern "C" __global__ void kernel(Terms terms, int *out)
{
    extern __shared__ int dynamic[];
    __shared__ int sums[2];
    int t = threadIdx.x, value = dynamic[t] = t + terms.shift;
    for (int distance = 16; distance; distance /= 2)
        value += __shfl_down_sync(~0u, value, distance);
    if (t % warpSize == 0)
        sums[t / warpSize] = value;
    int odd = __syncthreads_count(t & 1);
    atomicAdd(out, dynamic[blockDim.x - 1 - t]);
    if (t == 0 && blockIdx.x == gridDim.x - 1)
        printf("%d %d %d %x %d %.3f %.3f\n", sums[0], sums[1], odd, __brev(odd), action(*last) + bias,
               expf(terms.shift), pow(terms.scale, 1.5));
}
