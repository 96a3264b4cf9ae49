// Bad accesses in kernels, beside their harmless neighbours.
// RUN: %nvcc -w %s -o %t
// RUN: not %heddle check --json %t.json %t 2>&1 | FileCheck %s
// RUN: %python %S/Inputs/expect.py %s %t.json
#include <cstdio>
#include <cstdlib>

__constant__ int weights[4];
__device__ int table[8];
struct Record { char tag; int count : 7, rest : 25; double value; };
struct View { float *data; };

// CHECK: error[out-of-bounds]: a read of 4 bytes starts 4 bytes before a device buffer of 256 bytes
// CHECK: memory.cu:[[#@LINE+7]]:{{[0-9]+}}, in bounds
// CHECK: ^ read by thread 0 of block 0
// CHECK: cudaMalloc(&a, 256);
// CHECK-NEXT: ^ allocated here
__global__ void bounds(float *a, float *b, long distance, int four)
{
    int t = threadIdx.x;
    float sum = a[t - 1]; // BUG: out-of-bounds
    sum += a[distance]; // BUG: out-of-bounds
    sum += weights[four]; // BUG: out-of-bounds
    sum += table[2 * four]; // BUG: out-of-bounds
    extern __shared__ float dynamic[];
    __shared__ float left[16], right[16];
    dynamic[t] = 1; // BUG: out-of-bounds
    (t & 1 ? left : right)[16] = 0; // BUG: out-of-bounds
    float local[4] = {};
    local[4] = 1; // BUG: out-of-bounds
    const int primes[] = {2, 3, 5, 7};
    sum += primes[four]; // BUG: out-of-bounds
    double2 wide = *(double2 *)(a + 2); // BUG: misaligned
    b[t] = sum + local[t & 3] + wide.x;
}

// CHECK: error[host-pointer]
__global__ void pointers(View host, float *freed, float *out)
{
    *out = host.data[1]; // BUG: host-pointer
    *freed = 1; // BUG: use-after-free
    int *block = (int *)malloc(8);
    block[2] = 1; // BUG: out-of-bounds
    free(block);
    block[0] = 1; // BUG: use-after-free
    free(block); // BUG: bad-free
    *(int *)malloc(4) = 0; // BUG: leak
}

// CHECK: error[uninitialized]: byte 0 of a device buffer of 128 bytes is used, but nothing has written it
__global__ void unwritten(float *fresh, int *counter, Record *records, float *out, int zero)
{
    __shared__ float tile[32];
    int t = threadIdx.x;
    if (fresh[t] > 0) // BUG: uninitialized
        out[t] = 1;
    tile[t] = fresh[t];
    __syncthreads();
    out[t] = 2 * tile[31 - t]; // BUG: uninitialized
    float kept[2];
    kept[zero] = fresh[t]; // BUG: uninitialized
    out[t] += kept[0];
    atomicAdd(counter, 1); // BUG: uninitialized

    __syncthreads();
    tile[t] += 1;
    tile[t] = t < 8 ? 1 : 3 * fresh[t]; // BUG: uninitialized
    __syncthreads();
    if (t == 0)
        out[0] = tile[9];
    __syncthreads();

    float unused = fresh[t] + 1;
    out[t] = zero ? unused : 0;
    records[t].count = t;
    Record copy = records[t];
    out[t] = copy.count;
    sincosf(1.0f, &out[t], &tile[31 - t]);
}

__device__ int depth(const int *outer, int n)
{
    int mine[2] = {outer[0] + 1, 0};
    return n ? depth(mine, n - 1) : mine[0];
}

__global__ void sound(char *text, int *out)
{
    const char *words[] = {"no", "yes"};
    for (int i = 0; i < 4; i++)
        text[i] = words[out != nullptr][i];
    int start = 0;
    printf("%s %d\n", text, depth(&start, 5));
}

int main()
{
    float *a, *b, *fresh, *freed, host[4] = {};
    int *counter;
    Record *records;
    cudaMalloc(&a, 256);
    cudaMalloc(&b, 256);
    cudaMalloc(&fresh, 128);
    cudaMalloc(&counter, 4);
    cudaMalloc(&records, 32 * sizeof(Record));
    cudaMallocAsync(&freed, 4, 0);
    cudaFreeAsync(freed, 0);
    cudaMemset(a, 0, 256);
    bounds<<<1, 16, 16>>>(a, b, b - a, 4);
    pointers<<<1, 1>>>({host}, freed, b);
    unwritten<<<1, 32>>>(fresh, counter, records, b, 0);
    sound<<<1, 1>>>((char *)b, counter);
    void *buffers[] = {a, b, fresh, counter, records};
    for (void *buffer : buffers)
        cudaFree(buffer);
}
