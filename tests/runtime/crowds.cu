// Thousands of streams wait at once, for the legacy stream and for each other's events, and all keep their order.
// RUN: %nvcc %s -o %t && timeout 60 %t && env HEDDLE_THREADS=5 timeout 60 %t
#include "Inputs/check.h"

#include <random>
#include <thread>
#include <vector>

enum { STREAMS = 3000, ROUND = 100 };

struct Tally {
    int open, wrong, rounds, finished;
    int done[STREAMS];
};

__global__ void await(volatile int *flag)
{
    while (!*flag)
        continue;
}

__global__ void member(Tally *tally, int number, int leader)
{
    if (tally->rounds != number / ROUND || (leader >= 0 && !tally->done[leader]))
        tally->wrong = 1;
    tally->done[number] = 1;
    atomicAdd(&tally->finished, 1);
}

__global__ void end_round(Tally *tally)
{
    if (tally->finished != ++tally->rounds * ROUND)
        tally->wrong = 1;
}

int main()
{
    Tally *tally;
    OK(cudaMallocHost(&tally, sizeof *tally));
    *tally = {};
    std::mt19937 random(1);
    std::vector<cudaEvent_t> events(STREAMS);
    await<<<1, 1>>>(&tally->open);
    for (int i = 0; i < STREAMS; i++) {
        cudaStream_t stream;
        int leader = i % 3 ? i - 1 - random() % std::min<int>(i, ROUND) : -1;
        OK(cudaStreamCreate(&stream));
        OK(cudaEventCreate(&events[i]));
        if (leader >= 0)
            OK(cudaStreamWaitEvent(stream, events[leader]));
        member<<<1, 1, 0, stream>>>(tally, i, leader);
        OK(cudaEventRecord(events[i], stream));
        OK(cudaStreamDestroy(stream));
        if (i % ROUND == ROUND - 1)
            end_round<<<1, 1>>>(tally);
    }
    std::vector<std::thread> waiters;
    for (int i = STREAMS - 1; i >= 0; i -= 199)
        waiters.emplace_back([&, i] {
            OK(cudaEventSynchronize(events[i]));
            HOLDS(tally->done[i]);
        });
    *(volatile int *)&tally->open = 1;
    OK(cudaDeviceSynchronize());
    for (std::thread &waiter : waiters)
        waiter.join();
    EQUAL(tally->rounds, STREAMS / ROUND);
    EQUAL(tally->wrong, 0);
    return finish();
}
