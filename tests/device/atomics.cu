// Every atomic function, on each of its types, in global and in shared memory, with all threads contending.
// RUN: %nvcc %s -o %t
// RUN: %both %t
#include "Inputs/check.h"

enum { BLOCKS = 8, THREADS = 100 };

template <class Integer> struct Cells {
    Integer sum, tickets, difference, least, greatest, all, any, odd, last, displaced;

    __host__ __device__ void reset() { *this = {.least = 5, .all = (Integer)~0LL}; }

    __device__ void update(Integer rank)
    {
        atomicAdd_system(&tickets, atomicAdd(&sum, 1));
        atomicSub(&difference, 2);
        atomicMin(&least, rank - 3), atomicMax(&greatest, rank - 3);
        atomicAnd(&all, ~(1 << rank % 8)), atomicOr(&any, 1 << rank % 8), atomicXor(&odd, rank + 1);
        atomicAdd(&displaced, atomicExch(&last, rank));
    }

    __host__ __device__ void judge(Integer count) const
    {
        bool is_signed = (Integer)-1 < 0;
        EXPECT(sum == count && tickets == count * (count - 1) / 2 && difference == -2 * count);
        EXPECT(least == (is_signed ? -3 : 0) && greatest == (is_signed ? count - 4 : -1));
        EXPECT(all == (Integer)~0xffLL && any == 0xff && odd == count && displaced + last == tickets);
    }
};

template <class Integer> __global__ void integers(Cells<Integer> *global)
{
    __shared__ Cells<Integer> shared;
    if (threadIdx.x == 0)
        shared.reset();
    __syncthreads();
    shared.update(threadIdx.x);
    global->update(blockIdx.x * THREADS + threadIdx.x);
    __syncthreads();
    shared.judge(THREADS);
}

template <class Integer> static void test_integers()
{
    Cells<Integer> *cells = shared_with_device<Cells<Integer>>(1);
    cells->reset();
    integers<<<BLOCKS, THREADS>>>(cells);
    wait_for_device();
    cells->judge(BLOCKS * THREADS);
}

struct Others {
    float4 four;
    float single, swapped, by_block[BLOCKS];
    double twice;
    unsigned up, down;
    unsigned short narrow[2];
    unsigned long long wide;
};

template <class Word> __device__ void add_by_swapping(Word *address, Word value)
{
    Word old = *address, expected;
    do
        old = atomicCAS(address, expected = old, (Word)(old + value));
    while (old != expected);
}

__global__ void others(Others *cells)
{
    atomicAdd(&cells->single, 0.5f), atomicAdd(&cells->twice, 0x1p-40), atomicAdd(&cells->four, {1, 2, 3, 4});
    atomicAdd_block(&cells->by_block[blockIdx.x], 1.0f);
    atomicExch(&cells->swapped, 2.5f);
    atomicInc(&cells->up, 6), atomicDec(&cells->down, 6);
    add_by_swapping<unsigned short>(&cells->narrow[1], 3), add_by_swapping(&cells->wide, 1ULL << 33);
}

int main()
{
    test_integers<int>(), test_integers<unsigned>(), test_integers<long long>(), test_integers<unsigned long long>();

    Others *cells = shared_with_device<Others>(1);
    others<<<BLOCKS, THREADS>>>(cells);
    wait_for_device();
    const int count = BLOCKS * THREADS;
    EXPECT(cells->single == count / 2 && cells->twice == count * 0x1p-40 && cells->four.x == count && cells->four.w == 4 * count);
    EXPECT(cells->by_block[3] == THREADS && cells->swapped == 2.5f && cells->up == count % 7 && cells->down == 7 - count % 7);
    EXPECT(cells->narrow[0] == 0 && cells->narrow[1] == 3 * count && cells->wide == count * (1ULL << 33));
    return finish();
}
