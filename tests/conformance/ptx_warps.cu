// PTX for memory, warps, barriers and matrices. CUDA only.
// flags: -arch=sm_90
#include <cstdio>
#include <cuda_fp16.h>
#include <cuda_bf16.h>

enum { THREADS = 128, WORDS = 4 * THREADS };
#define KERNEL(name) __global__ void name(const unsigned *in, uint4 *out)
#define T threadIdx.x
#define RESULT out[blockIdx.x * THREADS + T]
#define OUT(r) "=r"(r.x), "=r"(r.y), "=r"(r.z), "=r"(r.w)
#define IN(r) "r"(r.x), "r"(r.y), "r"(r.z), "r"(r.w)

__device__ unsigned shared(const void *pointer)
{
    return (unsigned)__cvta_generic_to_shared(pointer);
}

KERNEL(accesses)
{
    __shared__ uint4 tile[THREADS];
    uint4 r;
    asm("ld.global.nc.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];" : OUT(r) : "l"(in + 4 * T));
    asm volatile("st.shared.v4.b32 [%0], {%1, %2, %3, %4};" ::"r"(shared(tile + T)), IN(r) : "memory");
    __syncthreads();
    asm volatile("ld.shared.s8 %0, [%1 + %2];" : "=r"(r.x) : "r"(shared(tile + (T ^ 9))), "n"(5));
    asm volatile("{ .reg .u64 a; cvta.to.shared.u64 a, %1; ld.volatile.shared.u16 %0, [a+-2]; }"
                 : "=r"(r.y)
                 : "l"(tile + T / 2 + 1));
    asm("{ .reg .pred p, q; isspacep.shared p, %1; isspacep.global q, %2; and.pred p, p, q; selp.u32 %0, 1, 0, p; }"
        : "=r"(r.z)
        : "l"(T % 2 ? (const void *)tile : in), "l"(in));
    r.w += *(unsigned *)__cvta_shared_to_generic(shared(tile) + 4 * T);
    RESULT = r;
}

KERNEL(atomics)
{
    __shared__ unsigned cell[4];
    if (T < 4)
        cell[T] = 0;
    __syncthreads();
    unsigned old;
    asm volatile("atom.acq_rel.cta.shared.inc.u32 %0, [%1], 50;" : "=r"(old) : "r"(shared(cell)) : "memory");
    asm volatile("red.max.s32 [%0+4], %1;" ::"l"(cell), "r"(in[T]) : "memory");
    asm volatile("red.shared.add.noftz.f16x2 [%0+8], %1;" ::"r"(shared(cell)), "r"(0x3c004000) : "memory");
    asm volatile("atom.cas.b32 %0, [%1+12], 0, 77; fence.sc.gpu;" : "=r"(old) : "l"(cell) : "memory");
    RESULT = make_uint4(__syncthreads_count(old == 0) + cell[0], cell[1], cell[2], cell[3]);
}

KERNEL(lanes)
{
    uint4 r = {in[T], in[T], 0, 0};
    for (int step = 1; step < 16; step *= 2)
        asm("{ .reg .u32 r; .reg .pred p; shfl.sync.up.b32 r|p, %0, %1, 0x1000, -1; @p add.u32 %0, %0, r; }"
            : "+r"(r.x)
            : "r"(step));
    asm("shfl.sync.idx.b32 %0, %0, %1, 0x181f, -1; shfl.sync.down.b32 %0, %0, 3, 20, -1;" : "+r"(r.y) : "r"(T * 5));
    asm("{ .reg .pred p; .reg .b32 m; setp.lt.s32 p, %1, 0; vote.sync.ballot.b32 %0, !p, -1;"
        "mov.u32 m, %%lanemask_ge; and.b32 %0, %0, m; }" : "=r"(r.z) : "r"(in[T]));
    asm("match.any.sync.b32 %0, %1, -1; redux.sync.xor.b32 %0, %0, -1;" : "=&r"(r.w) : "r"(in[T] % 5));
    RESULT = r;
}

