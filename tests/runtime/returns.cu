// Which copies, fills and releases wait for a running kernel, and which return before it ends, as on an H100.
// RUN: %nvcc %s -o %t && %t
#include "Inputs/check.h"

#include <initializer_list>
#include <stdlib.h>

struct Gate {
    int is_open, has_started, has_ended;
};

static volatile Gate *gate;
static cudaStream_t own, apart;
__device__ char symbols[2][1024];

__global__ void hold(volatile Gate *gate, long long ticks, cudaTextureObject_t texture, float *texel)
{
    gate->has_started = 1;
    for (long long start = clock64(); !gate->is_open && clock64() - start < ticks;)
        continue;
    if (texture)
        *texel = tex1Dfetch<float>(texture, 0);
    gate->has_ended = 1;
    __threadfence_system();
}

// The kernel gives up soon if the call should wait for it, and otherwise only to turn a hang into a failure.
template <class Call>
static bool waits(bool should, cudaStream_t stream, Call call, cudaTextureObject_t texture = 0, float *texel = nullptr)
{
    gate->is_open = gate->has_started = gate->has_ended = 0;
    hold<<<1, 1, 0, stream>>>(gate, should ? 5000000 : 30000000000, texture, texel);
    while (!gate->has_started)
        cudaStreamQuery(stream);
    OK(call());
    bool has_waited = gate->has_ended;
    gate->is_open = 1;
    OK(cudaDeviceSynchronize());
    return has_waited;
}

#define WAITS(should, stream, ...) EQUAL(waits(should, stream, [&] { return __VA_ARGS__; }), should)

enum { PAGEABLE, PINNED, MANAGED, DEVICE, SYMBOL, PLACES };
static char *memory[PLACES][2];
static const size_t BYTES = 1 << 20;

static void test_copies()
{
    for (int from = 0; from < PLACES; from++)
        for (int to = 0; to < PLACES; to++) {
            char *a = memory[to][0], *b = memory[from][1];
            bool is_for_host = to == PAGEABLE || (to == PINNED && from <= PINNED);
            int before = failures;
            WAITS(to < DEVICE || from < DEVICE, 0, cudaMemcpy(a, b, 4, cudaMemcpyDefault));
            WAITS(is_for_host, own, cudaMemcpyAsync(a, b, 4, cudaMemcpyDefault, own));
            WAITS(is_for_host, own, cudaMemcpy2DAsync(a, 64, b, 64, 8, 4, cudaMemcpyDefault, own));
            if (failures > before)
                fprintf(stderr, "those were from place %d to place %d\n", from, to);
        }
    for (int to = PINNED; to < PLACES; to++) {
        WAITS(to < DEVICE, 0, cudaMemset(memory[to][0], 0, 4));
        WAITS(false, own, cudaMemsetAsync(memory[to][0], 0, 4, own));
    }
}

// A copy waits if its direction calls managed memory the host's.
static void test_directions()
{
    char *pinned = memory[PINNED][0], *managed = memory[MANAGED][0], *other = memory[MANAGED][1];
    WAITS(false, own, cudaMemcpyAsync(managed, pinned, 4, cudaMemcpyHostToDevice, own));
    WAITS(true, own, cudaMemcpyAsync(managed, pinned, 4, cudaMemcpyDeviceToHost, own));
    WAITS(true, own, cudaMemcpyAsync(pinned, managed, 4, cudaMemcpyHostToDevice, own));
    WAITS(false, own, cudaMemcpyAsync(pinned, managed, 4, cudaMemcpyDeviceToHost, own));
    WAITS(true, own, cudaMemcpyAsync(managed, memory[DEVICE][0], 4, cudaMemcpyDeviceToHost, own));
    WAITS(true, own, cudaMemcpyAsync(memory[DEVICE][0], managed, 4, cudaMemcpyHostToDevice, own));
    WAITS(true, own, cudaMemcpyAsync(managed, other, 4, cudaMemcpyHostToDevice, own));
    WAITS(false, own, cudaMemcpyAsync(managed, other, 4, cudaMemcpyDeviceToDevice, own));
}

// A large pageable source has been read when the call returns, though its stream is busy.
static void test_staging()
{
    char *source = memory[PAGEABLE][0], last = 0;
    for (char round = 1; round <= 6; round++) {
        source[BYTES - 1] = round;
        WAITS(false, own, [&] {
            cudaError_t status = cudaMemcpyAsync(memory[DEVICE][0], source, BYTES, cudaMemcpyHostToDevice, own);
            source[BYTES - 1] = 0;
            return status;
        }());
        OK(cudaMemcpy(&last, memory[DEVICE][0] + BYTES - 1, 1, cudaMemcpyDeviceToHost));
        EQUAL(last, round);
    }
}

static void test_releases()
{
    void *block;
    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource = {};
    cudaSurfaceObject_t surface;
    WAITS(false, apart, cudaMalloc(&block, 64));
    WAITS(true, apart, cudaFree(block));
    OK(cudaMallocAsync(&block, 64, own));
    WAITS(false, apart, cudaFree(block));
    WAITS(false, apart, cudaMallocArray(&array, &format, 8, 8, cudaArraySurfaceLoadStore));
    resource.res.array.array = array;
    WAITS(false, apart, cudaCreateSurfaceObject(&surface, &resource));
    WAITS(false, apart, cudaDestroySurfaceObject(surface));
    WAITS(true, apart, cudaFreeArray(array));
}

// The kernel reads the texture after the host has destroyed it.
static void test_texture_in_use()
{
    float seven = 7, *texel = (float *)memory[PINNED][0];
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {memory[DEVICE][0], cudaCreateChannelDesc<float>(), 1024};
    cudaTextureDesc sampling = {};
    cudaTextureObject_t texture;
    OK(cudaMemcpy(memory[DEVICE][0], &seven, sizeof seven, cudaMemcpyHostToDevice));
    OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    HOLDS(!waits(false, apart, [&] { return cudaDestroyTextureObject(texture); }, texture, texel));
    EQUAL(*texel, 7);
}

int main()
{
    OK(cudaMallocHost((Gate **)&gate, sizeof *gate));
    OK(cudaStreamCreate(&own));
    OK(cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking));
    OK(cudaGetSymbolAddress((void **)&memory[SYMBOL][0], symbols));
    memory[SYMBOL][1] = memory[SYMBOL][0] + sizeof *symbols;
    for (int i : {0, 1}) {
        memory[PAGEABLE][i] = (char *)calloc(BYTES, 1);
        OK(cudaMallocHost(&memory[PINNED][i], BYTES));
        OK(cudaMallocManaged(&memory[MANAGED][i], BYTES));
        OK(cudaMalloc(&memory[DEVICE][i], BYTES));
    }
    test_copies();
    test_directions();
    test_staging();
    test_releases();
    test_texture_in_use();
    OK(cudaSetDeviceFlags(cudaDeviceSyncMemops));
    WAITS(true, 0, cudaMemset(memory[DEVICE][0], 0, 4));
    return finish();
}
