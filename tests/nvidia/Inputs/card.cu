// What the back end for NVIDIA's GPUs must get right, beyond the programs that the CPU's tests share.
#include "../../device/Inputs/check.h"

#define OK(call) EXPECT((call) == cudaSuccess)

struct Link {
    Link *next;
    int *counter;
    int value;
};

__managed__ int visits = 5;
__managed__ int *managed_pointer = &visits;
extern __device__ Link last;
__device__ Link first = {&last, &visits, 1};
__device__ Link last = {&first, nullptr, 2};
__constant__ int table[4] = {1, 2, 3, 4};
__device__ const int *inner = &table[2];
__device__ const char *words[] = {"warp", "weft"};
__device__ int 变量 = 7;

__global__ void 指针()
{
    EXPECT(first.next->next == &first && first.next->value == 2 && first.value == 1);
    EXPECT(*inner == 3 && words[1][1] == 'e' && 变量 == 7 && managed_pointer == &visits);
    ++*first.counter;
}

static void test_variables()
{
    int before = visits;
    指针<<<1, 1>>>();
    wait_for_device();
    EXPECT(visits == before + 1);
    int eight = 8;
    OK(cudaMemcpyToSymbol(变量, &eight, sizeof eight));
}

__global__ void fill(int *values, int value)
{
    values[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

static void test_host_memory()
{
    static int own[256];
    int *mapped;
    OK(cudaHostRegister(own, sizeof own, cudaHostRegisterMapped));
    OK(cudaHostGetDevicePointer((void **)&mapped, own, 0));
    fill<<<1, 256>>>(mapped, 3);
    wait_for_device();
    EXPECT(own[255] == 3);
    OK(cudaHostUnregister(own));

    int *managed = shared_with_device<int>(256);
    OK(cudaMemAdvise(managed, 1024, cudaMemAdviseSetPreferredLocation, {cudaMemLocationTypeDevice, 0}));
    OK(cudaMemPrefetchAsync(managed, 1024, {cudaMemLocationTypeDevice, 0}, 0));
    fill<<<1, 256>>>(managed, 4);
    OK(cudaMemPrefetchAsync(managed, 1024, {cudaMemLocationTypeHost, 0}, 0));
    wait_for_device();
    EXPECT(managed[255] == 4);
}

static void test_streams()
{
    int *values, seen[256] = {};
    OK(cudaMallocAsync(&values, sizeof seen, cudaStreamPerThread));
    fill<<<1, 256, 0, cudaStreamPerThread>>>(values, 6);
    OK(cudaMemcpyAsync(seen, values, sizeof seen, cudaMemcpyDefault, cudaStreamPerThread));
    OK(cudaFreeAsync(values, cudaStreamPerThread));
    OK(cudaLaunchHostFunc(cudaStreamPerThread, [](void *data) { ++*(int *)data; }, seen));
    OK(cudaStreamSynchronize(cudaStreamPerThread));
    EXPECT(seen[0] == 7 && seen[255] == 6);
}

__global__ void __launch_bounds__(128) use_shared(int count)
{
    extern __shared__ int dynamic[];
    dynamic[count - 1 - threadIdx.x] = threadIdx.x;
    EXPECT(__syncthreads_count(threadIdx.x < 5) == 5 && dynamic[count - 2] == 1);
}

__global__ void use_heap(size_t bytes)
{
    void *volatile memory = malloc(bytes);
    EXPECT(memory != nullptr);
    free(memory);
}

static void test_resources()
{
    cudaDeviceProp card;
    OK(cudaGetDeviceProperties(&card, 0));
    EXPECT(!strstr(card.name, "CPU") && card.multiProcessorCount > 0 && !card.clusterLaunch);
    int most = card.sharedMemPerBlockOptin, blocks = 0;
    use_shared<<<1, 32, most>>>(most / 4);
    EXPECT(cudaGetLastError() == cudaErrorInvalidValue);
    OK(cudaFuncSetAttribute(use_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, most));
    use_shared<<<1, 32, most>>>(most / 4);
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, use_shared, 32, most));
    cudaFuncAttributes attributes;
    OK(cudaFuncGetAttributes(&attributes, use_shared));
    EXPECT(blocks == 1 && attributes.maxThreadsPerBlock == 128 && attributes.numRegs > 0);
    use_heap<<<1, 1>>>(20 << 20);
    wait_for_device();
}

__global__ void use_subnormal(float tiny)
{
#ifdef FAST
    EXPECT(__float_as_int(tiny * 2) == 0);
#else
    EXPECT(__float_as_int(tiny * 2) != 0);
#endif
    EXPECT(fabsf(expf(tiny + 1) / sqrtf(tiny + 4) - 1.3591409f) < 1e-6f);
}

// NVIDIA's assembler misreads the plain forms of these.
__global__ void use_narrow_operations(unsigned char *bytes, float x, short least)
{
    bytes[0] = __float_as_int(x + x);
    bytes[1] = __double_as_longlong(x * 3.000000001);
    ((short *)bytes)[1] = __float_as_int(x * x);
    bytes[4] = (short)-least < 0;
    bytes[5] = (short)abs(least) < 0;
}

static void test_errata()
{
    unsigned char *bytes = shared_with_device<unsigned char>(6);
    float x = 1.7f;
    use_narrow_operations<<<1, 1>>>(bytes, x, -32768);
    wait_for_device();
    EXPECT(bytes[0] == (unsigned char)__builtin_bit_cast(int, x + x));
    EXPECT(bytes[1] == (unsigned char)__builtin_bit_cast(long long, x * 3.000000001));
    EXPECT(((short *)bytes)[1] == (short)__builtin_bit_cast(int, x * x) && bytes[4] && bytes[5]);
}

struct Box {
    unsigned x, y, z;
};

// It is short enough to have a twin that merges blocks.
__global__ void add_own_index(unsigned *cells, Box box, unsigned *sides)
{
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y, z = blockIdx.z;
    if (x >= box.x || y >= box.y || z >= box.z)
        return;
    unsigned cell = (z * box.y + y) * box.x + x;
    cells[cell] += cell + 1;
    *sides = gridDim.x + 3 * gridDim.y + 5 * gridDim.z;
}

// The grids are ragged, and some are larger or smaller than the box.
static void test_merged_blocks()
{
    const struct {
        dim3 grid;
        Box box;
    } launches[] = {{{50001, 1, 1}, {100001, 1, 1}}, {{50001, 1, 1}, {100020, 1, 1}}, {{203, 250, 1}, {405, 247, 1}}, {{9, 70, 81}, {17, 70, 83}}};
    for (auto [grid, box] : launches) {
        unsigned count = box.x * box.y * box.z, wrong = 0, *cells = shared_with_device<unsigned>(count + 1);
        add_own_index<<<grid, 2>>>(cells, box, cells + count);
        wait_for_device();
        for (unsigned cell = 0; cell < count; cell++)
            wrong += cells[cell] != (cell % box.x < 2 * grid.x && cell / box.x / box.y < grid.z ? cell + 1 : 0);
        EXPECT(wrong == 0 && cells[count] == grid.x + 3 * grid.y + 5 * grid.z);
    }
}

int main()
{
    for (int round = 0; round < 2; round++) {
        OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
        test_variables();
        test_host_memory();
        test_streams();
        test_errata();
        test_merged_blocks();
        test_resources();
        use_subnormal<<<1, 1>>>(1e-40f);
        wait_for_device();
        OK(cudaDeviceReset());
    }
    return finish();
}
