// Attention with a running softmax. A thread has one query, and keys and values pass through shared memory.
#define HEAD_SIZE 32
#define HEAD_TILE 64

__global__ void attention(GLOBAL const float *queries, GLOBAL const float *keys, GLOBAL const float *values,
                          GLOBAL float *out, int length, float scale)
{
    __shared__ float key_tile[HEAD_TILE * HEAD_SIZE];
    __shared__ float value_tile[HEAD_TILE * HEAD_SIZE];
    int head = blockIdx.y * length * HEAD_SIZE;
    int mine = head + (blockIdx.x * blockDim.x + threadIdx.x) * HEAD_SIZE;

    float query[HEAD_SIZE], mix[HEAD_SIZE];
    for (int d = 0; d < HEAD_SIZE; d++) {
        query[d] = queries[mine + d] * scale;
        mix[d] = 0.0f;
    }
    float largest = -INFINITY, total = 0.0f;
    for (int base = 0; base < length; base += HEAD_TILE) {
        for (int i = threadIdx.x; i < HEAD_TILE * HEAD_SIZE; i += blockDim.x) {
            key_tile[i] = keys[head + base * HEAD_SIZE + i];
            value_tile[i] = values[head + base * HEAD_SIZE + i];
        }
        __syncthreads();
        for (int j = 0; j < HEAD_TILE; j++) {
            float score = 0.0f;
            for (int d = 0; d < HEAD_SIZE; d++)
                score += query[d] * key_tile[j * HEAD_SIZE + d];
            float next = fmaxf(largest, score);
            float fade = expf(largest - next), weight = expf(score - next);
            total = total * fade + weight;
            for (int d = 0; d < HEAD_SIZE; d++)
                mix[d] = mix[d] * fade + weight * value_tile[j * HEAD_SIZE + d];
            largest = next;
        }
        __syncthreads();
    }
    for (int d = 0; d < HEAD_SIZE; d++)
        out[mine + d] = mix[d] / total;
}
