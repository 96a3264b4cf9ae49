// Access patterns whose counts Nsight Compute recorded on an H100, in patterns.csv. `record` makes that file.
#include <cstdio>
#include <cuda_fp16.h>

struct Particle { float x, y, z, mass, charge; };
struct __align__(8) Pair { int key; float value; };
struct Loose { int key; float value; };

#define KERNEL(name, T) __global__ void name(const T *in, T *out, int n)
__device__ int place() { return blockIdx.x * blockDim.x + threadIdx.x; }
__constant__ float weights[4] = {1, 2, 3, 4};
__device__ float table[1024];

// Widths.
KERNEL(bytes, char) { out[place()] = in[place()]; }
KERNEL(shorts_offset, short) { out[place()] = in[place() + 3]; }
KERNEL(halves_paired, __half2) { out[place()] = __hadd2(in[place()], in[place() + n]); }
KERNEL(doubles, double) { out[place()] = in[place()] * 3; }
KERNEL(doubles_strided, double) { out[3 * place()] = in[2 * place() + 1]; }
KERNEL(doubles_broadcast, double) { out[place()] = in[blockIdx.x]; }
KERNEL(float4_copy, float4) { out[place()] = in[place()]; }
KERNEL(float4_scaled, float4) { float4 v = in[place()]; out[place()] = make_float4(2 * v.x, 3 * v.y, 4 * v.z, 5 * v.w); }
KERNEL(float4_strided, float4) { out[place()] = in[3 * place()]; }
KERNEL(float4_repeated, float4) { out[place()] = in[place() % 4]; }
KERNEL(float4_three_fields, float4) { float4 v = in[place()]; out[place()].x = v.x + v.y + v.z; }
KERNEL(float4_two_fields, float4) { float4 v = in[place()]; out[place()].w = v.x + v.z; }
KERNEL(float4_cast, float) { ((float4 *)out)[place()] = ((const float4 *)in)[place() + 1]; }
KERNEL(floats_adjacent, float) { int i = 4 * place(); out[place()] = in[i] + in[i + 1] + in[i + 2] + in[i + 3]; }
KERNEL(uchar4_pixels, uchar4) { uchar4 p = in[place()]; out[place()] = make_uchar4(p.z, p.y + 1, p.x, p.w); }
KERNEL(uchar3_pixels, uchar3) { uchar3 p = in[place()]; out[place()] = make_uchar3(p.z, p.y + 1, p.x); }

// Structs.
KERNEL(float3_copy, float3) { out[place()] = in[place()]; }
KERNEL(struct_field, Particle) { out[place()].x = in[place()].mass; }
KERNEL(struct_whole, Particle) { out[place()] = in[place()]; }
KERNEL(struct_aligned, Pair) { Pair p = in[place()]; p.key++; p.value *= 2; out[place()] = p; }
KERNEL(struct_unaligned, Loose) { out[place()] = in[place()]; }

// Blocks of two and three dimensions, and warps that are not full.
KERNEL(rows_16x16, float) { int i = threadIdx.y * n + blockIdx.x * 16 + threadIdx.x; out[i] = in[i]; }
KERNEL(columns_16x16, float) { int x = blockIdx.x * 16 + threadIdx.x; out[x * n + threadIdx.y] = in[threadIdx.y * n + x]; }
KERNEL(box_5x3x7, float) { int i = (threadIdx.z * 3 + threadIdx.y) * n + blockIdx.x * 5 + threadIdx.x; out[i] = in[i]; }
KERNEL(partial_block, float) { out[place()] = in[place()]; }
KERNEL(partial_grid, double) { if (place() < n) out[place()] = in[place()]; }

