#include "runtime/cpu/grid.h"

#include "runtime/cpu/cores.h"
#include "runtime/cpu/facts.h"
#include "runtime/cpu/fibers.h"
#include "runtime/cpu/output.h"
#include "runtime/cpu/program.h"
#include "runtime/cpu/runner.h"
#include "runtime/cpu/scheduler.h"
#include "runtime/cpu/services.h"
#include "runtime/observer.h"
#include "runtime/support.h"

enum { ARGUMENT_ALIGNMENT = 64, LARGE_GRID_THREADS = 16384 };

#define SCRATCH_MARGIN \
    (64 * KIB) /* on each side: programs read a little outside shared arrays, and GPUs let them */

struct grid {
    struct task task;
    struct abi_launch launch;
    const struct abi_kernel *code;
    void *binding; /* the observer's */
    char argument_space[];
};

/* Adjacent blocks, on one thread. */
struct run {
    const struct grid *grid;
    struct runner *runner;
    uint64_t first, count;
};

static unsigned threads_per_block(const struct abi_launch *launch)
{
    return launch->block[0] * launch->block[1] * launch->block[2];
}

static void loop_over_threads(const struct abi_kernel *code, struct abi_thread *thread)
{
    const uint32_t *size = thread->launch->block;
    uint32_t *index = thread->thread;
    for (index[2] = 0; index[2] < size[2]; index[2]++)
        for (index[1] = 0; index[1] < size[1]; index[1]++)
            for (index[0] = 0; index[0] < size[0]; index[0]++)
                code->run_thread(thread);
}

static void run_row(const struct run *run, uint32_t x, uint32_t y, uint32_t z, uint32_t count)
{
    const struct abi_kernel *code = run->grid->code;
    void *scratch = run->runner->scratch.start + SCRATCH_MARGIN;
    if (code->executor == ABI_VECTOR) {
        code->run_blocks(&run->grid->launch, scratch, x, y, z, count);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        struct abi_thread thread = {&run->grid->launch, scratch, .block = {x + i, y, z}};
        if (code->executor == ABI_FIBERS)
            fibers_run_block(run->runner->fibers, code, &thread, NULL);
        else
            loop_over_threads(code, &thread);
    }
}

static void run_rows(void *data)
{
    const struct run *run = data;
    const uint32_t *size = run->grid->launch.grid;
    uint64_t row = run->first / size[0];
    uint32_t x = run->first % size[0];
    for (uint64_t left = run->count; left > 0; row++, x = 0) {
        uint32_t count = MIN(left, size[0] - x);
        run_row(run, x, row % size[1], row / size[1], count);
        left -= count;
    }
}

static void run_jobs(void *data)
{
    const struct run *run = data;
    void *scratch = run->runner->scratch.start + SCRATCH_MARGIN;
    for (uint64_t i = 0; i < run->count; i++)
        cores_run(run->grid->code, &run->grid->launch, scratch, run->runner->fibers, run->first + i);
}

static void spread(uint32_t *index, uint64_t number, const uint32_t *size)
{
    index[0] = number % size[0];
    index[1] = number / size[0] % size[1];
    index[2] = number / size[0] / size[1];
}

static void loop_over_warps(const struct abi_kernel *code, struct abi_thread *thread,
                            const uint8_t *warp_turns)
{
    unsigned threads = threads_per_block(thread->launch), warps = howmany(threads, ABI_WARP_SIZE);
    for (unsigned turn = 0; turn < warps; turn++) {
        unsigned first = ((const uint8_t *)memchr(warp_turns, turn, warps) - warp_turns) * ABI_WARP_SIZE;
        for (unsigned number = first; number < MIN(threads, first + ABI_WARP_SIZE); number++) {
            spread(thread->thread, number, thread->launch->block);
            code->run_thread(thread);
        }
    }
}

/* Unless its blocks wait for each other, an observed grid is one unit of work, so that every run is alike. */
static void run_observed(void *data)
{
    const struct run *run = data;
    const struct abi_kernel *code = run->grid->code;
    const uint32_t *size = run->grid->launch.grid;
    uint64_t end = code->flags & ABI_WAITS ? run->first + run->count : (uint64_t)size[0] * size[1] * size[2];
    for (uint64_t turn = run->first; turn < end; turn++) {
        uint8_t warp_turns[ABI_MAX_THREADS / ABI_WARP_SIZE];
        struct abi_thread thread = {
            &run->grid->launch, run->runner->scratch.start + SCRATCH_MARGIN, {0}, {0}};
        uint64_t block = observer->begin_block(turn, warp_turns);
        spread(thread.block, block, size);
        if (code->flags & ABI_TASKS) {
            unsigned units = cores_units_per_job(code, thread.launch);
            run_jobs(&(struct run){run->grid, run->runner, block * units, units});
        } else if (code->executor == ABI_FIBERS) {
            fibers_run_block(run->runner->fibers, code, &thread, warp_turns);
        } else {
            loop_over_warps(code, &thread, warp_turns);
        }
    }
}

