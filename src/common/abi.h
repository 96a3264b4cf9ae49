/* What the runtime and a kernel compiled for the CPU expect of each other. Compiled kernels live only in the
 * cache, whose key covers the compiler's build, so this may change freely.
 *
 * The runtime asks for a kernel with
 *
 *     heddle-compile cpu IMAGE KERNEL -o FILE.so --parent=PID [--executor=vector|fiber] [--block=X,Y,Z]
 *                    [--disjoint] [--streaming] [--span-bits=N] [--textures=ALWAYS,NEVER]
 *                    [--host-pointers=BITS] [--probes | --counters] [--debugger]
 *
 * where IMAGE may be "-" for standard input, and the options spell out a struct abi_facts. The compiler exits
 * with 0, or says why not on standard error. The shared object exports one struct abi_kernel. */
#ifndef HEDDLE_ABI_H
#define HEDDLE_ABI_H

#include "common/count.h"
#include "common/probe.h"

#include <stdbool.h>
#include <stdint.h>

#define ABI_KERNEL_SYMBOL "heddle_kernel"

enum {
    ABI_WARP_SIZE = 32,
    ABI_MAX_THREADS = 1024,
    ABI_SCRATCH_ALIGNMENT = 1024,
    ABI_MIN_SPAN_BITS = 31,
    ABI_END_OF_POINTERS = INT32_MAX,
    ABI_HOST_POINTER_REACH = 128 << 10, /* less than the guards round the device's memory */
};

/* Sets of the traits in common/texture.h. */
struct abi_textures {
    uint32_t always, never;
};

/* The parameters of 64 bits that hold 1, 2, 4, 8 or 16, the sizes of arrays' elements. Bit i of each plane
 * is a digit of parameter i's code: 1 to 5 for those values, or 0 if it has none of them. */
enum { ABI_MAX_STRIDES = 64, ABI_LARGEST_STRIDE = 16, ABI_STRIDE_PLANES = 3 };
struct abi_strides {
    uint64_t planes[ABI_STRIDE_PLANES];
};

/* Its value, or 0. */
static inline unsigned abi_stride(const struct abi_strides *strides, unsigned parameter)
{
    unsigned code = 0;
    for (unsigned plane = 0; plane < ABI_STRIDE_PLANES; plane++)
        code |= (unsigned)(strides->planes[plane] >> parameter & 1) << plane;
    return 1U << code >> 1;
}

/* What a launch promises. Code compiled for one set of facts serves every launch that keeps them. */
struct abi_facts {
    uint16_t block[3]; /* the block's shape; 0 leaves a side open, as it must be if the grid is more than
                        * INT32_MAX threads long that way */
    uint8_t span_bits; /* no allocation is larger than 2 to this power; at least ABI_MIN_SPAN_BITS */
    bool disjoint;     /* each pointer argument is null, or points into an allocation that holds no module
                        * variable, and into which no other one points, nor any of the kernel's `pointers` */
    bool streaming;    /* the arguments' allocations together are well beyond the last-level cache */
    struct abi_textures textures; /* what every texture has, and what none has */
    /* An abi_host_pointer_bit() for each pointer in the arguments that the device cannot follow. */
    uint64_t host_pointers;
    struct abi_strides strides;
};

static inline uint64_t abi_host_pointer_bit(uint32_t offset_in_arguments)
{
    return UINT64_C(1) << offset_in_arguments / sizeof(void *) % 64;
}

enum abi_fault {
    ABI_FAULT_TRAP,
    ABI_FAULT_BAD_CALL,
    ABI_FAULT_BAD_ADDRESS,
    ABI_FAULT_MISALIGNED,
    ABI_FAULT_WARP_DEADLOCK
};

/* What a block tells of its waiting. It only ever sets these, and the runtime clears them. */
struct abi_progress {
    const char *waiting_at; /* "file:line" of a loop that must go round again */
    bool has_worked;        /* it has come to such a loop, or written global memory in one */
    uint32_t block[3];      /* the runtime's */
};

/* The runtime's functions that device code calls, on the worker that runs the block. Each serves the
 * primitive of the same name; primitives.def says what they mean. */
struct abi_services {
    int (*print)(const char *format, const void *arguments);
    void *(*allocate)(uint64_t bytes);
    void (*release)(void *memory);
    uint64_t (*clock)(void);
    uint64_t (*nanoseconds)(void);
    uint64_t (*elapsed)(void);
    void (*fail_assertion)(const char *expression, const char *file, uint32_t line, const char *function,
                           uint32_t block_x, uint32_t block_y, uint32_t block_z, uint32_t thread_x,
                           uint32_t thread_y, uint32_t thread_z);
    void (*fault)(uint32_t kind);
    void (*check_address)(const void *address, const char *access);
    int (*is_cooperative)(void);
    void *(*grid_workspace)(void);
    uint32_t (*grid_arrive)(void);
    void (*grid_wait)(uint32_t token);
    int (*launch)(uint64_t thread, const void *kernel, const void *arguments, uint32_t grid_x,
                  uint32_t grid_y, uint32_t grid_z, uint32_t block_x, uint32_t block_y, uint32_t block_z,
                  uint32_t shared_bytes, void *stream);
    int (*request)(uint32_t kind, uint64_t *answer, uint64_t thread, uint64_t a, uint64_t b, uint64_t c);
    int (*await_children)(uint64_t thread);

