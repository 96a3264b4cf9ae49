// Launches from kernels: arguments, the order of streams and tails, copies, the heap, and wide and deep families.
// RUN: %nvcc -rdc=true %s -lcudadevrt -o %t
// RUN: %both %t | FileCheck %s
// RUN: env HEDDLE_THREADS=5 %t | FileCheck %s
// RUN: not %t fault | FileCheck %s --check-prefix=FAULT
// RUN: not %nvcc -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=PLAIN
// PLAIN: error: kernel launch from __device__ or __global__ function requires relocatable device code
#include "../device/Inputs/check.h"

#include <algorithm>
#include <memory>

struct Mixed {
    char letter;
    double numbers[3];
};

static __global__ void receive(char first, Mixed mixed, bool flag, short small, float4 four, int from)
{
    __shared__ int fixed[11000];
    extern __shared__ int dynamic[];
    fixed[threadIdx.x] = dynamic[threadIdx.x] = threadIdx.x;
    __syncthreads();
    EXPECT(first == 'a' && mixed.letter == 'b' && mixed.numbers[2] == from && flag && small == -from && four.w == 4);
    EXPECT(gridDim.y == 2 && fixed[7 - threadIdx.x] + dynamic[threadIdx.x] == 7);
}

// Its shared memory and its child's are too much for one kernel.
__global__ void send()
{
    __shared__ int own[11000];
    own[threadIdx.x] = threadIdx.x;
    __syncthreads();
    int from = own[threadIdx.x ^ 1];
    if (from % 3)
        receive<<<dim3(1, 2), 8, 32>>>('a', Mixed{'b', {0, 0, (double)from}}, true, -from, make_float4(1, 2, 3, 4), from);
}

// Appends a digit, at the end of a chain of descendants.
__global__ void append(long *number, int digit, int depth)
{
    if (depth > 0)
        append<<<1, 1, 0, depth % 2 ? cudaStreamTailLaunch : cudaStreamFireAndForget>>>(number, digit, depth - 1);
    else
        *number = *number * 10 + digit;
}

__global__ void order(long *numbers)
{
    long *number = numbers + blockIdx.x;
    cudaStream_t stream;
    cudaEvent_t event;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    append<<<1, 1, 0, cudaStreamTailLaunch>>>(number, 6, 2);
    append<<<1, 1, 0, cudaStreamTailLaunch>>>(number, 7, 0);
    append<<<1, 1>>>(number, 1, 3);
    append<<<1, 1>>>(number, 2, 0);
    cudaEventRecord(event);
    cudaStreamWaitEvent(stream, event, 0);
    append<<<1, 1, 0, stream>>>(number, 3, 4);
    append<<<1, 1, 0, stream>>>(number, 4, 0);
    cudaEventRecord(event, stream);
    cudaStreamWaitEvent(0, event, 0);
    append<<<1, 1>>>(number, 5, 1);
    EXPECT(cudaEventDestroy(event) == cudaSuccess && cudaStreamDestroy(stream) == cudaSuccess);
    EXPECT(cudaGetLastError() == cudaSuccess);
}

template <class Key> __global__ void sort(Key *keys, int count)
{
    int low = 0, high = count - 1;
    for (Key pivot = keys[count / 2]; low <= high; low++, high--) {
        while (keys[low] < pivot)
            low++;
        while (keys[high] > pivot)
            high--;
        if (low > high)
            break;
        Key moved = keys[low];
        keys[low] = keys[high];
        keys[high] = moved;
    }
    if (high > 0)
        sort<<<1, 1, 0, cudaStreamFireAndForget>>>(keys, high + 1);
    if (low < count - 1)
        sort<<<1, 1, 0, cudaStreamFireAndForget>>>(keys + low, count - low);
}

__global__ void count_up(int *words) { words[blockIdx.x * blockDim.x + threadIdx.x] = blockIdx.x * blockDim.x + threadIdx.x; }
__global__ void discard(int *words) { EXPECT(cudaFree(words) == cudaSuccess); }