// The carry flag and a register pass from one statement to the next.
__device__ unsigned add_low(unsigned a, unsigned b)
{
    asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
}

KERNEL(lasting)
{
    uint4 r = {add_low(in[T], in[T + 1]), 0, 9, 0};
    asm volatile("addc.u32 %0, 0, 0;" : "=r"(r.y));
    asm volatile("{ .reg .pred odd;");
    asm volatile("setp.eq.u32 odd, %0, 1;" ::"r"(T % 2));
    asm volatile("@odd mov.u32 %0, %%ntid.x; }" : "+r"(r.z));
    if (T % 3 == 0)
        asm volatile("exit;");
    RESULT = r;
}

KERNEL(copies)
{
    __shared__ uint4 tile[THREADS];
    __shared__ unsigned words[THREADS];
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(shared(tile + T)), "l"(in + 4 * T), "r"(T % 17));
    asm volatile("{ .reg .pred p; setp.eq.u32 p, %2, 0; cp.async.ca.shared.global [%0], [%1], 4, p; }" ::"r"(shared(words + T)), "l"(in + T), "r"(T % 3));
    asm volatile("cp.async.commit_group; cp.async.wait_group 0;" ::: "memory");
    __syncthreads();
    RESULT = tile[T ^ 33];
    RESULT.x += words[T ^ 1];
}

// Two warps make and two warps take, through one buffer. A whole-block barrier must hold while they take turns.
KERNEL(named_barriers)
{
    __shared__ unsigned buffer[64], totals[64];
    unsigned sum = 0;
    for (int turn = 0; turn < 5; turn++)
        if (T < 64) {
            if (turn > 0)
                asm volatile("bar.sync 2, 128;" ::: "memory");
            buffer[T] = in[64 * turn + T];
            asm volatile("bar.arrive 1, 128;" ::: "memory");
        } else {
            asm volatile("bar.sync 1, 128;" ::: "memory");
            totals[T - 64] = sum = 3 * sum + buffer[127 - T];
            asm volatile("barrier.sync 3, 64;" ::: "memory");
            sum += totals[(T + 20) % 64];
            if (turn < 4)
                asm volatile("bar.arrive 2, 128;" ::: "memory");
        }
    asm volatile("bar.sync 0;" ::: "memory");
    RESULT = make_uint4(sum, totals[T / 2], 0, 0);
}

__device__ unsigned long long arrive(unsigned long long *barrier)
{
    unsigned long long token;
    asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(token) : "r"(shared(barrier)) : "memory");
    return token;
}

__device__ void wait_for_parity(unsigned long long *barrier, unsigned parity)
{
    asm volatile("{ .reg .pred p; WAIT: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p bra WAIT; }" ::"r"(shared(barrier)), "r"(parity) : "memory");
}

KERNEL(mbarrier_for_all)
{
    __shared__ unsigned long long barrier;
    __shared__ unsigned ring[2][THREADS];
    if (T == 0)
        asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared(&barrier)), "r"(THREADS) : "memory");
    __syncthreads();
    unsigned value = in[T];
    for (int turn = 0; turn < in[0] % 4 + 5; turn++) {
        ring[turn % 2][T] = value;
        unsigned long long token = arrive(&barrier);
        for (unsigned done = 0; !done;)
            asm volatile("{ .reg .pred p; mbarrier.test_wait.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                         : "=r"(done) : "l"(&barrier), "l"(token) : "memory");
        value += 3 * ring[turn % 2][(T + 37) % THREADS];
    }
    RESULT.x = value;
}

KERNEL(mbarrier_queue)
{
    __shared__ unsigned long long full, empty;
    __shared__ unsigned buffer[32];
    if (T == 0)
        asm volatile("mbarrier.init.b64 [%0], 32; mbarrier.init.b64 [%1], 96;" ::"l"(&full), "l"(&empty) : "memory");
    __syncthreads();
    unsigned sum = 0;
    for (int turn = 0; turn < 6; turn++)
        if (T >= 96) {
            if (turn > 0)
                wait_for_parity(&empty, (turn - 1) % 2);
            buffer[T - 96] = in[32 * turn + T];
            arrive(&full);
        } else {
            wait_for_parity(&full, turn % 2);
            sum = 5 * sum + buffer[T / 3];
            arrive(&empty);
        }
    RESULT.x = sum;
}