// Divergence.
KERNEL(odd_lanes, float) { if (threadIdx.x % 2) out[place()] = in[place()]; }
KERNEL(two_arms, float) {
    int i = place();
    if (threadIdx.x % 32 < 5) {
        for (int k = 0; k < n % 7; k++) out[i + 1024 * k] = k;
    } else {
        out[i] = in[2 * i] + in[i + 4096];
    }
}
KERNEL(ragged_loop, float) {
    float sum = 0;
#pragma unroll 1
    for (int k = 0; k < threadIdx.x % 8; k++) sum += in[k * 1024 + place()];
    out[place()] = sum;
}
KERNEL(ragged_loop_unrolled, float) {
    float sum = 0;
    for (int k = 0; k < threadIdx.x % 8; k++) sum += in[k * 1024 + place()];
    out[place()] = sum;
}
KERNEL(early_exit, int) {
    int i = place();
    while (in[i] + i % 11 != 10) i++;
    out[place()] = i;
}
KERNEL(grid_stride, float) { for (int i = place(); i < 37 * n; i += gridDim.x * blockDim.x) out[i] = in[i]; }

// What the compiler may and may not keep in a register.
KERNEL(aliased_sum, float) { for (int k = 0; k < n; k++) out[place()] += in[k]; }
__global__ void restricted_sum(const float *__restrict__ in, float *__restrict__ out, int n) {
    for (int k = 0; k < n; k++) out[place()] += in[k];
}
KERNEL(loaded_twice, float) { out[place()] = in[place()] * in[place()] + expf(in[place()]); }
KERNEL(variables, float) { out[place()] = weights[threadIdx.x % 4] * table[2 * threadIdx.x]; }

// Shared memory.
template <class T> __device__ void through_shared(const T *in, T *out, int from) {
    __shared__ T cells[1024];
    for (int i = threadIdx.x; i < 1024; i += 256) cells[i] = in[i];
    __syncthreads();
    out[place()] = cells[from % 1024];
}
KERNEL(shared_bytes, char) { through_shared(in, out, threadIdx.x); }
KERNEL(shared_bytes_strided, char) { through_shared(in, out, 32 * threadIdx.x); }
KERNEL(shared_shorts_strided, short) { through_shared(in, out, 4 * threadIdx.x); }
KERNEL(shared_doubles, double) { through_shared(in, out, threadIdx.x); }
KERNEL(shared_doubles_strided, double) { through_shared(in, out, 2 * threadIdx.x); }
KERNEL(shared_doubles_paired, double) { through_shared(in, out, threadIdx.x / 2); }
KERNEL(shared_doubles_repeated, double) { through_shared(in, out, threadIdx.x % 16); }
KERNEL(shared_float4, float4) { through_shared(in, out, threadIdx.x); }
KERNEL(shared_float4_strided, float4) { through_shared(in, out, 4 * threadIdx.x); }
KERNEL(shared_float4_broadcast, float4) { through_shared(in, out, n); }
KERNEL(shared_float3, float3) { through_shared(in, out, threadIdx.x); }

