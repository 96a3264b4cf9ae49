// Scalar PTX on awkward operands. CUDA only.
// flags: -arch=sm_90
#include <cstdio>
#include <cstring>
typedef unsigned long long u64;

// Operands %1 to %3 have 64 bits. Their low parts are r1 to r3 (32 bits), h1 to h3 (16) and p1 to p3.
#define PRELUDE                                                                                               \
    "{ .reg .b32 r<4>, x; .reg .b16 h<4>, y; .reg .pred p<4>, q; mov.b32 r0, 0; mov.b16 h0, 0; mov.b64 %0, 0;" \
    "cvt.u32.u64 r1, %1; cvt.u32.u64 r2, %2; cvt.u32.u64 r3, %3; mov.b32 {h1, y}, r1; mov.b32 {h2, y}, r2;"   \
    "mov.b32 {h3, y}, r3; setp.lt.s32 p1, r1, 0; setp.lt.s32 p2, r2, 0; setp.lt.s32 p3, r3, 0;"
#define L(text) CASE(text, "")
#define R(text) CASE(text, "cvt.u64.u32 %0, r0;")
#define H(text) CASE(text, "cvt.u64.u16 %0, h0;")
#define P(text) CASE(text, "selp.u64 %0, 1, 0, p0;")
// A NaN's payload is not compared.
#define F(text) CASE(text, "testp.notanumber.f32 q, r0; selp.b32 r0, -1, r0, q; cvt.u64.u32 %0, r0;")
#define D(text) CASE(text, "testp.notanumber.f64 q, %0; selp.b64 %0, -1, %0, q;")
#define ROUNDED(KIND, a, b) KIND(a ".rn" b) KIND(a ".rz" b) KIND(a ".rp" b) KIND(a ".rm" b)
#define WHOLE(KIND, b) KIND("cvt.rni" b) KIND("cvt.rzi" b) KIND("cvt.rpi" b) KIND("cvt.rmi" b)

#define INTEGERS                                                                                              \
    R("add.sat.s32 r0, r1, r2") R("sub.sat.s32 r0, r1, r2") H("add.u16 h0, h1, h2") L("sub.s64 %0, %1, %2")   \
    R("add.cc.u32 x, r1, r2; addc.cc.u32 x, r3, r1; addc.u32 r0, x, 0")                                       \
    R("sub.cc.u32 x, r1, r2; subc.cc.u32 x, r3, r1; subc.u32 r0, x, 0")                                       \
    L("mad.lo.cc.u64 %0, %1, %2, %3; madc.hi.u64 %0, %1, %2, %0")                                             \
    R("mul.hi.s32 r0, r1, r2") R("mul.wide.s16 r0, h1, h2") L("mad.wide.u32 %0, r1, r2, %3")                  \
    L("mul.hi.s64 %0, %1, %2") R("mad.hi.sat.s32 r0, r1, r2, r3") R("mul24.hi.s32 r0, r1, r2")                \
    R("mad24.lo.u32 r0, r1, r2, r3") R("or.b32 x, r2, 2; div.u32 r0, r1, x") R("rem.s32 r0, r1, 7")           \
    R("abs.s32 r0, r1") L("neg.s64 %0, %1") R("min.u32 r0, r1, r2") H("max.s16 h0, h1, h2")                   \
    R("sad.s32 r0, r1, r2, r3") R("dp4a.s32.u32 r0, r1, r2, r3") R("dp2a.hi.u32.s32 r0, r1, r2, r3")          \
    R("add.s32 r0, r1, (3 << 4) + 2 * -5 | 0b1")
