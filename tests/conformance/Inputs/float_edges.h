// Runs each operation on every pair of some edge values, and prints a line about its results: how many are -0, +0,
// subnormal and NaN, and a hash of them all. Of an approximation, only the class and the sign of a result count.
// Given any argument, it prints every result.
#include <cmath>
#include <cstdio>
#include <cstring>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

template <class To, class From> __host__ __device__ To bits_as(From from)
{
    To to{};
    memcpy((void *)&to, (const void *)&from, sizeof to < sizeof from ? sizeof to : sizeof from);
    return to;
}

struct Edge {
    float f;
    double d;
    unsigned short half, brain;
};

// The later ones lie where an approximation may fall on either side of a limit, and are left out for those.
enum { COARSE_EDGES = 14, EDGES = 24, THREADS = EDGES * EDGES };
const Edge edges[EDGES] = {
    {0.0f, 0.0, 0x0000, 0x0000},
    {-0.0f, -0.0, 0x8000, 0x8000},
    {0x1.8p-130f, 0x1.8p-130, 0x0180, 0x000c},
    {-0x1.8p-130f, -0x1.8p-1030, 0x8180, 0x800c},
    {1, 1, 0x3c00, 0x3f80},
    {-1, -1, 0xbc00, 0xbf80},
    {0.5f, 0.5, 0x3800, 0x3f00},
    {2, 2, 0x4000, 0x4000},
    {-2, -2, 0xc000, 0xc000},
    {-140, -140, 0xce80, 0xc30c},
    {-0x1.8p127f, 0x1.8p1022, 0xfa00, 0xff40},
    {INFINITY, INFINITY, 0x7c00, 0x7f80},
    {-INFINITY, -INFINITY, 0xfc00, 0xff80},
    {NAN, NAN, 0x7e00, 0x7fc0},
    {0x1p-149f, 0x1p-1074, 0x0001, 0x0001},
    {0x1p-126f, 0x1p-1022, 0x0400, 0x0080},
    {-0x1p-126f, -0x1.fffffe8p-127, 0x8400, 0x8080},
    {0x1.000002p-126f, 0x1.fffffep-127, 0x0401, 0x0081},
    {0x1.fffffep-126f, 0x1.ffffffp-127, 0x07ff, 0x00ff},
    {0x1.fffffep-1f, 0x1.fffffe8p-127, 0x3bff, 0x3f7f},
    {0x1.fffffcp-1f, 0x1p-126, 0x3bfe, 0x3f7e},
    {0x1p-64f, 1e-200, 0x1c00, 0x1f80},
    {0x1p24f, 0.3, 0x6000, 0x4b80},
    {__builtin_nansf(""), __builtin_nans(""), 0x7c01, 0x7f81},
};

struct Result {
    unsigned long long bits;
    char kind; // '-' and '+' for zeros, 's'ubnormal, 'o'rdinary, 'i'nfinite, 'n'an, or 'w'hole
    bool negative;
};

__device__ Result classify(unsigned long long bits, int width, int fraction_bits)
{
    unsigned long long sign = 1ULL << (width - 1), size = bits & (sign - 1), least = 1ULL << fraction_bits;
    if (size > sign - least)
        return {0, 'n', false};
    bool negative = bits & sign;
    return {bits,
            size == 0             ? (negative ? '-' : '+')
            : size < least        ? 's'
            : size < sign - least ? 'o'
                                  : 'i',
            negative};
}

__device__ Result result_of(float x)
{
    return classify(__float_as_uint(x), 32, 23);
}
__device__ Result result_of(double x)
{
    return classify(__double_as_longlong(x), 64, 52);
}
__device__ Result result_of(__half x)
{
    return classify(__half_as_ushort(x), 16, 10);
}
__device__ Result result_of(__nv_bfloat16 x)
{
    return classify(__bfloat16_as_ushort(x), 16, 7);
}
__device__ Result result_of(int x)
{
    return {(unsigned)x, 'w', false};
}