template <int Padding> __device__ void transpose_tile(const float *in, float *out, int n) {
    __shared__ float tile[16][16 + Padding];
    tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * n + blockIdx.x * 16 + threadIdx.x];
    __syncthreads();
    out[(blockIdx.x * 16 + threadIdx.y) * n + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
KERNEL(tile_plain, float) { transpose_tile<0>(in, out, n); }
KERNEL(tile_padded, float) { transpose_tile<1>(in, out, n); }

KERNEL(tiled_product, float) {
    __shared__ float a[16][16], b[16][16];
    float sum = 0;
    for (int t = 0; t < n / 16; t++) {
        a[threadIdx.y][threadIdx.x] = in[threadIdx.y * n + t * 16 + threadIdx.x];
        b[threadIdx.y][threadIdx.x] = in[(t * 16 + threadIdx.y) * n + blockIdx.x * 16 + threadIdx.x];
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += a[threadIdx.y][k] * b[k][threadIdx.x];
        __syncthreads();
    }
    out[threadIdx.y * n + blockIdx.x * 16 + threadIdx.x] = sum;
}

KERNEL(reduce_interleaved, float) {
    extern __shared__ float sums[];
    sums[threadIdx.x] = in[place()];
    __syncthreads();
    for (unsigned step = 1; step < blockDim.x; step *= 2) {
        unsigned i = 2 * step * threadIdx.x;
        if (i < blockDim.x) sums[i] += sums[i + step];
        __syncthreads();
    }
    if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

KERNEL(either_space, float) {
    __shared__ float near[512];
    near[threadIdx.x] = near[threadIdx.x + 256] = n;
    __syncthreads();
    const float *from = blockIdx.x % 2 ? near : in;
    out[place()] = from[2 * threadIdx.x];
}

// Irregular accesses by irregular sets of lanes, in which neighbours often agree.
__device__ unsigned mix(unsigned x) { x *= 0x9e3779b1; x ^= x >> 15; x *= 0x85ebca6b; return x ^ x >> 13; }
template <class T> __device__ void scramble(const T *in, T *out, int n) {
    __shared__ T loaded[512], stored[512];
    loaded[threadIdx.x] = loaded[threadIdx.x + 256] = in[0];
    __syncthreads();
#pragma unroll 1
    for (int turn = 0; turn < n; turn++) {
        unsigned warp = mix(place() / 32 * n + turn + 1), lane = threadIdx.x % 32;
        unsigned lanes = warp & 1 ? ~0U : warp & 2 ? mix(warp) & mix(warp + 1) : 0xffU << (warp >> 20) % 32;
        unsigned i = mix(warp + (lane & ~(warp >> 2 & 3))) % (2U << (warp >> 4) % 9);
        if (lanes >> lane & 1) {
            out[i] = loaded[i];
            stored[i] = in[i];
        }
    }
    __syncthreads();
    out[1024 + place()] = stored[threadIdx.x];
}
KERNEL(scrambled_bytes, char) { scramble(in, out, n); }
KERNEL(scrambled_floats, float) { scramble(in, out, n); }
KERNEL(scrambled_doubles, double) { scramble(in, out, n); }
KERNEL(scrambled_float4, float4) { scramble(in, out, n); }

// Kernels as courses write them.
KERNEL(stencil, float) {
    int x = blockIdx.x * 16 + threadIdx.x, y = threadIdx.y, i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1) out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] - 4 * in[i];
}
KERNEL(naive_product, double) {
    int column = blockIdx.x * 16 + threadIdx.x;
    double sum = 0;
    for (int k = 0; k < n; k++) sum += in[threadIdx.y * n + k] * in[k * n + column];
    out[threadIdx.y * n + column] = sum;
}
KERNEL(register_tiles, float) {
    __shared__ float a[8 * 64], b[8 * 64];
    float sums[4][4] = {}, left[4], right[4];
    for (int i = threadIdx.x; i < 512; i += 256) a[i] = in[i], b[i] = in[n + i];
    __syncthreads();
    for (int k = 0; k < 8; k++) {
        for (int i = 0; i < 4; i++) left[i] = a[k * 64 + threadIdx.x / 16 * 4 + i];
        for (int i = 0; i < 4; i++) right[i] = b[k * 64 + threadIdx.x % 16 * 4 + i];
        for (int i = 0; i < 16; i++) sums[i / 4][i % 4] += left[i / 4] * right[i % 4];
    }
    for (int i = 0; i < 16; i++) out[i * 1024 + place()] = sums[i / 4][i % 4];
}
KERNEL(reduce_sequential, float) {
    __shared__ float sums[256];
    sums[threadIdx.x] = in[place()];
    __syncthreads();
    for (int step = blockDim.x / 2; step > 0; step /= 2) {
        if (threadIdx.x < step) sums[threadIdx.x] += sums[threadIdx.x + step];
        __syncthreads();
    }
    if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}
KERNEL(reduce_modulo, int) {
    __shared__ int sums[256];
    sums[threadIdx.x] = in[place()];
    __syncthreads();
    for (int step = 1; step < blockDim.x; step *= 2) {
        if (threadIdx.x % (2 * step) == 0) sums[threadIdx.x] += sums[threadIdx.x + step];
        __syncthreads();
    }
    if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}
