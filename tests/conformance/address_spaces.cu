// Which space a pointer is in, however it came about: as bits for global, shared, local, constant and grid constant. CUDA only.
#include <cstdio>
#include <cstdlib>

struct Pair {
    int values[4];
};

__constant__ int table[4] = {1, 2, 3, 4};
__constant__ int elsewhere[4];
__device__ int variable[4];
__managed__ int managed[4];
__device__ const int fixed[4] = {5, 6, 7, 8};
__device__ const int *left_behind;

enum { ORIGINS = 15, WAYS = 5, THREADS = 64 };
const char *const origins[ORIGINS] = {"argument", "variable", "managed", "heap", "literal", "null", "shared",
                                      "dynamic shared", "local", "parameter", "constant", "another kernel's constant",
                                      "the host's address of a constant", "const variable", "grid constant"};

#define IS_IN(space, pointer, answer) \
    asm("{ .reg .pred p; isspacep." space " p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(answer) : "l"(pointer))

__device__ __forceinline__ unsigned ask(const void *p)
{
    return __isGlobal(p) | __isShared(p) << 1 | __isLocal(p) << 2 | __isConstant(p) << 3 | __isGridConstant(p) << 4;
}

__device__ unsigned ask_in_ptx(const void *p)
{
    unsigned global, shared, local, constant, parameter;
    IS_IN("global", p, global);
    IS_IN("shared", p, shared);
    IS_IN("local", p, local);
    IS_IN("const", p, constant);
    IS_IN("param", p, parameter);
    return global | shared << 1 | local << 2 | constant << 3 | parameter << 4;
}

// Each level adds an array of its own, which the next must find to be local.
__device__ __noinline__ unsigned descend(const void *p, const int *above, int depth)
{
    int own[3] = {depth, depth, depth};
    if (above && (!__isLocal(above) || __isGlobal(above)))
        return 32;
    return depth ? descend(p, own + depth % 3, depth - 1) + own[depth % 3] - depth : ask(p);
}

__global__ void leave() { left_behind = elsewhere + 1; }

template <int way>
__global__ void spaces(unsigned *out, const void *volatile *memory, int one, Pair pair, const __grid_constant__ Pair grid)
{
    __shared__ int tile[THREADS];
    extern __shared__ int dynamic[];
    int t = threadIdx.x, local[4] = {t, t, t, t}, *heap = (int *)malloc(8);
    const void *volatile hidden = grid.values + one; // nvcc takes any choice that includes it for a grid constant
    const void *parameter = way == 0 ? grid.values + one : hidden;
#define POINTERS(X) \
    X(0, out + t) X(1, variable + one) X(2, managed + one) X(3, heap) X(4, &"text"[one]) X(5, memory[THREADS]) \
    X(6, tile + t) X(7, dynamic + t) X(8, local + one) X(9, pair.values + one) X(10, table + 3 * one) \
    X(11, left_behind) X(12, memory[THREADS + 1]) X(13, fixed + one) X(14, parameter)
#define DIRECTLY(number, pointer) if (t % ORIGINS == number) out[t] = ask(pointer);
#define CHOOSE(number, pointer) t % ORIGINS == number ? (const void *)(pointer) :
    const void *chosen = POINTERS(CHOOSE) nullptr;
    if (way == 0) {
        POINTERS(DIRECTLY)
    } else if (way == 1) {
        out[t] = ask(chosen);
    } else if (way == 2) {
        out[t] = ask_in_ptx(chosen);
    } else if (way == 3) {
        memory[t] = chosen;
        __syncthreads();
        out[t] = ask(memory[t]);
    } else {
        out[t] = descend(chosen, nullptr, 3 * one);
    }
    free(heap);
}

int main()
{
    unsigned *out;
    const void **memory;
    cudaMallocManaged(&out, WAYS * THREADS * sizeof *out);
    cudaMallocManaged(&memory, (THREADS + 2) * sizeof *memory);
    memory[THREADS] = nullptr;
    cudaGetSymbolAddress((void **)&memory[THREADS + 1], elsewhere);
    leave<<<1, 1>>>();
#define LAUNCH(way) spaces<way><<<1, THREADS, THREADS * sizeof(int)>>>(out + way * THREADS, memory, 1, {}, {})
    LAUNCH(0), LAUNCH(1), LAUNCH(2), LAUNCH(3), LAUNCH(4);
    printf("status %d\n", cudaDeviceSynchronize());
    for (int origin = 0; origin < ORIGINS; origin++) {
        printf("%s:", origins[origin]);
        for (int way = 0; way < WAYS; way++)
            printf(" %u %u", out[way * THREADS + origin], out[way * THREADS + 3 * ORIGINS + origin]);
        puts("");
    }
}
