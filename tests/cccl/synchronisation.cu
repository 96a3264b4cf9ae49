// libcu++'s atomics, barriers and pipelines. All but the lock vectorise, and none alarms the checker.
// RUN: %nvcc -arch=sm_80 %s -o %t && %both %t | FileCheck %s
// RUN: %heddle check %t lock 2>&1 | FileCheck %s --check-prefixes=CHECK,LOCK
// RUN: %nvcc -DNDEBUG %s -o %t && %t lock | FileCheck %s
// CHECK: atomics: cudaSuccess 32640
// CHECK: barrier: cudaSuccess 523776
// CHECK: pipeline: cudaSuccess 523776
// LOCK: lock: cudaSuccess 256
// LOCK: no findings
#include <cooperative_groups.h>
#include <cstdio>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/semaphore>
namespace cg = cooperative_groups;

enum { BLOCKS = 4, THREADS = 64, TILES = 4 };

__global__ void atomics(const int *in, int *total)
{
    __shared__ cuda::atomic<int, cuda::thread_scope_block> sum;
    if (threadIdx.x == 0)
        sum = 0;
    __syncthreads();
    sum.fetch_add(in[blockIdx.x * THREADS + threadIdx.x], cuda::memory_order_relaxed);
    __syncthreads();
    if (threadIdx.x == 0)
        cuda::atomic_ref<int, cuda::thread_scope_device>(*total) += sum.load();
}

__global__ void barrier(const int *in, int *total)
{
    __shared__ cuda::barrier<cuda::thread_scope_block> copied;
    __shared__ __align__(16) int tile[THREADS];
    auto block = cg::this_thread_block();
    if (block.thread_rank() == 0)
        init(&copied, block.size());
    block.sync();
    for (int i = 0; i < TILES; i++) {
        cuda::memcpy_async(block, tile, in + (blockIdx.x * TILES + i) * THREADS, sizeof tile, copied);
        copied.arrive_and_wait();
        atomicAdd(total, tile[THREADS - 1 - threadIdx.x]);
        block.sync();
    }
}

__global__ void pipeline(const int *in, int *total)
{
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    __shared__ int tiles[2][THREADS];
    auto block = cg::this_thread_block();
    auto pipe = cuda::make_pipeline(block, &state);
    for (int i = 0, fetched = 0; i < TILES; i++) {
        for (; fetched < TILES && fetched < i + 2; fetched++) {
            pipe.producer_acquire();
            cuda::memcpy_async(block, tiles[fetched % 2], in + (blockIdx.x * TILES + fetched) * THREADS, sizeof *tiles, pipe);
            pipe.producer_commit();
        }
        pipe.consumer_wait();
        atomicAdd(total, tiles[i % 2][threadIdx.x ^ 33]);
        pipe.consumer_release();
    }
}

__device__ cuda::binary_semaphore<cuda::thread_scope_device> semaphore(1);

__global__ void lock(const int *, int *total)
{
    semaphore.acquire();
    ++*total;
    semaphore.release();
}

int main(int argc, char **)
{
    int *in, *total;
    cudaMallocManaged(&in, BLOCKS * TILES * THREADS * sizeof *in), cudaMallocManaged(&total, sizeof *total);
    for (int i = 0; i < BLOCKS * TILES * THREADS; i++)
        in[i] = i;
    auto run = [&](const char *name, void (*kernel)(const int *, int *)) {
        *total = 0;
        kernel<<<BLOCKS, THREADS>>>(in, total);
        cudaError_t status = cudaDeviceSynchronize();
        printf("%s: %s %d\n", name, cudaGetErrorName(status), *total), fflush(stdout);
    };
    run("atomics", atomics);
    run("barrier", barrier);
    run("pipeline", pipeline);
    if (argc > 1)
        run("lock", lock);
    cudaFree(in), cudaFree(total);
}
