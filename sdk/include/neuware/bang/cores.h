/* How BANG C's cores map onto Heddle's launches. Shared by the headers, the compiler and the runtime; stored
 * programs depend on it.
 *
 * A job is a block, and a core is one of its threads. A BLOCK job is a single thread. A UNION job has a row
 * for each cluster, whose first thread is the memory core. */
#ifndef HEDDLE_BANG_CORES_H
#define HEDDLE_BANG_CORES_H

#define __BANG_KERNEL_SECTION "bang.kernel"
#define __BANG_BULK_SECTION "bang.bulk" /* of the functions that hold the intrinsics' loops */

enum {
    __BANG_COMPUTE_CORES = 4,
    __BANG_CLUSTER_CORES = __BANG_COMPUTE_CORES + 1,
    __BANG_CLUSTERS = 16,
    __BANG_MEMORY_CORE_ID = 0x80,
    __BANG_WRAM_LANES = 64,
};

/* The argument of __heddle_sync_cores: whom a core waits for. With no flag it waits for nobody, and only lets
 * the others run. */
enum {
    __BANG_SYNC_COMPUTE_CORES = 1 << 0,
    __BANG_SYNC_MEMORY_CORES = 1 << 1,
    __BANG_SYNC_WHOLE_JOB = 1 << 2, /* and not just its own cluster */
};

#endif
