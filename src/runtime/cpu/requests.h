/* What running kernels ask of the runtime. A launch is only checked and noted here; children.h runs it. */
#ifndef HEDDLE_REQUESTS_OF_KERNELS_H
#define HEDDLE_REQUESTS_OF_KERNELS_H

#include "runtime/cpu/grid.h"

/* A launch, or an event's part in a stream. Streams and events are mere numbers. */
struct request {
    struct request *prev, *next;
    enum { REQUEST_LAUNCH, REQUEST_TAIL_LAUNCH, REQUEST_RECORD, REQUEST_FOLLOW } kind;
    uint64_t sequence; /* rises with time */
    uint64_t position; /* of the run that made it, among its phase's subtasks */
    uint64_t level;    /* for the planner */
    uint64_t depth;    /* how many launches are pending on its account: itself, and its ancestors */
    uintptr_t stream, event;

    struct program *program;
    const struct image_kernel *kernel;
    struct launch_config config;
    void *parent; /* its observer's binding */
    char arguments[];
};

void request_free(struct request *request);

/* A run of blocks, as the maker of requests. */
struct requester {
    struct requester *outer; /* the run that waits for this one, on the same thread */
    const struct grid *grid;
    uint64_t position, depth;
    struct request *requests;
    struct failure *failures; /* the threads' last errors */
};

/* The thread runs the blocks between these two. The second returns what they asked for. */
void requester_open(struct requester *requester);
struct request *requester_close(struct requester *requester);

/* The services of common/abi.h. */
int requests_launch(uint64_t thread, const void *kernel, const void *arguments, uint32_t grid_x,
                    uint32_t grid_y, uint32_t grid_z, uint32_t block_x, uint32_t block_y, uint32_t block_z,
                    uint32_t shared_bytes, void *stream);
int requests_serve(uint32_t kind, uint64_t *answer, uint64_t thread, uint64_t a, uint64_t b, uint64_t c);
int requests_await(uint64_t thread);
void requests_hasten(void); /* a thread spins, perhaps on what a child will write */

#endif
