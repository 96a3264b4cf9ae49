// Indices that wrap, cancel, or overflow in idle threads, with an allocation large enough to span a wrap and without.
// RUN: %nvcc -w %s -o %t && %everywhere %t
#include "../runtime/Inputs/check.h"

#include <initializer_list>

typedef unsigned char byte;
typedef unsigned long long u64;
enum { THREADS = 96 };
#define T threadIdx.x
#define KERNEL(name) __global__ void name(const byte *in, int *out, unsigned start, u64 base, int first)

// In each, thread t of those from `first` on gets element t - first, where start + first - base is 0.
KERNEL(subtracted) { if ((int)T >= first) out[T] = in[(start + T) - base]; }
KERNEL(biased) { if ((int)T >= first) out[T] = (in - base)[start + T]; }
KERNEL(signed_index) { if ((int)T >= first) out[T] = (in - (long long)(int)base)[(int)(start + T)]; }
KERNEL(neighbours)
{
    const byte *from = in - base;
    if ((int)T >= first)
        out[T] = from[start + T] + from[start + T + 1] + from[start + T + 2] - 2 * from[start + T + 1];
}
KERNEL(stepped)
{
    const byte *p = in - base + (start + T);
    int sum = 0;
    for (int i = 0; (int)T >= first && i < first + 2; i++, p += 256)
        sum += *p - i;
    if ((int)T >= first)
        out[T] = sum / (first + 2);
}
KERNEL(in_shared)
{
    __shared__ byte copy[THREADS];
    copy[T] = in[T];
    __syncthreads();
    if ((int)T >= first)
        out[T] = copy[(start + T) - base];
}
KERNEL(gathered) { if ((int)T >= first) out[T] = in[(start + T * (in[1] & 1)) - base]; }

// The idle threads before `first` overflow.
__global__ void far_apart(const int *in, int *out, int first, int origin)
{
    int i = ((int)T - first) + origin;
    if ((int)T >= first)
        out[T] = in[(long long)i - origin];
}

// A ring of 2^32 bytes, in which the threads of one warp are on both sides of the wrap.
__global__ void ring(const byte *in, int *out, unsigned start) { out[T] = in[start + T]; }

__global__ void indirect_ring(byte **in, int *out, unsigned start) { out[T] = (*in)[start + T]; }

static byte *in;
static int *out;

static void expect_run(const char *name, int first, int added)
{
    OK(cudaDeviceSynchronize());
    for (int t = first; t < THREADS; t++)
        if (out[t] != t - first + added)
            printf("%s from %d: thread %d has %d\n", name, first, t, out[t]), EQUAL(out[t], t - first + added);
}

static void run_all()
{
    for (int first : {0, 1, 5, 37})
        for (u64 base : {0ull, 0x7ffffff0ull, 0x80000000ull, 0xffffff00ull}) {
#define RUN(name, added) name<<<1, THREADS>>>(in, out, (unsigned)base - first, base, first), expect_run(#name, first, added)
            RUN(subtracted, 0), RUN(biased, 0), RUN(neighbours, 1), RUN(stepped, 0), RUN(in_shared, 0), RUN(gathered, 0);
            if (base != 0x7ffffff0)
                RUN(signed_index, 0);
        }
}

int main()
{
    int *words;
    OK(cudaMallocManaged(&in, 64 * 256));
    OK(cudaMallocManaged(&out, THREADS * sizeof *out));
    OK(cudaMallocManaged(&words, THREADS * sizeof *words));
    for (int i = 0; i < 64 * 256; i++)
        in[i] = i % 256 + i / 256, words[i % THREADS] = i % THREADS;
    run_all();
    far_apart<<<1, THREADS>>>(words, out, 7, -2147483647 - 1);
    expect_run("far_apart", 7, 0);

    // The graph is made while every allocation is small.
    byte *whole, **slot;
    OK(cudaMallocManaged(&slot, sizeof *slot));
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    OK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    indirect_ring<<<1, THREADS, 0, cudaStreamPerThread>>>(slot, out, -40);
    OK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    OK(cudaGraphInstantiate(&replay, graph, 0));
    if (cudaMallocManaged(&whole, 1ull << 32) != cudaSuccess)
        return puts("too little memory for the ring"), finish();
    for (unsigned t = 0; t < THREADS; t++)
        whole[t - 40] = t;
    ring<<<1, THREADS>>>(whole, out, -40);
    expect_run("ring", 0, 0);
    OK(cudaMemset(out, 0, THREADS * sizeof *out));
    OK(cudaDeviceSynchronize());
    *slot = whole;
    OK(cudaGraphLaunch(replay, 0));
    expect_run("indirect_ring", 0, 0);
    run_all();
    return finish();
}
