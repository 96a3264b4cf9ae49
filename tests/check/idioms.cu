// Correct idioms that look like faults, each beside the fault that it resembles.
// RUN: %nvcc %s -o %t
// RUN: not %heddle check --json %t.json %t
// RUN: %python %S/Inputs/expect.py %s %t.json

__global__ void guesses(int *out)
{
    __shared__ int first, second, third;
    if (threadIdx.x == 0)
        first = second = third = 0;
    __syncthreads();
    int seen;
    do
        seen = *(volatile int *)&first;
    while (atomicCAS(&first, seen, seen + 1) != seen);
    for (seen = 0; atomicCAS(&second, seen, seen + 1) != seen;)
        seen = second;
    atomicAdd(&third, 1); // BUG: race
    out[threadIdx.x] = *(volatile int *)&third; // BUG: race
}

// As in CUB, the storage is less aligned than the type that it holds.
__global__ void aligned(int *out)
{
    struct alignas(32) Wide {
        int value;
    };
    __shared__ int4 storage[4];
    for (int i = 0; i < 2; i++) {
        ((Wide *)(storage + i))->value = i;
        out[i] = ((Wide *)(storage + i))->value;
    }
    *(int4 *)(out + 2) = int4(); // BUG: misaligned
}

// Each block moves its data down to where the block before has read its own, and has said so with no fence.
__global__ void in_place(int *data, int *written, volatile int *has_read)
{
    int index = blockIdx.x * blockDim.x + threadIdx.x, value = data[index];
    written[index] = value;
    __syncthreads();
    if (threadIdx.x == 0) {
        has_read[blockIdx.x] = 1;
        while (blockIdx.x > 0 && !has_read[blockIdx.x - 1])
            ;
    }
    __syncthreads();
    if (blockIdx.x > 0)
        data[index - blockDim.x] = value + 1;
    if (blockIdx.x > 0)
        data[index + 128] = written[index - blockDim.x]; // BUG: race
}

__global__ void put(int *place, int value)
{
    *place = value; // BUG: race
}

__global__ void add(int *place)
{
    ++*place;
}

// One stream that nothing waits for does not confuse the order among the others.
static void streams(int *data)
{
    cudaStream_t loner, many[40];
    cudaStreamCreateWithFlags(&loner, cudaStreamNonBlocking);
    put<<<1, 1, 0, loner>>>(data + 63, 1);
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 40; i++) {
            if (round == 0)
                cudaStreamCreate(&many[i]);
            add<<<1, 1, 0, many[i]>>>(data + (i + round) % 40);
        }
        if (round == 0)
            add<<<1, 1>>>(data);
        for (int i = 0; round == 1 && i < 40; i++)
            cudaStreamSynchronize(many[i]);
    }
    put<<<1, 1>>>(data + 63, 2);
}

__global__ void announce(volatile int *flag)
{
    *flag = 1;
}

// A flag tells the host of all that its kernel follows, in other streams too.
static int polled()
{
    int *pinned;
    cudaMallocHost(&pinned, 8);
    pinned[0] = pinned[1] = 0;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    add<<<1, 1, 0, stream>>>(pinned);
    announce<<<1, 1>>>(pinned + 1);
    while (!((volatile int *)pinned)[1])
        ;
    int value = pinned[0];
    cudaFreeHost(pinned);
    return value;
}

int main()
{
    polled();
    int *data;
    cudaMalloc(&data, 1024);
    cudaMemset(data, 0, 1024);
    in_place<<<2, 32>>>(data, data + 64, data + 128);
    guesses<<<1, 64>>>(data);
    aligned<<<1, 1>>>(data);
    cudaDeviceSynchronize();
    streams(data);
    cudaFree(data);
}
