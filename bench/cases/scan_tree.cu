// An exclusive scan of each block, by Blelloch's two sweeps. A thread holds two elements.
#define TREE_LEAVES 512

__global__ void scan_tree(GLOBAL const int *in, GLOBAL int *out)
{
    __shared__ int tree[TREE_LEAVES];
    int tid = threadIdx.x;
    int first = blockIdx.x * TREE_LEAVES + 2 * tid;
    tree[2 * tid] = in[first];
    tree[2 * tid + 1] = in[first + 1];

    int span = 1;
    for (int nodes = TREE_LEAVES / 2; nodes > 0; nodes /= 2) {
        __syncthreads();
        if (tid < nodes)
            tree[span * (2 * tid + 2) - 1] += tree[span * (2 * tid + 1) - 1];
        span *= 2;
    }
    if (tid == 0)
        tree[TREE_LEAVES - 1] = 0;
    for (int nodes = 1; nodes < TREE_LEAVES; nodes *= 2) {
        span /= 2;
        __syncthreads();
        if (tid < nodes) {
            int left = span * (2 * tid + 1) - 1, right = left + span;
            int below = tree[left];
            tree[left] = tree[right];
            tree[right] += below;
        }
    }
    __syncthreads();
    out[first] = tree[2 * tid];
    out[first + 1] = tree[2 * tid + 1];
}
