// Allocation, copies, fills, symbols and pools, with the errors for their misuse.
// RUN: %nvcc %s -o %t && %t && env HEDDLE_THREADS=5 %t
#include "Inputs/check.h"
#include <algorithm>
#include <numeric>
#include <vector>

__constant__ int table[4] = {1, 2, 3, 4};
__device__ int counter = 10;
__device__ int *link_to_counter = &counter;
__managed__ int tally = 7;

__global__ void use_variables() { *link_to_counter += table[3], tally++; }
__global__ void add(int *p, int n) { p[threadIdx.x] += n; }

static int read(const int *p)
{
    int value = -1;
    OK(cudaMemcpy(&value, p, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

static void allocation()
{
    std::vector<char *> blocks;
    std::vector<size_t> sizes;
    for (size_t size = 1; size < 6 << 20; size += size / 2 + 1)
        sizes.push_back(size);
    for (size_t size : {(2 << 20) - 1, 2 << 20, 65536, 65536})
        sizes.push_back(size);
    for (int round = 0; round < 2; round++, blocks.clear()) {
        for (size_t size : sizes) {
            char *p;
            OK(cudaMalloc(&p, size));
            EQUAL((size_t)p % 256, 0);
            OK(cudaMemset(p, blocks.size(), size));
            blocks.push_back(p);
        }
        for (size_t i = 0; i < sizes.size(); i++) {
            std::vector<char> copy(sizes[i]);
            OK(cudaMemcpy(copy.data(), blocks[i], sizes[i], cudaMemcpyDefault));
            EQUAL(std::count(copy.begin(), copy.end(), (char)i), sizes[i]);
            OK(cudaFree(blocks[i]));
        }
    }

    char *p = (char *)1, *pinned;
    size_t before, after, total, pitch;
    OK(cudaMalloc(&p, 0));
    HOLDS(p == nullptr);
    FAILS(cudaMalloc(nullptr, 4), InvalidValue);
    FAILS(cudaMalloc(&p, ~size_t(0)), MemoryAllocation);
    FAILS(cudaMallocManaged(&p, 4, 0), InvalidValue);
    FAILS(cudaHostAlloc(&p, 4, 64), InvalidValue);
    HOLDS(cudaMallocPitch(&p, &pitch, 1ull << 40, 1ull << 40) != cudaSuccess);
    OK(cudaMemGetInfo(&before, &total));
    OK(cudaMalloc(&p, 64 << 20));
    OK(cudaMemGetInfo(&after, &total));
    HOLDS(after < before && before <= total);
    OK(cudaMallocHost(&pinned, 16));
    FAILS(cudaFree(p + 256), InvalidValue);
    FAILS(cudaFree(pinned), InvalidValue);
    FAILS(cudaFreeHost(p), InvalidValue);
    OK(cudaFreeHost(pinned));
    FAILS(cudaFreeHost(pinned), InvalidValue);
    OK(cudaFree(p));
    FAILS(cudaFree(p), InvalidValue);
}

static void registration()
{
    alignas(4096) static int page[2048];
    int *mapped;
    unsigned flags;
    FAILS(cudaHostUnregister(page), HostMemoryNotRegistered);
    OK(cudaHostRegister(page, sizeof page, cudaHostRegisterMapped));
    FAILS(cudaHostRegister(page + 1024, 16, 0), HostMemoryAlreadyRegistered);
    OK(cudaHostGetDevicePointer(&mapped, page + 1, 0));
    OK(cudaHostGetFlags(&flags, page));
    EQUAL(flags, cudaHostRegisterMapped);
    add<<<1, 1>>>(mapped, 5);
    OK(cudaDeviceSynchronize());
    EQUAL(page[1], 5);
    FAILS(cudaHostUnregister(page + 1), InvalidValue);
    OK(cudaHostUnregister(page));
}

static void copies()
{
    const size_t count = 1000003, bytes = count * sizeof(int);
    std::vector<int> in(count + 1), out(count + 1);
    std::iota(in.begin(), in.end(), 0);
    int *a, *b;
    OK(cudaMalloc(&a, bytes));
    OK(cudaMalloc(&b, bytes));
    OK(cudaMemcpy(a, in.data(), bytes, cudaMemcpyHostToDevice));
    OK(cudaMemcpy(b, a, bytes, cudaMemcpyDeviceToDevice));
    OK(cudaMemcpy(out.data(), b, bytes, cudaMemcpyDeviceToHost));
    HOLDS(std::equal(in.begin(), in.end() - 1, out.begin()) && out.back() == 0);

    FAILS(cudaMemcpy(a, in.data(), bytes + 4, cudaMemcpyHostToDevice), InvalidValue);
    FAILS(cudaMemcpy(out.data(), a + 1, bytes, cudaMemcpyDeviceToHost), InvalidValue);
    FAILS(cudaMemset(a + 1, 0, bytes), InvalidValue);
    FAILS(cudaMemcpy(a, nullptr, 4, cudaMemcpyHostToDevice), InvalidValue);
    FAILS(cudaMemcpy(a, b, 4, (cudaMemcpyKind)7), InvalidMemcpyDirection);
    FAILS(cudaMemcpy(out.data(), in.data(), 4, cudaMemcpyHostToDevice), InvalidValue);
    FAILS(cudaMemcpy(out.data(), in.data(), 4, cudaMemcpyDeviceToHost), InvalidValue);
    FAILS(cudaMemcpy(a, in.data(), 4, cudaMemcpyDeviceToHost), InvalidValue);
    FAILS(cudaMemcpy(out.data(), a, 4, cudaMemcpyHostToDevice), InvalidValue);
    FAILS(cudaMemset(out.data(), 0, 4), InvalidValue);
    OK(cudaMemcpy(b, a, 4, cudaMemcpyHostToDevice));
    OK(cudaMemcpy(b, a, 4, cudaMemcpyDeviceToHost));
    OK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
    OK(cudaMemcpyPeer(b, 0, a + 9, 0, 4));
    FAILS(cudaMemcpyPeer(b, 99, a, 0, 4), InvalidDevice);
    EQUAL(read(b), 9);
    EQUAL(read(a + 1), 1);
}

// Large enough that threads split it in the middle of rows.
static void volumes()
{
    const size_t width = 301, height = 97, depth = 41;
    std::vector<unsigned char> in(width * height * depth), out(in.size());
    for (size_t i = 0; i < in.size(); i++)
        in[i] = i % 251;
    cudaPitchedPtr volume;
    OK(cudaMalloc3D(&volume, make_cudaExtent(width, height, depth)));
    OK(cudaMemset3D(volume, 255, make_cudaExtent(width, height, depth)));
    cudaMemcpy3DParms up = {}, down = {};
    up.srcPtr = make_cudaPitchedPtr(in.data(), width, width, height);
    up.dstPtr = down.srcPtr = volume;
    up.dstPos = make_cudaPos(3, 2, 1);
    up.extent = make_cudaExtent(width - 3, height - 2, depth - 1);
    down.dstPtr = make_cudaPitchedPtr(out.data(), width, width, height);
    down.extent = make_cudaExtent(width, height, depth);
    up.kind = down.kind = cudaMemcpyDefault;
    OK(cudaMemcpy3DAsync(&up));
    OK(cudaMemcpy3D(&down));
    size_t wrong = 0;
    for (size_t i = 0; i < out.size(); i++) {
        bool copied = i % width >= 3 && i / width % height >= 2 && i >= width * height;
        wrong += out[i] != (copied ? in[i - 3 - 2 * width - width * height] : 255);
    }
    EQUAL(wrong, 0);
    cudaMemcpy3DPeerParms across = {};
    across.srcPtr = across.dstPtr = volume;
    across.srcPos = make_cudaPos(10, 2, 1);
    across.extent = make_cudaExtent(1, 1, 1);
    OK(cudaMemcpy3DPeer(&across));
    EQUAL(read((int *)volume.ptr) & 255, 7);
    up.dstPos.y++;
    FAILS(cudaMemcpy3D(&up), InvalidValue);
    FAILS(cudaMemcpy2D(out.data(), 4, volume.ptr, volume.pitch, 8, 2, cudaMemcpyDefault), InvalidPitchValue);
    FAILS(cudaMemset2D(volume.ptr, 4, 0, 8, 2), InvalidValue);
}

static void pools()
{
    cudaStream_t stream;
    cudaMemPool_t pool;
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    OK(cudaStreamCreate(&stream));
    OK(cudaMemPoolCreate(&pool, &properties));
    auto figure = [&](cudaMemPoolAttr which) {
        unsigned long long value = 0;
        OK(cudaMemPoolGetAttribute(pool, which, &value));
        return value;
    };
    unsigned long long all = ~0ull;
    OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &all));
    int *first, *second;
    OK(cudaMallocFromPoolAsync(&first, 1 << 20, pool, stream));
    EQUAL(figure(cudaMemPoolAttrUsedMemCurrent), 1 << 20);
    OK(cudaFreeAsync(first, stream));
    OK(cudaMallocFromPoolAsync(&second, 1 << 20, pool, stream));
    HOLDS(first == second);
    OK(cudaMemsetAsync(second, 0, 4, stream));
    add<<<1, 1, 0, stream>>>(second, 3);
    EQUAL(read(second), 3);
    OK(cudaFreeAsync(second, stream));
    OK(cudaStreamSynchronize(stream));
    EQUAL(figure(cudaMemPoolAttrUsedMemCurrent), 0);
    EQUAL(figure(cudaMemPoolAttrUsedMemHigh), 1 << 20);
    HOLDS(figure(cudaMemPoolAttrReservedMemCurrent) >= 1 << 20);
    OK(cudaMemPoolTrimTo(pool, 0));
    EQUAL(figure(cudaMemPoolAttrReservedMemCurrent), 0);
    FAILS(cudaFreeAsync(second, stream), InvalidValue);
    OK(cudaMemPoolDestroy(pool));

    OK(cudaMallocAsync(&first, 64, stream));
    OK(cudaFree(first));
    OK(cudaMalloc(&first, 64));
    OK(cudaFreeAsync(first, stream));
    OK(cudaDeviceGetDefaultMemPool(&pool, 0));
    FAILS(cudaMemPoolDestroy(pool), InvalidValue);
}

static void symbols()
{
    int value = 40, *address;
    for (int round = 0; round < 2; round++) {
        use_variables<<<1, 1>>>();
        OK(cudaMemcpyToSymbolAsync(table, &value, sizeof value, 3 * sizeof value));
        use_variables<<<1, 1>>>();
        OK(cudaGetSymbolAddress((void **)&address, counter));
        EQUAL(read(address), 54);
        EQUAL(tally, 9 + 2 * round); // a reset leaves managed variables alone
        FAILS(cudaFree(address), InvalidValue);
        FAILS(cudaMemcpyFromSymbol(&value, table, 4, 13), InvalidValue);
        FAILS(cudaMemcpyFromSymbol(&value, table, 4, 0, cudaMemcpyHostToDevice), InvalidMemcpyDirection);
        FAILS(cudaMemcpyToSymbol("table", &value, 4), InvalidSymbol);
        OK(cudaMalloc(&address, 4));
        OK(cudaDeviceReset());
        FAILS(cudaFree(address), InvalidValue);
    }
}

int main()
{
    EQUAL(tally, 7);
    allocation(), registration(), copies(), volumes(), pools(), symbols();
    return finish();
}