#define REGISTER_float "f"
#define REGISTER_double "d"
#define REGISTER_int "r"
#define REGISTER___half "h"
#define REGISTER___nv_bfloat16 "h"
template <class Type> struct Held {
    typedef Type type;
};
template <> struct Held<__half> {
    typedef unsigned short type;
};
template <> struct Held<__nv_bfloat16> {
    typedef unsigned short type;
};
#define IN(from, x) REGISTER_##from(bits_as<Held<from>::type>(x))
#define PTX(to, text, ...)                                   \
    [&] {                                                    \
        Held<to>::type result;                               \
        asm(text : "=" REGISTER_##to(result) : __VA_ARGS__); \
        return bits_as<to>(result);                          \
    }()
#define CVT(name, to, from, a) PTX(to, name " %0, %1;", IN(from, a))
#define PTX1(name, type, a) CVT(name, type, type, a)
#define PTX2(name, type, a, b) PTX(type, name " %0, %1, %2;", IN(type, a), IN(type, b))
#define PTX3(name, type, a, b, c) PTX(type, name " %0, %1, %2, %3;", IN(type, a), IN(type, b), IN(type, c))

#ifdef APPROXIMATE_DIVISION
#define DIVIDING(EXACT, COARSE, expression) COARSE(expression)
#else
#define DIVIDING(EXACT, COARSE, expression) EXACT(expression)
#endif

// With -ftz=true, a processor's own flush mode can serve for all of these.
// clang-format off
#define FLOATS(E, C) \
    E(x + y) E(x - y) E(x * y) E(fmaf(x, y, z)) E(-x) E(fabsf(y)) E(copysignf(x, y)) DIVIDING(E, C, x / y) \
    DIVIDING(E, C, 1 / x) DIVIDING(E, C, sqrtf(x)) E(fminf(x, y)) E(fmaxf(x, y)) E(fmaxf(x, 0.0f)) \
    E(fminf(x, 0.0f)) E(fmaxf(-0.0f, x)) E(fminf(x, -0.0f)) E(fmaxf(fmaxf(-INFINITY, x), y)) \
    E(min(min(1.0f, x), y)) E(__saturatef(x)) E(fdimf(x, y)) E(x < y ? x : y) E(x > y ? x : y) E(x == y) \
    E(x <= y) E(x != 0) E(isnan(x)) E(floorf(x)) E(ceilf(x)) E(truncf(x)) E(roundf(x)) \
    E(__float2int_ru(x)) E((double)x) E((float)(x * 0.1)) E(__fadd_rn(x, y)) E(__fmul_rn(x, y)) \
    E(__fdiv_rn(x, y)) E(__frcp_rn(x)) E(__fsqrt_rn(x)) E(nextafterf(x, y)) E(__float2half(x)) \
    E(__float2bfloat16(x)) E(__bfloat162float(b)) E(__hmul(h, k)) E(__hmax(h, k)) \
    E(__shfl_xor_sync(~0U, x, 1)) E((*global = x, atomicAdd(global, y), *global)) \
    E(PTX2("mul.ftz.f32", float, x, y)) E(PTX2("max.ftz.f32", float, x, y)) \
    E(PTX1("neg.ftz.f32", float, x)) C(__fdividef(x, y)) C(rsqrtf(x)) C(expf(x)) C(exp2f(x)) C(logf(x)) \
    C(__sinf(x)) C(__cosf(x)) C(__tanhf(x)) C(__powf(x, 2)) C(log1pf(x)) C(erff(x))

#define OTHERS(E, C) \
    E(d * e) E(d + x) E(d < e) E((float)d) E(fmin(d, e)) E(fmax(d, e)) E(fmax(d, 0.0)) E(__fmul_rz(x, y)) \
    E(__fadd_ru(x, y)) E(__fdiv_rd(x, y)) E(__fmaf_ru(x, y, z)) E(__fmaf_ieee_rn(x, y, z)) \
    E(__double2float_ru(d)) E(__double2float_rz(d)) E(ldexpf(x, -3)) E(frexpf(x, &exponent)) E(ilogbf(x)) \
    E((*shared = x, atomicAdd(shared, y), *shared)) E((*either = x, atomicAdd(either, y), *either)) \
    E(__float2half_ru(x)) E(__float2bfloat16_rz(x)) E(__double2bfloat16(d)) E(__bfloat162int_ru(b)) \
    E(__hadd(b, c)) E(__hmul(b, c)) E(__hlt(b, c)) E(__hmin(b, c)) E(__hmax_nan(b, c)) E(hceil(b)) \
    E(__hfma_relu(b, c, b)) E(__hfma_relu(h, k, h)) E(__hadd_sat(h, k)) E(__hmin_nan(h, k)) C(hsqrt(b)) \
    C(hlog(b)) C(__hdiv(b, c)) C(cbrtf(x)) C(asinhf(x)) C(hypotf(x, y))

#define IN_PTX(E, C) \
    E(PTX2("add.f32", float, x, y)) E(PTX2("mul.f32", float, x, y)) E(PTX2("mul.rp.ftz.f32", float, x, y)) \
    E(PTX3("fma.rn.ftz.f32", float, x, y, z)) E(PTX2("add.sat.f32", float, x, y)) \
    E(PTX1("abs.f32", float, x)) E(PTX2("min.f32", float, x, y)) E(PTX2("max.NaN.f32", float, x, y)) \
    E(PTX2("min.f64", double, d, e)) E(PTX2("max.xorsign.abs.f32", float, x, y)) \
    E(PTX(int, "set.lt.ftz.u32.f32 %0, %1, %2;", "f"(x), "f"(y))) \
    E(CVT("cvt.rn.ftz.f32.f64", float, double, d)) E(CVT("cvt.ftz.f64.f32", double, float, x)) \
    E(CVT("cvt.rp.ftz.f16.f32", __half, float, x)) E(CVT("cvt.rn.relu.f16.f32", __half, float, x)) \
    E(PTX2("mul.ftz.f16", __half, h, k)) E(PTX3("fma.rn.relu.bf16", __nv_bfloat16, b, c, b)) \
    E(__double2loint(PTX1("rcp.approx.ftz.f64", double, d)) != 0) C(PTX2("div.approx.f32", float, x, y)) \
    C(PTX2("div.approx.ftz.f32", float, x, y)) C(PTX2("div.full.f32", float, x, y)) \
    C(PTX1("rcp.approx.f32", float, x)) C(PTX1("rcp.approx.ftz.f32", float, x)) \
    C(PTX1("sqrt.approx.ftz.f32", float, x)) C(PTX1("rsqrt.approx.f32", float, x)) \
    C(PTX1("sin.approx.f32", float, x)) C(PTX1("lg2.approx.f32", float, x)) \
    C(PTX1("lg2.approx.ftz.f32", float, x)) C(PTX1("ex2.approx.f32", float, x)) \
    C(PTX1("ex2.approx.ftz.f32", float, x)) C(PTX1("tanh.approx.f32", float, x)) \
    C(PTX1("rcp.approx.ftz.f64", double, d)) C(PTX1("rsqrt.approx.ftz.f64", double, d))
// clang-format on

#define KEEP(...) results[THREADS * count++ + t] = result_of(__VA_ARGS__);
#define KERNEL(name, OPERATIONS, ...)                                                                \
    __global__ void name(const Edge *edges, Result *results, float *sums)                            \
    {                                                                                                \
        __shared__ float tile[64];                                                                   \
        int t = blockIdx.x * blockDim.x + threadIdx.x, count = 0, exponent;                          \
        const Edge first = edges[t / EDGES], second = edges[t % EDGES];                              \
        float x = first.f, y = second.f, z = edges[t % 7 % 4].f;                                     \
        float *global = sums + t, *shared = tile + threadIdx.x, *either = t % 5 ? global : shared;   \
        double d = first.d, e = second.d;                                                            \
        __half h = __ushort_as_half(first.half), k = __ushort_as_half(second.half);                  \
        __nv_bfloat16 b = __ushort_as_bfloat16(first.brain), c = __ushort_as_bfloat16(second.brain); \
        OPERATIONS(KEEP, KEEP) __VA_ARGS__                                                           \
    }

KERNEL(floats, FLOATS)
KERNEL(floats_beside_doubles, FLOATS, KEEP(d + e))
KERNEL(others, OTHERS)
KERNEL(in_ptx, IN_PTX)

bool shows_all;

void report(const char *name, const Result *results, bool is_exact)
{
    int counts[128] = {}, limit = is_exact ? EDGES : COARSE_EDGES;
    unsigned long long hash = 0;
    for (int i = 0; i < limit * limit; i++) {
        Result result = results[i / limit * EDGES + i % limit];
        counts[(int)result.kind]++;
        hash = (hash ^ hash >> 29 ^ (is_exact ? result.bits : 2 * result.kind + result.negative)) *
               0x9e3779b97f4a7c15;
        if (shows_all)
            printf("%s at %d, %d: %c%d %llx\n", name, i / limit, i % limit, result.kind, result.negative,
                   result.bits * is_exact);
    }
    printf("%s: %d %d %d %d %08x\n", name, counts['-'], counts['+'], counts['s'], counts['n'],
           unsigned(hash >> 32));
}

int main(int argc, char **)
{
    shows_all = argc > 1;
    Edge *inputs;
    Result *results, *next;
    float *sums;
    cudaMalloc(&inputs, sizeof edges);
    cudaMemcpy(inputs, edges, sizeof edges, cudaMemcpyHostToDevice);
    cudaMallocManaged(&results, 100 * THREADS * sizeof *results);
    cudaMalloc(&sums, THREADS * sizeof *sums);
#define REPORT_EXACT(...) report(#__VA_ARGS__, next, true), next += THREADS;
#define REPORT_COARSE(...) report(#__VA_ARGS__, next, false), next += THREADS;
#define RUN(kernel, OPERATIONS)                                  \
    kernel<<<THREADS / 64, 64>>>(inputs, next = results, sums);  \
    printf("%s: status %d\n", #kernel, cudaDeviceSynchronize()); \
    OPERATIONS(REPORT_EXACT, REPORT_COARSE)
    RUN(floats, FLOATS)
#ifdef FLUSHING
    RUN(floats_beside_doubles, FLOATS)
#endif
    RUN(others, OTHERS)
    RUN(in_ptx, IN_PTX)
}