// Small whole numbers, so that no sum is rounded.
template <class Number> __device__ unsigned pair(unsigned seed)
{
    Number both[] = {Number((float)(seed % 7) - 3), Number((float)(seed / 7 % 5))};
    return *(unsigned short *)&both[0] | *(unsigned short *)&both[1] << 16;
}

#define MMA(shape_and_types, a, b0, b1, c)                                                            \
    asm("mma.sync.aligned." shape_and_types " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
        : "+r"(c.x), "+r"(c.y), "+r"(c.z), "+r"(c.w) : IN(a), "r"(b0), "r"(b1))

KERNEL(matrices)
{
    __shared__ __align__(16) unsigned tile[WORDS];
    for (int i = T; i < WORDS; i += THREADS)
        tile[i] = pair<half>(in[i]);
    __syncthreads();
    uint4 a, b, c = {};
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];" : OUT(a) : "r"(shared(tile + 4 * (T ^ 5))));
    asm volatile("ldmatrix.sync.aligned.x2.trans.m8n8.shared.b16 {%0, %1}, [%2];" : "=r"(b.x), "=r"(b.y) : "r"(shared(tile + 8 * (T % 16))));
    MMA("m16n8k16.row.col.f32.f16.f16.f32", a, b.x, b.y, c);
    asm("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3}, {%4}, {%0, %1};" : "+r"(a.x), "+r"(a.y) : "r"(a.z), "r"(a.w), "r"(b.x));
    b = make_uint4(pair<nv_bfloat16>(in[T]), pair<nv_bfloat16>(in[T + 1]), pair<nv_bfloat16>(T), 0);
    MMA("m16n8k16.row.col.f32.bf16.bf16.f32", b, b.y, b.z, c);
    b = make_uint4(b.x & ~0xffff, b.y & ~0xffff, b.z << 16, b.x << 16);
    MMA("m16n8k8.row.col.f32.tf32.tf32.f32", b, b.w, b.x, c);
    MMA("m16n8k32.row.col.s32.s8.s8.s32", a, in[T], in[T + 7], c);
    double d0 = T, d1 = 1;
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};" : "+d"(d0), "+d"(d1) : "d"((double)(in[T] % 99)), "d"(T - 7.0));
    c.x += (int)(d0 + 3 * d1);
    __syncthreads();
    asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(shared(tile + 4 * T)), IN(c) : "memory");
    __syncthreads();
    RESULT = ((uint4 *)tile)[T];
}

int main()
{
    enum { BLOCKS = 5, RESULTS = BLOCKS * WORDS };
    unsigned *in, *out;
    cudaMallocManaged(&in, 4 * WORDS), cudaMallocManaged(&out, 4 * RESULTS);
    for (unsigned i = 0; i < WORDS; i++)
        in[i] = (i + 1) * (i + 3) * 0x9e3779b9u;
#define CASE(name) {#name, name}
    const struct {
        const char *name;
        void (*kernel)(const unsigned *, uint4 *);
    } cases[] = {CASE(accesses),       CASE(atomics),          CASE(lanes),          CASE(lasting), CASE(copies),
                 CASE(named_barriers), CASE(mbarrier_for_all), CASE(mbarrier_queue), CASE(matrices)};
    for (auto [name, kernel] : cases) {
        cudaMemset(out, 0, 4 * RESULTS);
        kernel<<<BLOCKS, THREADS>>>(in, (uint4 *)out);
        cudaError_t status = cudaDeviceSynchronize();
        unsigned hash = 0;
        for (int i = 0; i < RESULTS; i++)
            hash = (hash ^ hash >> 15 ^ out[i]) * 16777619u + 1;
        printf("%s: %s %08x\n", name, cudaGetErrorName(status), hash);
    }
    cudaFree(in), cudaFree(out);
}
