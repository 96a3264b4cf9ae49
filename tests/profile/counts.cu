// Counts that can be worked out by hand, the findings that follow, and that the executors agree on all of them.
// RUN: %nvcc -rdc=true %s -o %t
// RUN: %heddle profile --json %t.json --card t4 %t 2>%t.summary | FileCheck %s --check-prefix=OUTPUT
// RUN: %S/Inputs/query %t.json >%t.flat
// RUN: FileCheck %s <%t.flat
// RUN: FileCheck %s --check-prefix=FINDING <%t.flat
// RUN: FileCheck %s --check-prefix=SUMMARY <%t.summary
// RUN: env HEDDLE_EXECUTOR=fiber %heddle profile --quiet --json %t.fibers.json --card t4 %t
// RUN: %S/Inputs/query %t.fibers.json | diff %t.flat -
#include <cstdio>

// CHECK-LABEL: kernel name=saxpy
// CHECK-SAME: launches=2 global_load_requests=128 global_load_sectors=500 global_load_used_bytes=16000
// CHECK-SAME: branches=64 divergent_branches=2
// CHECK-SAME: float_operations=4000 global_bytes=24000 used_share=1 {{.*}} operations_per_byte=0.1667
// CHECK-NEXT: model card=T4 occupancy=1 {{.*}} memory_bytes=24000
__global__ void saxpy(float a, const float *x, float *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    // CHECK: line=[[@LINE+1]] source=    if (i < n) branches=64 divergent_branches=2
    if (i < n)
        // CHECK: line=[[@LINE+1]] {{.*}} global_store_sectors=250 {{.*}} float_operations=4000 {{.*}} active_lanes=31.25
        y[i] = a * x[i] + y[i];
}

// Lane k makes k turns, so a warp makes 31, with 496 lanes in all.
// CHECK-LABEL: kernel name=ragged
// CHECK-SAME: global_load_requests=3968 {{.*}} global_load_used_bytes=507904
// CHECK-SAME: double_operations=63488 maths_calls=4096
// FINDING-DAG: finding kind=divergence kernel=ragged {{.*}} line=[[@LINE+4]] message=Warps split at this line
__global__ void ragged(const double *in, double *out)
{
    double sum = 0;
    for (int k = 0; k < threadIdx.x % 32; k++)
        sum += in[k * 32 + threadIdx.x];
    out[threadIdx.x] = exp(sum);
}

// CHECK-LABEL: kernel name=count_up
// CHECK-SAME: global_atomic_requests=512 global_atomic_sectors=512
// CHECK-SAME: shared_atomic_requests=512 atomic_operations=32768 atomic_collisions=30208 barriers=512
// FINDING-DAG: finding kind=atomic-contention kernel=count_up {{.*}} line=[[@LINE+7]] message=96.9% of these atomics
__global__ void count_up(int *total)
{
    __shared__ int bins[4];
    bins[threadIdx.x % 4] = 0;
    __syncthreads();
    int before = atomicAdd(&bins[threadIdx.x % 4], 1);
    atomicAdd(total, before >= 0);
}

// The vectoriser declines these two.
// CHECK-LABEL: kernel name=recursive
// CHECK-SAME: global_load_requests=3 global_load_sectors=12
__device__ float descend(const float *in, int depth)
{
    return depth == 0 ? 0 : in[threadIdx.x] - descend(in + 32, depth - 1);
}
__global__ void recursive(const float *in, float *out, int depth)
{
    out[threadIdx.x] = descend(in, depth);
}

// CHECK-LABEL: kernel name=locked
// CHECK-SAME: global_load_requests=32 global_load_sectors=32 {{.*}} global_store_requests=32
__global__ void locked(int *lock, volatile int *total)
{
    while (atomicCAS(lock, 0, 1))
        continue;
    *total = *total + 1;
    atomicExch(lock, 0);
}

