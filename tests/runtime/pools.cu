// Pools reuse what has been freed, whatever its size, as soon as the order of the streams allows and no sooner.
// RUN: %nvcc %s -o %t && timeout 60 %t
// RUN: env HEDDLE_CPU_DEVICES=2 HEDDLE_THREADS=1 timeout 60 %t
#include "Inputs/check.h"

#include <random>
#include <vector>

static const size_t MIB = 1 << 20;

__global__ void await(volatile int *flag)
{
    while (!*flag)
        continue;
}

__global__ void verify(const unsigned char *bytes, size_t count, unsigned char value, int *wrong)
{
    for (size_t i = threadIdx.x; i < count; i += blockDim.x)
        if (bytes[i] != value)
            *wrong = 1;
}

static cudaMemPool_t pool;
static cudaStream_t first, second;
static cudaEvent_t event;
static int *flag;

static size_t figure(cudaMemPoolAttr which)
{
    unsigned long long value = 0;
    OK(cudaMemPoolGetAttribute(pool, which, &value));
    return value;
}

static void set(cudaMemPoolAttr which, unsigned long long value)
{
    OK(cudaMemPoolSetAttribute(pool, which, &value));
}

static char *take(size_t bytes, cudaStream_t stream)
{
    char *memory = nullptr;
    OK(cudaMallocFromPoolAsync(&memory, bytes, pool, stream));
    return memory;
}

// Nothing in the first stream runs meanwhile. Returns the most that the pool reserved.
template <class F> static size_t held_up(F work)
{
    set(cudaMemPoolAttrReservedMemHigh, 0);
    *flag = 0;
    await<<<1, 1, 0, first>>>(flag);
    work();
    *(volatile int *)flag = 1;
    OK(cudaDeviceSynchronize());
    EQUAL(figure(cudaMemPoolAttrUsedMemCurrent), 0);
    EQUAL(figure(cudaMemPoolAttrReservedMemCurrent), 0);
    return figure(cudaMemPoolAttrReservedMemHigh);
}

static void pass(cudaStream_t from, cudaStream_t to)
{
    OK(cudaEventRecord(event, from));
    OK(cudaStreamWaitEvent(to, event));
}

static void check_reuse()
{
    for (long change : {-4000, 4000, 1 << 20})
        HOLDS(held_up([=] {
                  for (long step = 0; step < 40; step++)
                      OK(cudaFreeAsync(take(32 * MIB + step * change, first), first));
              }) <= 256 * MIB);
    EQUAL(held_up([] {
              OK(cudaFreeAsync(take(64 * MIB, first), first));
              char *parts[7];
              for (char *&part : parts)
                  part = take(8 * MIB, first);
              for (int i : {3, 0, 6, 1, 5, 2, 4})
                  OK(cudaFreeAsync(parts[i], first));
              OK(cudaFreeAsync(take(64 * MIB, first), first));
          }),
          64 * MIB);
    HOLDS(held_up([] {
              for (int step = 0; step < 40; step++) {
                  char *memory = take(32 * MIB, first);
                  pass(first, second);
                  OK(cudaFreeAsync(memory, second));
                  pass(second, first);
              }
          }) <= 64 * MIB);
    held_up([] {
        char *early = take(MIB, first);
        pass(first, second);
        OK(cudaFreeAsync(early, first));
        char *other = take(MIB, second);
        HOLDS(other != early);
        OK(cudaFreeAsync(other, second));
    });
}

static void check_threshold()
{
    set(cudaMemPoolAttrReleaseThreshold, 64 * MIB);
    char *parts[4];
    for (char *&part : parts)
        part = take(32 * MIB, first);
    for (char *part : parts)
        OK(cudaFreeAsync(part, first));
    OK(cudaEventRecord(event, first));
    OK(cudaEventSynchronize(event));
    EQUAL(figure(cudaMemPoolAttrReservedMemCurrent), 64 * MIB);
    set(cudaMemPoolAttrReservedMemHigh, 0);
    EQUAL(figure(cudaMemPoolAttrReservedMemHigh), 64 * MIB);
    set(cudaMemPoolAttrReleaseThreshold, 0);
    OK(cudaStreamSynchronize(first));
    EQUAL(figure(cudaMemPoolAttrReservedMemCurrent), 0);
}

// What a pool only keeps is there for cudaMalloc. None of it is touched.
static void check_shortage()
{
    size_t available, total;
    void *plain;
    OK(cudaMemGetInfo(&available, &total));
    set(cudaMemPoolAttrReleaseThreshold, ~0ULL);
    OK(cudaFreeAsync(take(available / 3 * 2, first), first));
    OK(cudaStreamSynchronize(first));
    OK(cudaMalloc(&plain, available / 3 * 2));
    OK(cudaFree(plain));
    set(cudaMemPoolAttrReleaseThreshold, 0);
}

// Each allocation keeps its own bytes, while others come and go around it.
static void check_contents()
{
    struct Block {
        char *start;
        size_t bytes;
    } blocks[32] = {};
    std::mt19937 random(1);
    *flag = 0;
    for (int step = 0; step < 3000 + 32; step++) {
        int i = step < 3000 ? random() % 32 : step - 3000;
        cudaStream_t stream = i % 2 ? first : second;
        Block &block = blocks[i];
        if (block.start)
            verify<<<1, 32, 0, stream>>>((unsigned char *)block.start, block.bytes, i, flag);
        OK(cudaFreeAsync(block.start, stream));
        if (random() % 8 == 0)
            pass(stream, i % 2 ? second : first);
        block.bytes = step < 3000 ? 1 + random() % (256 << random() % 9) : 0;
        block.start = take(block.bytes, stream);
        if (block.start)
            OK(cudaMemsetAsync(block.start, i, block.bytes, stream));
    }
    OK(cudaDeviceSynchronize());
    EQUAL(*flag, 0);
    EQUAL(figure(cudaMemPoolAttrReservedMemCurrent), 0);
}

static void check_pool_of_stream()
{
    int count;
    cudaStream_t stream;
    void *memory;
    cudaPointerAttributes about;
    OK(cudaGetDeviceCount(&count));
    OK(cudaSetDevice(count - 1));
    OK(cudaStreamCreate(&stream));
    OK(cudaSetDevice(0));
    OK(cudaMallocAsync(&memory, 4096, stream));
    OK(cudaPointerGetAttributes(&about, memory));
    EQUAL(about.device, count - 1);
    OK(cudaFreeAsync(memory, stream));
    OK(cudaStreamDestroy(stream));
}

int main()
{
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    OK(cudaMemPoolCreate(&pool, &properties));
    OK(cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking));
    OK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
    OK(cudaEventCreate(&event));
    OK(cudaMallocHost(&flag, sizeof *flag));
    check_reuse();
    check_threshold();
    check_shortage();
    check_contents();
    check_pool_of_stream();
    char *survivor = take(MIB, first);
    OK(cudaMemPoolDestroy(pool));
    OK(cudaMemsetAsync(survivor, 0, MIB, first));
    OK(cudaFree(survivor));
    FAILS(cudaMemPoolTrimTo(pool, 0), InvalidValue);
    return finish();
}