#define BITS                                                                                                  \
    R("cnot.b32 r0, r1") P("xor.pred p0, p1, p2; not.pred p0, p0") R("lop3.b32 r0, r1, r2, r3, 0x1b")         \
    R("shl.b32 r0, r1, r2") L("shr.s64 %0, %1, r2") H("shr.u16 h0, h1, r2") R("popc.b64 r0, %1")              \
    R("clz.b32 r0, r1") R("bfind.s32 r0, r1") R("bfind.shiftamt.u64 r0, %1") L("brev.b64 %0, %1")             \
    R("bfe.u32 r0, r1, r2, r3") R("bfe.s32 r0, r1, r2, r3") R("bfi.b32 r0, r1, r3, r2, r3")                   \
    L("and.b32 r2, r2, 127; and.b32 r3, r3, 127; bfe.s64 %0, %1, r2, r3")                                     \
    R("shf.l.clamp.b32 r0, r1, r2, r3") R("shf.r.wrap.b32 r0, r1, r2, r3") R("bmsk.clamp.b32 r0, r1, r2")     \
    R("bmsk.wrap.b32 r0, r1, r2") R("szext.clamp.s32 r0, r1, r2") R("szext.wrap.u32 r0, r1, r2")              \
    R("prmt.b32 r0, r1, r2, r3") R("prmt.b32.f4e r0, r1, r2, r3") R("prmt.b32.b4e r0, r1, r2, r3")            \
    R("prmt.b32.rc8 r0, r1, r2, r3") R("prmt.b32.ecl r0, r1, r2, r3") R("prmt.b32.ecr r0, r1, r2, r3")        \
    R("prmt.b32.rc16 r0, r1, r2, r3") L("mov.b64 %0, {h3, h1, h2, h1}") R("mov.b64 {x, r0}, %1")              \
    R("vabsdiff4.u32.u32.u32.add r0, r1, r2, r3") R("vadd2.s32.s32.s32.sat r0, r1, r2, r3")                   \
    R("vsub4.u32.u32.u32.sat r0, r1, r2, r3") R("vavrg4.s32.s32.s32 r0, r1, r2, r3")                          \
    R("vshr.u32.u32.u32.clamp.add r0, r1, r2, r3") R("vmin.s32.s32.s32.max r0, r1, r2, r3")
#define CHOICES                                                                                               \
    P("setp.hs.u32 p0, r1, r2") P("setp.ltu.and.f32 q|p0, r1, r2, !p3") P("setp.nan.f64 p0, %1, %2")          \
    P("setp.eq.ftz.f32 p0, r1, r2") P("setp.ge.f16x2 q|p0, r1, r2") R("set.le.f32.s32 r0, r1, r2")            \
    R("set.ne.u32.f32 r0, r1, r2") R("set.gt.f16x2.f16x2 r0, r1, r2") R("slct.b32.f32 r0, r1, r2, r3")        \
    P("testp.normal.f32 p0, r1") P("testp.subnormal.f64 p0, %1") P("testp.finite.f32 p0, r1")                 \
    R("and.b32 x, r1, 7; AGAIN: add.u32 r0, r0, r2; sub.s32 x, x, 1; setp.gt.s32 q, x, 0; @q bra AGAIN")      \
    R("@!p1 bra.uni END; /* } */ { .reg .b32 r1; mov.u32 r1, 5; add.u32 r0, r1, r2; } // ;\n END: not.b32 r0, r0")
#define REALS                                                                                                 \
    ROUNDED(F, "add", ".f32 r0, r1, r2") F("mul.ftz.sat.f32 r0, r1, r2") F("fma.rm.f32 r0, r1, r2, r3")       \
    D("fma.rn.f64 %0, %1, %2, %3") D("div.rz.f64 %0, %1, %2") F("div.rn.f32 r0, r1, 0f40400000")              \
    F("sqrt.rp.f32 r0, r1") F("rcp.rn.ftz.f32 r0, r1") F("sub.f32 r0, r1, 1.5") F("min.f32 r0, r1, r2")       \
    F("max.NaN.f32 r0, r1, r2") F("neg.ftz.f32 r0, r1") D("abs.f64 %0, %1") F("copysign.f32 r0, r1, r2")      \
    H("add.f16 h0, h1, h2") R("mul.sat.f16x2 r0, r1, r2") R("fma.rn.f16x2 r0, r1, r2, r3")                    \
    H("fma.rn.relu.f16 h0, h1, h2, h3") R("fma.rn.bf16x2 r0, r1, r2, r3") R("max.f16x2 r0, r1, r2")