__global__ void copy(int *out)
{
    int *words;
    EXPECT(cudaMalloc(&words, 1 << 20) == cudaSuccess);
    count_up<<<1024, 256>>>(words);
    EXPECT(cudaMemsetAsync(words + 1, 1, 8) == cudaSuccess);
    EXPECT(cudaMemcpyAsync(out, words, 1 << 20, cudaMemcpyDeviceToDevice) == cudaSuccess);
    EXPECT(cudaMemcpy2DAsync(out + 10, 8, words + 100, 40, 4, 3, cudaMemcpyDeviceToDevice) == cudaSuccess);
    discard<<<1, 1>>>(words);
}

__global__ void speak(int depth)
{
    printf("depth %d\n", depth);
    if (depth == 0)
        speak<<<1, 1, 0, cudaStreamTailLaunch>>>(9);
    if (depth < 2)
        speak<<<1, 1>>>(depth + 1);
}

__global__ void fail() { count_up<<<1, 1>>>(nullptr); }

// One function serves both sides.
__host__ __device__ cudaError_t start(long *number)
{
    append<<<1, 1>>>(number, 8, 0);
    return cudaGetLastError();
}

__global__ void start_on_device(long *number) { EXPECT(start(number) == cudaSuccess); }

// It has no end, but for the limit of pending launches, which a tail launch does not count towards.
__global__ void descend(int *outcome, int depth, int tails)
{
    outcome[0] = depth;
    if (tails > 0)
        descend<<<1, 1, 0, cudaStreamTailLaunch>>>(outcome, depth, tails - 1);
    else
        descend<<<1, 1>>>(outcome, depth + 1, 0);
    if (cudaError_t status = cudaGetLastError())
        outcome[1] = status;
}

int main(int argc, char **)
{
    // FAULT: illegal memory access
    if (argc > 1) {
        fail<<<1, 1>>>();
        return finish();
    }
    send<<<2, 40>>>();

    // The host's functions keep their addresses, though kernels have overloads of them.
    std::unique_ptr<long, decltype(&cudaFree)> owner(shared_with_device<long>(20), cudaFree);
    auto copier = cudaMemcpyAsync;
    long *numbers = owner.get();
    order<<<20, 1>>>(numbers);
    start_on_device<<<1, 1>>>(numbers);
    start(numbers);
    copier(numbers + 1, numbers, sizeof *numbers, cudaMemcpyDefault, 0);
    wait_for_device();
    for (int i = 0; i < 20; i++)
        EXPECT(numbers[i] == (i < 2 ? 123456788 : 1234567));

    // A graph runs the whole family each time.
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    append<<<1, 1, 0, stream>>>(numbers + 2, 1, 2);
    append<<<1, 1, 0, stream>>>(numbers + 2, 2, 0);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&ready, graph, 0);
    cudaGraphLaunch(ready, stream);
    cudaGraphLaunch(ready, stream);
    wait_for_device();
    EXPECT(numbers[2] == 12345671212);

    int *words = shared_with_device<int>(1 << 18);
    std::generate(words, words + 1500, random_bits);
    sort<<<1, 1>>>(words, 1500);
    wait_for_device();
    EXPECT(std::is_sorted(words, words + 1500));

    copy<<<1, 1>>>(words);
    wait_for_device();
    EXPECT(words[2] == 0x01010101);
    EXPECT(words[14] == 120);
    EXPECT(words[3] == 3 && words[13] == 13 && words[262143] == 262143);

    descend<<<1, 1>>>(words, 0, 3000);
    wait_for_device();
    EXPECT(words[0] >= 2047 && words[0] <= 2048 && words[1] == cudaErrorLaunchPendingCountExceeded);

    // CHECK: depth 0
    // CHECK-NEXT: depth 1
    // CHECK-NEXT: depth 2
    // CHECK-NEXT: depth 9
    speak<<<1, 1>>>(0);
    return finish();
}
