// Each block sorts its own keys with a bitonic network in shared memory.
#define SORT_KEYS 512

__global__ void bitonic(GLOBAL const int *in, GLOBAL int *out)
{
    __shared__ int keys[SORT_KEYS];
    int tid = threadIdx.x;
    int i = blockIdx.x * SORT_KEYS + tid;
    keys[tid] = in[i];
    __syncthreads();
    for (int size = 2; size <= SORT_KEYS; size *= 2) {
        for (int distance = size / 2; distance > 0; distance /= 2) {
            int partner = tid ^ distance;
            if (partner > tid) {
                int mine = keys[tid], theirs = keys[partner];
                bool rising = (tid & size) == 0;
                if (rising ? mine > theirs : mine < theirs) {
                    keys[tid] = theirs;
                    keys[partner] = mine;
                }
            }
            __syncthreads();
        }
    }
    out[i] = keys[tid];
}
