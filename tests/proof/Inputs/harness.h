/* The start of every program of random kernels: what the kernels call, and the host code that launches them.
 * Each launch prints hashes of all that it could write. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef unsigned uint;
typedef long long i64;
typedef unsigned long long u64;

template <class T> struct Triple {
    T x, y, z;
};

#ifdef __MUSACC__
#define cudaDeviceSynchronize musaDeviceSynchronize
#define cudaError_t musaError_t
#define cudaFree musaFree
#define cudaGetErrorName musaGetErrorName
#define cudaGetLastError musaGetLastError
#define cudaMalloc musaMalloc
#define cudaMallocManaged musaMallocManaged
#define cudaMemcpy musaMemcpy
#define cudaMemcpyDefault musaMemcpyDefault
#endif

#if defined(__CUDACC__) || defined(__MUSACC__) /* emulator.h has its own */
// clang-format off
#define LAUNCH(kernel, shape, ...) kernel<<<shape.grid, shape.block>>>(__VA_ARGS__)
// clang-format on
#define SHARED(type, name, count) __shared__ type name[count]
#define NAMED_BARRIER(number, threads) \
    asm volatile("barrier.sync %0, %1;" ::"r"(number), "r"(threads) : "memory")
#define POLL()

__device__ inline uint load_acquire(const uint *address)
{
    uint value;
    asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(value) : "l"(address) : "memory");
    return value;
}

__device__ inline void store_release(uint *address, uint value)
{
    asm volatile("st.release.gpu.u32 [%0], %1;" ::"l"(address), "r"(value) : "memory");
}
#endif

__device__ inline uint peek(const volatile uint *address)
{
    POLL();
    return *address;
}

__device__ inline void poke(volatile uint *address, uint value)
{
    *address = value;
}

__device__ inline uint fold(u64 value)
{
    return (uint)value + 3 * (uint)(value >> 32);
}

/* For the tensor cores. A word is two small whole numbers in bfloat16, so that every sum is exact. */
struct alignas(16) Line {
    uint words[4];
};

struct Sums {
    float at[4];
};

__device__ inline uint digits(uint x)
{
    return (x & 1 ? 0x3f80 : 0) | (x & 2 ? 0x4000 + (x & 4) * 16 : 0) << 16;
}

__device__ inline void fill_line(Line *line, uint x)
{
    for (int i = 0; i < 4; i++)
        line->words[i] = digits(x * 2654435761U >> (20 + 3 * i));
}

__device__ inline uint weigh(Sums s)
{
    return (uint)s.at[0] + 3 * (uint)s.at[1] + 5 * (uint)s.at[2] + 7 * (uint)s.at[3];
}

#if defined(__CUDACC__) || defined(__MUSACC__)
__device__ inline Sums mma(Sums s, uint upper, uint lower, uint flat)
{
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, "
                 "{%0, %1, %2, %3};"
                 : "+f"(s.at[0]), "+f"(s.at[1]), "+f"(s.at[2]), "+f"(s.at[3])
                 : "r"(upper), "r"(lower), "r"(flat));
    return s;
}

#define LOAD_TILES(form)                                                                  \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" form ".b16 {%0, %1, %2, %3}, [%4];"      \
                 : "=r"(d.words[0]), "=r"(d.words[1]), "=r"(d.words[2]), "=r"(d.words[3]) \
                 : "l"(line)                                                              \
                 : "memory")

template <bool is_transposed> __device__ inline Line load_tiles(const Line *line)
{
    Line d;
    if (is_transposed)
        LOAD_TILES(".trans");
    else
        LOAD_TILES("");
    return d;
}
#else
inline float digit_of(uint word, uint half)
{
    return __builtin_bit_cast(float, word >> 16 * half << 16);
}

inline Sums mma(Sums s, uint upper, uint lower, uint flat)
{
    uint lane = emulator::lane();
    for (uint i = 0; i < 4; i++)
        for (uint t = 0; t < 4; t++) {
            uint a = __shfl_sync(~0U, i < 2 ? upper : lower, lane / 4 * 4 + t, 32);
            uint b = __shfl_sync(~0U, flat, (lane % 4 * 2 + i % 2) * 4 + t, 32);
            s.at[i] += digit_of(a, 0) * digit_of(b, 0) + digit_of(a, 1) * digit_of(b, 1);
        }
    return s;
}

template <bool is_transposed> inline Line load_tiles(const Line *line)
{
    Line d = {};
    for (uint i = 0; i < 8; i++) {
        uint row = emulator::lane() / 4, column = emulator::lane() % 4 * 2 + i % 2;
        const Line *from =
            (const Line *)__shfl_sync(~0U, (u64)line, i / 2 * 8 + (is_transposed ? column : row), 32);
        uint along = is_transposed ? row : column;
        d.words[i / 2] |= (from->words[along / 2] >> along % 2 * 16 & 0xffff) << i % 2 * 16;
    }
    return d;
}
#endif

enum { INPUTS = 1 << 15, COMMON_PLANES = 5, ISLANDS = 5, SHORE = 2048, TABLE_WORDS = 64 };
enum Aliasing { APART, B_IS_A, B_FOLLOWS_A, B_IS_OUT, A_IS_OUT };

/* A plane has a word for each thread. The islands of `far` lie `pitch` bytes apart. */
struct Needs {
    size_t planes, tallies, scratch, pitch;
};