KERNEL(convolve_shared, float) {
    __shared__ float window[256 + 4];
    window[threadIdx.x] = in[place()];
    if (threadIdx.x < 4) window[256 + threadIdx.x] = in[place() + 256];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 4; k++) sum += weights[k] * window[threadIdx.x + k];
    out[place()] = sum;
}
KERNEL(shared_struct, Loose) { through_shared(in, out, threadIdx.x); }
KERNEL(arms_alike, float) {
    if (threadIdx.x % 2) out[place()] = in[place()] * 2; else out[place()] = in[place()] + 1;
}
KERNEL(arms_apart, float) {
    if (threadIdx.x % 2) out[place()] = in[place()]; else out[place()] = in[4096 + 2 * place()];
}
KERNEL(four_ways, int) {
    switch (threadIdx.x % 4) {
    case 0: out[place()] = in[place()]; break;
    case 1: out[place() + n] = in[2 * place()] + in[n]; break;
    case 2: out[2 * place()] = n; out[4096] = 1; break;
    }
}
KERNEL(local_array, float) {
    float own[16];
    for (int k = 0; k < 16; k++) own[k] = in[k * 1024 + place()];
    out[place()] = own[(threadIdx.x + n) % 16];
}

// Atomics.
KERNEL(atomic_scatter, int) { atomicAdd(&out[threadIdx.x * 7 % 64], in[place()] + 1); }
KERNEL(atomic_exchange, int) { out[4096 + place()] = atomicExch(&out[2 * place()], n); }

template <class T> void run(void (*kernel)(const T *, T *, int), dim3 block = 256) {
    static void *in, *out;
    if (!in) {
        cudaMalloc(&in, 1 << 20);
        cudaMalloc(&out, 1 << 20);
        cudaMemset(in, 0, 1 << 20);
        cudaMemset(out, 0, 1 << 20);
    }
    kernel<<<4, block, 1024>>>((const T *)in, (T *)out, 100);
}

int main() {
    run(bytes), run(shorts_offset), run(halves_paired), run(doubles), run(doubles_strided), run(doubles_broadcast);
    run(float4_copy), run(float4_scaled), run(float4_strided), run(float4_repeated), run(float4_three_fields);
    run(float4_two_fields), run(float4_cast), run(floats_adjacent), run(uchar4_pixels), run(uchar3_pixels);
    run(float3_copy), run(struct_field), run(struct_whole), run(struct_aligned), run(struct_unaligned);
    run(rows_16x16, {16, 16}), run(columns_16x16, {16, 16}), run(box_5x3x7, {5, 3, 7});
    run(partial_block, 50), run(partial_grid);
    run(odd_lanes), run(two_arms), run(ragged_loop), run(ragged_loop_unrolled), run(early_exit), run(grid_stride);
    run(aliased_sum), run(restricted_sum), run(loaded_twice), run(variables);
    run(shared_bytes), run(shared_bytes_strided), run(shared_shorts_strided), run(shared_doubles);
    run(shared_doubles_strided), run(shared_doubles_paired), run(shared_doubles_repeated), run(shared_float4);
    run(shared_float4_strided), run(shared_float4_broadcast), run(shared_float3);
    run(tile_plain, {16, 16}), run(tile_padded, {16, 16}), run(tiled_product, {16, 16});
    run(reduce_interleaved), run(either_space), run(atomic_scatter), run(atomic_exchange);
    run(scrambled_bytes), run(scrambled_floats), run(scrambled_doubles), run(scrambled_float4);
    run(stencil, {16, 16}), run(naive_product, {16, 16}), run(register_tiles), run(reduce_sequential);
    run(reduce_modulo), run(convolve_shared), run(shared_struct), run(arms_alike), run(arms_apart), run(four_ways);
    run(local_array);
    cudaError_t status = cudaDeviceSynchronize();
    puts(cudaGetErrorString(status));
    return status != cudaSuccess;
}