    /* For ABI_VECTOR alone. All the block's threads have had a turn; if one waits, other blocks get theirs.
     */
    void (*yield)(struct abi_progress *progress);

    /* For ABI_FIBERS alone. They act on the running fiber. */
    void (*barrier)(void);
    uint32_t (*permute)(uint32_t mask, uint32_t value, uint32_t lane);
    uint32_t (*ballot)(uint32_t mask, uint32_t predicate);
    uint32_t (*converge)(uint32_t site);
    void (*pause)(void);

    /* For ABI_TASKS alone. */
    void (*sync_cores)(uint32_t whom);
    int (*claim_copy)(void *to, const void *from, uint64_t bytes);
    void (*fail_task)(const char *reason);

    /* An observer supplies these. */
    struct probes probes;
    struct counters counters;
};

/* One launch. Nothing in it changes while the kernel runs. */
struct abi_launch {
    const void *arguments;  /* packed as the image's parameters say, and aligned to 64 */
    void *const *variables; /* the address of each of the image's variables */
    const struct abi_services *services;
    uint32_t grid[3], block[3];
    uint32_t dynamic_shared_bytes;
};

/* One thread of a scalar kernel. It must stay in place until the thread returns. */
struct abi_thread {
    const struct abi_launch *launch;
    void *scratch;
    struct abi_progress *progress;
    uint32_t block[3], thread[3];
};

enum abi_executor {
    ABI_VECTOR, /* call run_blocks */
    ABI_LOOP,   /* call run_thread for one thread after another: none ever waits */
    ABI_FIBERS, /* call run_thread on a fiber for each thread of the block */
};

enum abi_flag {
    ABI_WAITS = 1 << 0, /* for another block or the host: start blocks one by one, in rising order */
    ABI_FLUSH_DENORMALS = 1 << 1, /* run it with the processor's flush-to-zero mode on */
    ABI_PRINTS = 1 << 2,          /* it calls printf */
    ABI_YIELDS = 1 << 3,          /* it may wait, if only within a block */
    ABI_CLAIMS_POINTERS = 1 << 4, /* `disjoint` must cover its `pointers` */
    ABI_ALLOCATES = 1 << 5,       /* it calls malloc */
    ABI_SAMPLES = 1 << 6,         /* it reads textures */
    ABI_LAUNCHES = 1 << 7,        /* it uses the runtime API */
    ABI_TASKS = 1 << 8,           /* it is BANG C: its blocks are jobs, and its threads cores */
    ABI_MEMORY_CORE = 1 << 9,     /* it has SRAM or reads coreId; no other kernel runs on memory cores */
    ABI_SHARES_SRAM = 1 << 10,
    ABI_REPORTS_LINES = 1 << 11, /* its report names places in the source */
    ABI_USES_SHARED = 1 << 12,   /* it has a __shared__ variable */
};

/* Scratch memory holds shared memory and what the kernel keeps across barriers. It belongs to one worker,
 * needs no clearing, is aligned to ABI_SCRATCH_ALIGNMENT, and has the size that abi_scratch_bytes() gives. */
struct abi_kernel {
    /* Runs the blocks (x, y, z) to (x + count - 1, y, z). Longer runs are faster. */
    void (*run_blocks)(const struct abi_launch *launch, void *scratch, struct abi_progress *progress,
                       uint32_t x, uint32_t y, uint32_t z, uint32_t count);
    void (*run_thread)(const struct abi_thread *thread);
    const char *name;                /* as the source has it */
    const char *report;              /* for HEDDLE_LOG=compile: lines of text on how it was compiled */
    const uint32_t *pointers;        /* where it reads pointers within struct arguments */
    const struct probe_table *sites; /* null without --probes or --counters */
    uint64_t lines;                  /* of the fingerprint of the source that its messages refer to */
    uint64_t strides;                /* a bit for each parameter whose place in abi_strides matters to it */
    uint64_t scratch_bytes;
    uint64_t stack_bytes;   /* that one call needs, recursion aside */
    uint32_t shared_offset; /* within scratch memory. The blocks of a batch have theirs one after another */
    uint32_t static_shared_bytes; /* of one block; its dynamic shared memory follows */
    uint32_t shared_slack; /* a card may have so many bytes of the block's own behind the last of those */
    uint32_t batch;        /* how many blocks have shared memory at once */
    uint32_t run_length;   /* the least count at which run_blocks is at its best */
    uint32_t executor;
    uint64_t flags;
};

static inline uint64_t abi_scratch_bytes(const struct abi_kernel *kernel, uint32_t dynamic_shared_bytes)
{
    return kernel->scratch_bytes + (uint64_t)kernel->batch * (dynamic_shared_bytes + ABI_SCRATCH_ALIGNMENT);
}

#endif