// 20 KiB a block leaves room for three in a T4's 64.
// CHECK-LABEL: kernel name=roomy
// CHECK-SAME: local_requests=
// CHECK-NEXT: model card=T4 occupancy=0.1875
// FINDING-DAG: finding kind=occupancy kernel=roomy {{.*}}=Only 3 blocks fit on an SM of the T4, {{.*}} its shared memory.
// FINDING-DAG: finding kind=partial-warp kernel=roomy {{.*}}=A block of 40 threads leaves 37.5% of its warps' lanes empty.
// FINDING-DAG: finding kind=local-memory kernel=roomy
__global__ void roomy(float *out, int n)
{
    __shared__ float fixed[1024];
    extern __shared__ float more[];
    float own[8];
    for (int k = 0; k < 8; k++)
        own[k] = k * out[0];
    fixed[threadIdx.x] = more[threadIdx.x] = own[(n + threadIdx.x) % 8];
    __syncthreads();
    if (fixed[1] + more[2] < 0)
        out[1] = 1;
}

// One task in two ways. Rows of 100 floats start inside sectors, and 16 does not divide them.
__global__ void flat(const float *a, float *b, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        b[i] = a[i] + 1;
}
// FINDING-DAG: finding kind=costlier kernel=boxed {{.*}} as flat, but takes 1.28x the sectors, 1.12x the requests
// FINDING-DAG: finding kind=misaligned kernel=boxed {{.*}} line=[[@LINE+5]] message=Global loads and stores use 78.1% {{.*}} several rows
__global__ void boxed(const float *a, float *b, int nx, int ny)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < nx && y < ny)
        b[y * nx + x] = a[y * nx + x] + 1;
}

// CHECK-LABEL: kernel name=product
// FINDING-DAG: finding kind=reloading kernel=product {{.*}} line=[[@LINE+6]]
__global__ void product(const float *a, const float *b, float *c, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[y * n + k] * b[k * n + x];
    c[y * n + x] = sum;
}

// A child is counted under its own name. What printf needs is no array of the program's.
// CHECK-LABEL: kernel name=parent
// CHECK: source=        printf
// CHECK-NOT: local_requests
// CHECK-LABEL: kernel name=child
// CHECK-SAME: launches=3 global_store_requests=6 global_store_sectors=24
static __global__ void child(float *out)
{
    out[threadIdx.x] = 1;
}
__global__ void parent(float *out)
{
    child<<<1, 64>>>(out + 64 * threadIdx.x);
    if (threadIdx.x == 2)
        printf("%d children\n", threadIdx.x + 1);
}

// SUMMARY: 1. {{.*}}counts.cu:{{[0-9]+}}, in
// SUMMARY: Cure:
// SUMMARY: 5. {{.*}}counts.cu
// SUMMARY-NOT: 6. {{.*}}counts.cu
// SUMMARY: more; --lines shows them all.
// SUMMARY: Counted, for one launch
// SUMMARY: saxpy 2 96 375 100%
// SUMMARY: A model of the T4, for one launch (not a measurement
int main()
{
    float *a, *b, *c;
    int *words;
    for (float **buffer : {&a, &b, &c}) {
        cudaMalloc(buffer, 1 << 20);
        cudaMemset(*buffer, 0, 1 << 20);
    }
    cudaMallocManaged(&words, 3 * sizeof(int));
    words[0] = words[1] = words[2] = 0;
    for (int turn = 0; turn < 2; turn++)
        saxpy<<<4, 256>>>(2, a, b, 1000);
    ragged<<<128, 32>>>((double *)a, (double *)c);
    count_up<<<64, 256>>>(words);
    recursive<<<1, 32>>>(a, b, 3);
    locked<<<1, 32>>>(words + 1, words + 2);
    roomy<<<200, 40, 16 << 10>>>(a, 3);
    flat<<<625, 256>>>(a, b, 100 * 1600);
    boxed<<<dim3(7, 100), dim3(16, 16)>>>(a, b, 100, 1600);
    product<<<dim3(8, 8), dim3(16, 16)>>>(a, b, c, 128);
    parent<<<1, 3>>>(c);
    // OUTPUT: 3 children
    // OUTPUT: no error: 16384 32
    const char *status = cudaGetErrorString(cudaDeviceSynchronize());
    printf("%s: %d %d\n", status, words[0], words[2]);
}
