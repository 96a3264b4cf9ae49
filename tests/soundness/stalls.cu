// A kernel that only waits says where, and goes on. One that keeps working says nothing. Control-C names the kernel.
// RUN: %nvcc -w %s -o %t
// RUN: %t stall >%t.vector 2>&1 & env HEDDLE_EXECUTOR=fiber %t stall >%t.fiber 2>&1 & %t work >%t.work 2>&1; wait
// RUN: FileCheck %s <%t.vector && FileCheck %s <%t.fiber && FileCheck %s --check-prefix=WORK --implicit-check-not=heddle <%t.work
// RUN: not --crash env --default-signal=INT %t interrupt 2>&1 | FileCheck %s --check-prefix=INTERRUPT
// RUN: not --crash env --default-signal=INT %t idle 2>&1 | not grep heddle
#include <csignal>
#include <cstdio>
#include <cstring>
#include <unistd.h>

__global__ void await(volatile int *box)
{
    box[1] = 1;
    if (blockIdx.y == 2 && threadIdx.x == 40)
        // CHECK: heddle: the threads of await(int volatile*) have only waited for 10 seconds; block (0, 2, 0) waits at {{.*}}stalls.cu:[[@LINE+1]]
        while (!box[0])
            __nanosleep(100);
    __syncthreads();
}

__global__ void serve(volatile int *box)
{
    for (int count = 0; !box[0]; count++)
        box[1] = count;
}

int main(int, char **argv)
{
    volatile int *box;
    cudaMallocHost((void **)&box, 8);
    box[0] = strcmp(argv[1], "idle") == 0, box[1] = 0;
    if (strcmp(argv[1], "work") == 0)
        serve<<<1, 1>>>(box);
    else
        await<<<dim3(1, 3), 64>>>(box);
    while (!box[1])
        usleep(1000);
    if (box[0])
        cudaDeviceSynchronize();
    // INTERRUPT: heddle: interrupted while await(int volatile*) was running
    if (*argv[1] == 'i')
        raise(SIGINT);
    // The report is in the file by now, or else it is given time.
    sleep(11);
    for (int i = 0; *argv[1] == 's' && i < 60 && lseek(STDERR_FILENO, 0, SEEK_CUR) == 0; i++)
        sleep(1);
    box[0] = 1;
    // CHECK-NEXT: cudaSuccess
    // WORK: cudaSuccess
    fprintf(stderr, "%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
