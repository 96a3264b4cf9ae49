// What the PTX holds. No GPU is needed.
// RUN: %nvcc -ptx %s -o - | FileCheck %s --check-prefixes=CHECK,TURING,EXACT --implicit-check-not=__heddle
// RUN: %nvcc -ptx %s -o - -arch=sm_86 -arch=sm_80 --use_fast_math -fmad=false -maxrregcount=40 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AMPERE,FAST
// RUN: %nvcc -ptx %s -o - -gencode arch=compute_80,code=sm_80 -gencode arch=compute_60,code=sm_60 | grep 'target sm_75'
// RUN: not %nvcc -ptx %s -maxrregcount=many 2>&1 | grep "takes a number of registers, not 'many'"

// TURING: .target sm_75
// AMPERE: .target sm_80

// CHECK-DAG: .const {{.*}} table[8] = {1, 0, 0, 0, 2};
// CHECK-DAG: .const {{.*}} .u64 shared_with_host;
// CHECK-DAG: .global {{.*}} $e5$80$bc = 7;
__constant__ int table[2] = {1, 2};
__managed__ int shared_with_host;
__device__ int 值 = 7;

extern "C" {

// The host may have changed the constant.
// CHECK-LABEL: .entry variables
// CHECK-DAG: ld.const.b32 {{.*}} [table+4]
// CHECK-DAG: ld.const.b64 {{.*}} [shared_with_host]
__global__ void variables() { shared_with_host = table[1] + 值; }

// CHECK-LABEL: .entry reduction
// TURING-NOT: redux
// TURING: shfl.sync
// AMPERE: redux.sync.add
__global__ void reduction(unsigned *p) { *p = __reduce_add_sync(~0U, *p); }

// CHECK-LABEL: .entry arithmetic
// FAST: .maxnreg 40
// EXACT: fma.rn.f32
// EXACT: div.rn.f32
// EXACT: sqrt.rn.f32
// FAST: mul.rn.ftz.f32
// FAST: add.rn.ftz.f32
// FAST: div.approx.ftz.f32
// FAST: sqrt.approx.ftz.f32
// CHECK: ex2.approx.ftz.f32
// CHECK: add.rz
__global__ void arithmetic(float *p) { *p = __fadd_rz(expf(sqrtf((p[0] * p[1] + p[2]) / p[3])), p[4]); }

// CHECK-LABEL: .entry bounded
// CHECK: .maxntid 128
// CHECK: .minnctapersm 2
// CHECK-NOT: .maxnreg
__global__ void __launch_bounds__(128, 2) bounded() {}

// CHECK-LABEL: .entry scopes
// CHECK: fence.sc.cta
// CHECK: atom.global.add.u32
// CHECK: fence.sc.gpu
// CHECK: atom.sys.max.s32
// CHECK: fence.sc.sys
__global__ void scopes(int *p)
{
    __threadfence_block();
    atomicAdd(p, 1);
    __threadfence();
    atomicMax_system(p, 2);
    __threadfence_system();
}

// Another thread may write what `out` points to, so its load stays after the barrier.
// CHECK-LABEL: .entry restricted
// CHECK: ld.global.nc
// CHECK: bar.sync
// CHECK: ld.global.b32
__global__ void restricted(const int *__restrict__ in, int *__restrict__ out)
{
    out[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    out[threadIdx.x + 64] = out[threadIdx.x];
}

// CHECK-LABEL: .entry whole_copy
// CHECK: ld.global.v4.b32
// CHECK: st.global.v4.b32
__global__ void whole_copy(float4 *to, const float4 *from) { to[threadIdx.x] = from[threadIdx.x]; }

// CHECK-LABEL: .entry copy_to_tile
// CHECK: ld.global.v4.b32
// CHECK: st.shared.v4.b32
__global__ void copy_to_tile(float *p)
{
    __shared__ float tile[512];
    *(float4 *)&tile[4 * threadIdx.x] = *(float4 *)&p[4 * threadIdx.x];
    __syncthreads();
    p[threadIdx.x] = tile[threadIdx.x];
}

// CHECK-LABEL: .entry chosen_test
// CHECK: bra
// CHECK-NOT: bra
__global__ void chosen_test(int *p, int a, int b)
{
    if (threadIdx.x & 1 ? a > b : a < 2 * b)
        *p = 1;
}

// CHECK-LABEL: .entry errata
// CHECK: cvt.u16.u32 low, %r{{[0-9]+}}; st.global.b8 {{.*}}, low;
__global__ void errata(char *p, float x) { *p = __float_as_int(x + x); }

// Only eight counters are a program's.
// CHECK-LABEL: .entry counters
// CHECK-NOT: bra
// CHECK: pmevent 0;
// CHECK-NOT: {{bra|pmevent}}
// CHECK: pmevent 7;
// CHECK-NOT: pmevent
// CHECK: ret;
__global__ void counters() { __prof_trigger(0), __prof_trigger(7), __prof_trigger(8), __prof_trigger(-1); }

// Four threads load before any stores, though the arrays may overlap.
// EXACT-LABEL: .entry twice$merged
// EXACT-NOT: st.global
// EXACT-COUNT-4: ld.global
// EXACT-COUNT-4: st.global
__global__ void twice(int *out, const int *in, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        out[i] = 2 * in[i];
}
}