static enum status try_run(struct run *run)
{
    const struct abi_kernel *code = run->grid->code;
    const struct abi_launch *launch = &run->grid->launch;
    struct runner *runner = run->runner = runner_get();
    size_t scratch_bytes = abi_scratch_bytes(code, launch->dynamic_shared_bytes) + 2 * SCRATCH_MARGIN;
    size_t stack_bytes = runner_stack_bytes(code);
    REQUIRE(runner && pages_reserve(&runner->scratch, scratch_bytes, SMALL_PAGES), LaunchOutOfResources);
    if (code->executor == ABI_FIBERS)
        REQUIRE(
            fibers_reserve(&runner->fibers, roundup(threads_per_block(launch), ABI_WARP_SIZE), stack_bytes),
            LaunchOutOfResources);
    return runner_call(runner, stack_bytes, code->flags & ABI_FLUSH_DENORMALS,
                       observer                  ? run_observed
                       : code->flags & ABI_TASKS ? run_jobs
                                                 : run_rows,
                       run);
}

static void run_blocks(struct task *task, uint64_t first, uint64_t count)
{
    if (runner_fault())
        return;
    OBSERVE(begin_run, ((struct grid *)task)->binding);
    enum status status = try_run(&(struct run){.grid = (struct grid *)task, .first = first, .count = count});
    OBSERVE(end_run, status);
    output_commit(task->ticket, first);
    if (status)
        runner_set_fault(status);
}

static void *pack_arguments(struct grid *grid, const struct image *image, const struct image_kernel *kernel,
                            void *const *arguments)
{
    char *packed = grid->argument_space + -(uintptr_t)grid->argument_space % ARGUMENT_ALIGNMENT;
    const struct image_parameter *parameters = image->parameters + kernel->first_parameter;
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        memcpy(packed + parameters[i].offset, arguments[i], parameters[i].size);
    return packed;
}

enum status grid_launch(struct queue *queue, struct program *program, const struct image_kernel *kernel,
                        const struct shape *shape, void *const *arguments)
{
    struct grid *grid = malloc(sizeof *grid + ARGUMENT_ALIGNMENT + kernel->parameter_bytes);
    REQUIRE(grid, MemoryAllocation);
    grid->launch = (struct abi_launch){
        .arguments = pack_arguments(grid, program->image, kernel, arguments),
        .variables = program->variables,
        .services = &services,
        .grid = {shape->grid[0], shape->grid[1], shape->grid[2]},
        .block = {shape->block[0], shape->block[1], shape->block[2]},
        .dynamic_shared_bytes = shape->shared_bytes,
    };
    struct abi_facts facts = facts_of_launch(program->image, kernel, &grid->launch);
    grid->code = program_code(program, kernel, &facts);
    if (!grid->code) {
        free(grid);
        return STATUS_NoKernelImageForDevice;
    }
    uint64_t blocks = (uint64_t)shape->grid[0] * shape->grid[1] * shape->grid[2];
    bool has_tasks = grid->code->flags & ABI_TASKS;
    if (has_tasks && !cores_accept(&grid->launch)) {
        free(grid);
        return STATUS_InvalidValue;
    }
    bool is_large = has_tasks || blocks >= LARGE_GRID_THREADS / threads_per_block(&grid->launch);
    grid->task = (struct task){
        .run = run_blocks,
        .units = blocks * (has_tasks ? cores_units_per_job(grid->code, &grid->launch) : 1),
        .grain = grid->code->run_length,
        .flags = (is_large ? TASK_LARGE : 0) | (grid->code->flags & ABI_WAITS ? TASK_MAY_WAIT : 0),
    };
    if (observer) {
        grid->binding = observer->bind(&grid->launch, grid->code);
        grid->task.units = grid->code->flags & ABI_WAITS ? blocks : 1;
    }
    HOLD(&scheduler_lock);
    scheduler_submit(queue, &grid->task);
    return STATUS_OK;
}
