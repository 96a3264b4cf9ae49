// Eight threads launch into 64 streams, with the right results and no growth in memory. `make endurance` runs it
// with a million launches.
// RUN: %nvcc %s -o %t && timeout 100 %t 40000 && env HEDDLE_THREADS=5 timeout 100 %t 10000
#include "../runtime/Inputs/check.h"
#include <algorithm>
#include <malloc.h>
#include <thread>
#include <unistd.h>
#include <vector>

enum { THREADS = 8, STREAMS = 64, OWN = STREAMS / THREADS, CELLS = 64, ROUNDS = 10, BATCH = 125 };

// No two steps commute, so one that is lost, repeated or out of order shows.
__host__ __device__ unsigned advance(unsigned value, unsigned step, unsigned cell) { return value * 31 + step + cell; }
__global__ void step(unsigned *cells, unsigned number)
{
    unsigned cell = blockIdx.x * blockDim.x + threadIdx.x;
    cells[cell] = advance(cells[cell], number, cell);
}

static struct Lane {
    cudaStream_t stream;
    unsigned *cells, expected[CELLS], steps;
} lanes[STREAMS];

// A batch ends in each of the ways to wait, and the calls that make and free things run all the while.
static void finish_batch(Lane &lane)
{
    unsigned *copy, found[CELLS];
    cudaEvent_t event;
    OK(cudaMallocAsync(&copy, sizeof found, lane.stream));
    OK(cudaMemcpyAsync(copy, lane.cells, sizeof found, cudaMemcpyDefault, lane.stream));
    OK(cudaMemcpyAsync(found, copy, sizeof found, cudaMemcpyDefault, lane.stream));
    OK(cudaFreeAsync(copy, lane.stream));
    OK(cudaEventCreate(&event));
    OK(cudaEventRecord(event, lane.stream));
    int way = (lane.steps + (&lane - lanes)) % 3;
    OK(way == 0 ? cudaEventSynchronize(event) : way == 1 ? cudaStreamSynchronize(lane.stream) : cudaDeviceSynchronize());
    OK(cudaEventDestroy(event));
    HOLDS(std::equal(found, found + CELLS, lane.expected));
}

static void drive(Lane *own, int launches)
{
    for (int i = 1; i <= launches; i++) {
        Lane &lane = own[i % OWN];
        step<<<2, CELLS / 2, 0, lane.stream>>>(lane.cells, ++lane.steps);
        OK(cudaGetLastError());
        for (unsigned cell = 0; cell < CELLS; cell++)
            lane.expected[cell] = advance(lane.expected[cell], lane.steps, cell);
        if (i % (BATCH * OWN) == 0 || i == launches)
            std::for_each(own, own + OWN, finish_batch);
    }
}

static long resident_kib()
{
    long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    EQUAL(fscanf(file, "%*d %ld", &pages), 1);
    fclose(file);
    return pages * (getpagesize() / 1024);
}

int main(int, char **argv)
{
    int each = atoi(argv[1]) / ROUNDS / THREADS;
    for (Lane &lane : lanes) {
        OK(cudaStreamCreateWithFlags(&lane.stream, (&lane - lanes) % 2 ? cudaStreamNonBlocking : cudaStreamDefault));
        OK(cudaMalloc(&lane.cells, sizeof lane.expected));
        OK(cudaMemsetAsync(lane.cells, 0, sizeof lane.expected, lane.stream));
    }
    long resident[ROUNDS], heap[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        std::vector<std::thread> threads;
        for (int i = 0; i < THREADS; i++)
            threads.emplace_back(drive, lanes + i * OWN, each);
        for (std::thread &thread : threads)
            thread.join();
        resident[round] = resident_kib();
        heap[round] = mallinfo2().uordblks / 1024;
        printf("%8d launches: %ld KiB resident, %ld KiB of heap in use\n", (round + 1) * THREADS * each,
               resident[round], heap[round]);
    }
    // What is resident varies with how much was ever queued at once. A sanitizer holds freed memory back.
    if (!getenv("HEDDLE_SANITIZER"))
        HOLDS(heap[ROUNDS - 1] - heap[1] < 512 && resident[ROUNDS - 1] - resident[1] < 8192);
    return finish();
}
