/* A card of two multiprocessors, with Volta's rules: every thread makes progress; lanes meet if they name the
 * same operation and mask, wherever they are; and nobody waits for a thread that has exited.
 *
 * Threads take turns in order, or at random if PROOF_SHUFFLE is set. A kernel that can tell is not
 * deterministic. */
#undef _FORTIFY_SOURCE /* which forbids a longjmp to another stack */
#include <deque>
#include <map>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <vector>

#include "emulator.h"

dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace emulator
{
enum { RESIDENT_BLOCKS = 2 * 32, RESIDENT_WARPS = 2 * 64, STACK_BYTES = 64 << 10 };

struct block;

struct thread {
    block *home;
    unsigned number;
    jmp_buf *context; /* null until it starts */
    unsigned mask;    /* 0 unless it waits at a warp operation */
    operation what;
    uint64_t value;
    meeting met;
    votes result;
};

struct gate {
    std::vector<thread *> waiting;
    unsigned count;
};

struct block {
    dim3 index;
    std::vector<thread> threads;
    unsigned living, living_lanes[32];
    gate barrier, named[16];
    std::map<int, std::vector<char>> memory;
};

static const bool shuffles = getenv("PROOF_SHUFFLE");
static std::deque<thread *> ready;
static std::vector<jmp_buf *> spare_contexts;
static thread *self;
static jmp_buf scheduler;
static bool has_exited;
static void (*body)(void *), *body_closure;

static void require(bool condition, const char *complaint)
{
    if (!condition) {
        fprintf(stderr, "emulator: %s\n", complaint);
        abort();
    }
}

static dim3 coordinates(unsigned number, dim3 sides)
{
    return {number % sides.x, number / sides.x % sides.y, number / sides.x / sides.y};
}

static void suspend()
{
    if (!_setjmp(*self->context))
        _longjmp(scheduler, 1);
}

/* A coroutine outlives its thread and serves the next, as making one takes system calls. */
static void serve()
{
    jmp_buf context;
    for (;;) {
        self->context = &context;
        body(body_closure);
        has_exited = true;
        suspend();
    }
}

static void resume()
{
    if (_setjmp(scheduler))
        return;
    if (!self->context && !spare_contexts.empty()) {
        self->context = spare_contexts.back();
        spare_contexts.pop_back();
    }
    if (self->context)
        _longjmp(*self->context, 1);
    static ucontext_t fresh;
    getcontext(&fresh);
    fresh.uc_stack = {.ss_sp = malloc(STACK_BYTES), .ss_flags = 0, .ss_size = STACK_BYTES};
    makecontext(&fresh, serve, 0);
    setcontext(&fresh);
}

static void open(gate &g)
{
    for (thread *t : g.waiting) {
        t->result = {g.count, (unsigned)g.waiting.size() - g.count};
        ready.push_front(t);
    }
    g.waiting.clear();
    g.count = 0;
}

static void try_barrier(block &b)
{
    if (b.barrier.waiting.size() == b.living)
        open(b.barrier);
}

static void try_meeting(const thread &caller)
{
    thread *warp = &caller.home->threads[caller.number & -32];
    meeting met;
    met.lanes = caller.mask & caller.home->living_lanes[caller.number / 32];
    for (int lane = 31; lane >= 0; lane--) {
        bool is_due = met.lanes >> lane & 1;
        if (is_due && (warp[lane].mask != caller.mask || warp[lane].what != caller.what))
            return;
        met.values[lane] = is_due ? warp[lane].value : 0xdeadbeefdeadbeef + shuffles;
    }
    for (int lane = 31; lane >= 0; lane--)
        if (met.lanes >> lane & 1) {
            warp[lane].met = met;
            warp[lane].mask = 0;
            ready.push_front(&warp[lane]);
        }
}

/* Returns whether the thread was the last of its block. */
static bool retire()
{
    block &b = *self->home;
    spare_contexts.push_back(self->context);
    b.living_lanes[self->number / 32] &= ~(1U << lane());
    if (--b.living == 0) {
        delete &b;
        return true;
    }
    try_barrier(b);
    for (unsigned i = self->number & -32; i <= (self->number | 31) && i < b.threads.size(); i++)
        if (b.threads[i].mask)
            try_meeting(b.threads[i]);
    return false;
}

static void admit(unsigned number, unsigned threads)
{
    block *b = new block{coordinates(number, gridDim), std::vector<thread>(threads), threads};
    for (unsigned i = 0; i < threads; i++) {
        b->threads[i].home = b;
        b->threads[i].number = i;
        b->living_lanes[i / 32] |= 1U << i % 32;
        ready.push_back(&b->threads[i]);
    }
}

void launch(dim3 grid, dim3 block, void (*thread)(void *), void *closure)
{
    gridDim = grid, blockDim = block, body = thread, body_closure = closure;
    unsigned threads = block.x * block.y * block.z, blocks = grid.x * grid.y * grid.z;
    unsigned room = min<unsigned>(RESIDENT_BLOCKS, RESIDENT_WARPS / 2 / ((threads + 31) / 32) * 2);
    for (unsigned started = 0, finished = 0; finished < blocks;) {
        while (started < blocks && started - finished < room)
            admit(started++, threads);
        require(!ready.empty(), "deadlock");
        if (shuffles)
            std::swap(ready.front(), ready[rand() % ready.size()]);
        self = ready.front();
        ready.pop_front();
        threadIdx = coordinates(self->number, block);
        blockIdx = self->home->index;
        has_exited = false;
        resume();
        finished += has_exited && retire();
    }
}

void *shared(int number, size_t bytes)
{
    return self->home->memory.try_emplace(number, bytes, 0x5a + shuffles).first->second.data();
}

unsigned lane()
{
    return self->number % 32;
}

void poll()
{
    ready.push_back(self);
    suspend();
}

/* All the block's barriers are one, as Heddle defines. CUDA agrees where threads arrive at the same. */
votes barrier(bool vote)
{
    self->home->barrier.waiting.push_back(self);
    self->home->barrier.count += vote;
    try_barrier(*self->home);
    suspend();
    return self->result;
}

/* It counts whole warps, so the block's last thread also stands for the lanes that its warp lacks. */
void named_barrier(unsigned number, unsigned threads)
{
    gate &g = self->home->named[number];
    g.waiting.push_back(self);
    g.count += self == &self->home->threads.back() ? 32 - lane() : 1;
    if (g.count == threads)
        open(g);
    suspend();
}

const meeting &meet(operation what, unsigned mask, uint64_t value)
{
    require(mask >> lane() & 1, "a lane is not in its own mask");
    self->what = what, self->mask = mask, self->value = value;
    try_meeting(*self);
    suspend();
    return self->met;
}

uint64_t shuffle(operation what, unsigned mask, uint64_t value, unsigned operand, unsigned width)
{
    int own = lane(), first = own & -width, last = first + width - 1;
    int source = what == INDEX  ? first + operand % width
                 : what == UP   ? own - operand
                 : what == DOWN ? own + operand
                                : own ^ operand;
    bool is_beyond = what == UP ? source < first : source > last;
    return meet(what, mask, value).values[is_beyond ? own : source];
}

unsigned lanes_with(const meeting &met, uint64_t value)
{
    unsigned lanes = 0;
    for (unsigned lane = 0; lane < 32; lane++)
        lanes |= (unsigned)(met.values[lane] == value) << lane;
    return lanes & met.lanes;
}

static unsigned reduce(operation what, unsigned mask, unsigned value)
{
    const meeting &met = meet(what, mask, value);
    unsigned result = 0;
    for (unsigned lane = 0; lane < 32; lane++)
        if (met.lanes >> lane & 1)
            result = what == SUM ? result + met.values[lane] : max<unsigned>(result, met.values[lane]);
    return result;
}
} // namespace emulator

