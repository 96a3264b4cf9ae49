// The program's handlers get its own faults and no kernel's, whenever it installs them. Control-C ends a wait.
// UNSUPPORTED: thread-sanitizer
// RUN: %nvcc %s -o %t && timeout 60 %t && env HEDDLE_THREADS=1 timeout 60 %t
// RUN: env --default-signal=INT timeout 60 %t interrupt || echo "status $?" >%t.status
// RUN: grep -x 'status 130' %t.status && rm %t.status
#include "../runtime/Inputs/check.h"
#include <csetjmp>
#include <csignal>
#include <string>
#include <unistd.h>

__global__ void store(int *p) { p[blockIdx.x] = 1; }
__global__ void forever(volatile int *started) { for (;;) *started = 1; }
__global__ void hoard(int *p) { volatile int large[100000]; large[*p] = 7; __syncthreads(); *p = large[*p]; }

static sigjmp_buf recovery;
static std::string visited;
static struct sigaction before_outer;

static void inner(int) { visited += "inner", siglongjmp(recovery, 1); }
static void outer(int number, siginfo_t *info, void *context)
{
    visited += "outer ";
    before_outer.sa_sigaction(number, info, context);
}

static void expect(const char *handlers, int line)
{
    usleep(1000);
    visited = "";
    store<<<1000, 1>>>(nullptr);
    compare(cudaDeviceSynchronize(), cudaErrorIllegalAddress, "a kernel's fault", line);
    OK(cudaDeviceReset());
    if (!sigsetjmp(recovery, true))
        *(volatile int *)8 = 0;
    compare(visited == handlers, true, visited.c_str(), line);
}

int main(int argc, char **)
{
    int *cell;
    OK(cudaMallocManaged(&cell, sizeof *cell));
    *cell = 0;
    if (argc > 1) {
        forever<<<64, 32>>>(cell);
        while (!*(volatile int *)cell)
            usleep(1000);
        if (fork() == 0)
            usleep(20000), kill(getppid(), SIGINT), _exit(0);
        return cudaDeviceSynchronize();
    }
    hoard<<<1, 2>>>(cell); // far more than a stack usually has
    OK(cudaDeviceSynchronize());
    EQUAL(*cell, 7);

    for (int round = 0; round < 20; round++)
        signal(SIGSEGV, inner), expect("inner", __LINE__);

    struct sigaction action = {};
    action.sa_sigaction = outer;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGSEGV, &action, &before_outer), expect("outer inner", __LINE__);
    sigaction(SIGSEGV, &before_outer, nullptr), expect("inner", __LINE__);
    signal(SIGSEGV, signal(SIGSEGV, SIG_DFL)), expect("inner", __LINE__);
    return finish();
}