struct Shape {
    dim3 grid, block;
    uint u;
    Aliasing aliasing;
    size_t ballast_gib; /* of an allocation that nothing uses */
};

/* Heddle runs threads that cannot tell themselves apart as one, so the oracle gets only that one. */
inline Shape duplicated(Shape shape, uint along_y, uint along_z)
{
#if defined(__CUDACC__) || defined(__MUSACC__)
    shape.block.y *= along_y, shape.block.z *= along_z;
#endif
    return shape;
}

struct Numbers {
    int n;
    uint u, z;      /* z is 0, which the compiler cannot know */
    i64 step, leap; /* strides in bytes, which differ from launch to launch */
};

struct Launch : Shape {
    uint *in, *out, *a, *b, *tally, *scratch;
    u8 *far;
    Numbers *numbers;
    void *table;
};

/* Bit 30 is clear, so that no word is part of an infinity or a NaN. */
static void scramble(uint *words, size_t count, uint state)
{
    for (size_t i = 0; i < count; i++)
        words[i] = (state = state * 1664525 + 1013904223) >> (i % 3 * 9) & ~(1U << 30);
}

static uint digest(const uint *words, size_t count, uint hash = 0)
{
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ hash >> 15) * 2654435761U + words[i];
    return hash;
}

/* Holds zeros if there is no seed. */
struct Buffer {
    uint *words;
    size_t count;

    Buffer(size_t count, uint seed = 0) : count(count)
    {
        if (cudaMallocManaged((void **)&words, 4 * count))
            puts("no memory"), exit(1);
        seed ? scramble(words, count, seed) : (void)memset(words, 0, 4 * count);
    }

    ~Buffer()
    {
        cudaFree(words);
    }
};

/* A vast allocation, of which only the bytes within SHORE of each multiple of the pitch are used. */
struct Islands {
    u8 *start = nullptr;
    size_t pitch;
    uint words[2 * SHORE / 4];

    Islands(size_t pitch) : pitch(pitch)
    {
        if (pitch && cudaMalloc((void **)&start, (ISLANDS - 1) * pitch + sizeof words))
            puts("no memory"), exit(1);
        for (uint i = 0; start && i < ISLANDS; i++) {
            scramble(words, sizeof words / 4, i);
            cudaMemcpy(start + i * pitch, words, sizeof words, cudaMemcpyDefault);
        }
    }

    uint release(uint hash)
    {
        for (uint i = 0; start && i < ISLANDS; i++) {
            cudaMemcpy(words, start + i * pitch, sizeof words, cudaMemcpyDefault);
            hash = digest(words, sizeof words / 4, hash);
        }
        cudaFree(start);
        return hash;
    }
};

/* A hang ends in SIGPROF. It counts this process's own work, so neither compiling nor a busy machine does. */
static void limit_time()
{
    const char *seconds = getenv("PROOF_SECONDS");
    itimerval limit = {{0, 0}, {seconds ? atoi(seconds) : 20, 0}};
    setitimer(ITIMER_PROF, &limit, nullptr);
}

static void run(uint seed, void (*launch)(const Launch &), Needs needs, Shape shape)
{
    limit_time();
    dim3 grid = shape.grid, block = shape.block;
    size_t all = (size_t)grid.x * grid.y * grid.z * block.x * block.y * block.z;
    Buffer in(INPUTS, 4 * seed + 1), out(needs.planes * all, 4 * seed + 2);
    Buffer a(COMMON_PLANES * all, 4 * seed + 3), b(COMMON_PLANES * all, 4 * seed + 4);
    Buffer tally(needs.tallies + 1), scratch(needs.scratch + 1), numbers(sizeof(Numbers) / sizeof(uint)),
        table(TABLE_WORDS);
    Islands far(needs.pitch);
    void *ballast = nullptr;
    if (shape.ballast_gib && cudaMalloc(&ballast, shape.ballast_gib << 30))
        (void)cudaGetLastError(); /* the kernel must work without it too */

    uint *choices_of_b[] = {b.words, a.words, a.words + all, out.words, b.words};
    Launch l = {shape, in.words, out.words, shape.aliasing == A_IS_OUT ? out.words : a.words};
    l.b = choices_of_b[shape.aliasing], l.tally = tally.words, l.scratch = scratch.words;
    l.far = far.start ? far.start + SHORE : nullptr, l.table = table.words;
    l.numbers = (Numbers *)numbers.words;
    static const i64 strides[] = {4, 8, 4, -4, 16, 0, 12, 4};
    *l.numbers = {(int)(all * 2 / 3), shape.u, 0, strides[(seed + shape.u) % 8],
                  strides[(seed / 8 + block.x) % 8]};
    launch(l);
    cudaError_t status = cudaGetLastError();
    status = status ? status : cudaDeviceSynchronize();

    uint others = far.release(digest(a.words, a.count, digest(b.words, b.count)));
    printf("seed %u: %s, out %08x, tally %08x, others %08x\n", seed,
           cudaGetErrorName(status) + strlen("cuda"), digest(out.words, out.count),
           digest(tally.words, tally.count), others);
    fflush(stdout);
    cudaFree(ballast);
}

/* Runs the cases whose numbers are the arguments, or all. */
static int run_cases(void (*const cases[])(), int count, int argc, char **argv)
{
    for (int i = 0; i < (argc > 1 ? argc - 1 : count); i++)
        cases[argc > 1 ? atoi(argv[i + 1]) : i]();
    return 0;
}