using namespace emulator;

void __syncwarp(unsigned mask)
{
    meet(SYNC, mask, 0);
}

unsigned __ballot_sync(unsigned mask, bool vote)
{
    return lanes_with(meet(BALLOT, mask, vote), true);
}

int __any_sync(unsigned mask, bool vote)
{
    return lanes_with(meet(ANY, mask, vote), true) != 0;
}

int __all_sync(unsigned mask, bool vote)
{
    return lanes_with(meet(ALL, mask, vote), false) == 0;
}

unsigned __match_any_sync(unsigned mask, unsigned value)
{
    return lanes_with(meet(MATCH, mask, value), value);
}

unsigned __reduce_add_sync(unsigned mask, unsigned value)
{
    return reduce(SUM, mask, value);
}

unsigned __reduce_max_sync(unsigned mask, unsigned value)
{
    return reduce(MAXIMUM, mask, value);
}

unsigned load_acquire(const unsigned *address)
{
    poll();
    return *address;
}

void store_release(unsigned *address, unsigned value)
{
    poll();
    *address = value;
}

/* Device memory is vast and hardly touched, so it is mapped. The rest is on the heap, where ASan sees it. */
static std::map<void *, size_t> mappings;

cudaError_t cudaMalloc(void **memory, size_t bytes)
{
    *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    require(*memory != MAP_FAILED, "no address space");
    mappings[*memory] = bytes;
    return cudaSuccess;
}

cudaError_t cudaMallocManaged(void **memory, size_t bytes)
{
    *memory = malloc(bytes);
    return cudaSuccess;
}

cudaError_t cudaFree(void *memory)
{
    if (auto mapping = mappings.extract(memory))
        munmap(memory, mapping.mapped());
    else
        free(memory);
    return cudaSuccess;
}