#define CONVERSIONS                                                                                           \
    R("cvt.s32.s8 r0, r1") R("cvt.sat.u8.s32 r0, r1") H("cvt.sat.s16.u64 h0, %1") L("cvt.sat.u64.s32 %0, r1") \
    R("cvt.sat.s32.u32 r0, r1") WHOLE(R, ".s32.f32 r0, r1") H("cvt.rni.u16.f32 h0, r1")                       \
    R("cvt.rzi.s8.f32 r0, r1") L("cvt.rmi.s64.f64 %0, %1") F("cvt.rpi.f32.f32 r0, r1")                        \
    F("cvt.sat.f32.f32 r0, r1") ROUNDED(F, "cvt", ".f32.s64 r0, %1") D("cvt.rz.f64.u64 %0, %1")               \
    F("cvt.rp.f32.f64 r0, %1") D("cvt.ftz.f64.f32 %0, r1") ROUNDED(H, "cvt", ".f16.f32 h0, r1")               \
    H("cvt.rz.bf16.f32 h0, r1") H("cvt.rn.f16.s32 h0, r1") F("cvt.f32.f16 r0, h1")                            \
    R("cvt.rn.relu.f16x2.f32 r0, r1, r2") R("cvt.rn.bf16x2.f32 r0, r1, r2") F("cvt.rna.tf32.f32 r0, r1")

enum { VALUES = 32, THREADS = VALUES * VALUES * VALUES };
static const u64 awkward[VALUES] = {
    0, 1, 2, 3, 7, 16, 31, 32, 33, 64, 255, 0x8000, 0x7fffffff, 0x80000000, ~0ULL, 0x8000000000000000,
    0x3ff000003f800000, 0xc004000040200000, 0x7ff000007f800000, 0xfff80000ffc00000, 0x000fffff807fffff,
    0x3fd555553eaaaaab, 0x40effe00477ff000, 0xc3e00000cf000001, 0x123456789abcdef0, 0x3c003c01bc003555,
    0x7bff7bff7bff0401, 0x3e7000013380001f, 0x4330000143808123, 0xbfe00000bf000000, 0xdeadbeef01020304,
    0x00ff7f80fe817c00};

#define CASE(text, ending)                                                                     \
    {                                                                                          \
        u64 d;                                                                                 \
        asm(PRELUDE text ";" ending "}" : "=&l"(d) : "l"(a), "l"(b), "l"(c));                  \
        out[n++ * THREADS + i] = d;                                                            \
    }
#define KERNEL(name, cases)                                                                    \
    __global__ void name(const u64 *values, u64 *out)                                          \
    {                                                                                          \
        int i = blockIdx.x * blockDim.x + threadIdx.x, n = 0;                                  \
        u64 a = values[i % VALUES], b = values[i / VALUES % VALUES], c = values[i / VALUES / VALUES]; \
        cases                                                                                  \
    }
KERNEL(integers, INTEGERS)
KERNEL(bits, BITS)
KERNEL(choices, CHOICES)
KERNEL(reals, REALS)
KERNEL(conversions, CONVERSIONS)
#undef CASE

static u64 *values, *out;

template <size_t count> static void run(void (*kernel)(const u64 *, u64 *), const char *const (&texts)[count])
{
    kernel<<<THREADS / 32, 32>>>(values, out);
    printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
    for (size_t n = 0; n < count; n++) {
        u64 hash = 0;
        for (int i = 0; i < THREADS; i++)
            hash = (hash ^ hash >> 29 ^ out[n * THREADS + i]) * 0x9e3779b97f4a7c15 + 1;
        printf("%08x %.*s\n", (unsigned)(hash >> 32), (int)strcspn(texts[n], "\n"), texts[n]);
    }
}

int main()
{
    cudaMallocManaged(&values, sizeof awkward), cudaMallocManaged(&out, 64 * THREADS * sizeof *out);
    memcpy(values, awkward, sizeof awkward);
#define CASE(text, ending) text,
    run(integers, {INTEGERS});
    run(bits, {BITS});
    run(choices, {CHOICES});
    run(reals, {REALS});
    run(conversions, {CONVERSIONS});
}
