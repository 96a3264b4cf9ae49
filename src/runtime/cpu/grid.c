#include "runtime/cpu/grid.h"

#include "runtime/cpu/canary.h"
#include "runtime/cpu/children.h"
#include "runtime/cpu/cores.h"
#include "runtime/cpu/facts.h"
#include "runtime/cpu/fibers.h"
#include "runtime/cpu/output.h"
#include "runtime/cpu/program.h"
#include "runtime/cpu/runner.h"
#include "runtime/cpu/scheduler.h"
#include "runtime/cpu/services.h"
#include "runtime/device.h"
#include "runtime/observer.h"
#include "runtime/support.h"

enum { ARGUMENT_ALIGNMENT = 64, LARGE_GRID_THREADS = 16384 };

#define SCRATCH_MARGIN \
    (64 * KIB) /* on each side: programs read a little outside shared arrays, and GPUs let them */

/* Adjacent blocks, on one thread. */
struct run {
    struct grid *grid;
    const struct abi_kernel *code;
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
    const struct abi_kernel *code = run->code;
    void *scratch = run->runner->scratch.start + SCRATCH_MARGIN;
    uint32_t step = code->executor == ABI_VECTOR && !(code->flags & ABI_YIELDS) ? count : 1;
    struct canary canary;
    canary_set(&canary, code, &run->grid->launch, scratch, step);
    for (uint32_t done = 0; done < count; done += step) {
        struct abi_progress progress = {.block = {x + done, y, z}};
        struct abi_thread thread = first_thread(&run->grid->launch, scratch, &progress);
        if (code->executor == ABI_VECTOR)
            code->run_blocks(thread.launch, scratch, &progress, x + done, y, z, step);
        else if (code->executor == ABI_FIBERS)
            fibers_run_block(run->runner->fibers, code, &thread, NULL);
        else
            loop_over_threads(code, &thread);
    }
    canary_check(&canary, code, &run->grid->launch);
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
        cores_run(run->code, &run->grid->launch, scratch, run->runner->fibers, run->first + i);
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

/* Unless its blocks wait for each other, an observed grid is one subtask, so that every run is alike. */
static void run_observed(void *data)
{
    const struct run *run = data;
    const struct abi_kernel *code = run->code;
    const uint32_t *size = run->grid->launch.grid;
    bool is_divided = code->flags & ABI_WAITS || run->grid->sms.count;
    uint64_t end = is_divided ? run->first + run->count : (uint64_t)size[0] * size[1] * size[2];
    for (uint64_t turn = run->first; turn < end; turn++) {
        uint8_t warp_turns[ABI_MAX_THREADS / ABI_WARP_SIZE];
        uint64_t block = observer->begin_block(turn, warp_turns);
        struct abi_progress progress = {0};
        spread(progress.block, block, size);
        struct abi_thread thread =
            first_thread(&run->grid->launch, run->runner->scratch.start + SCRATCH_MARGIN, &progress);
        if (code->flags & ABI_TASKS) {
            unsigned subtasks = cores_subtasks_per_job(code, thread.launch);
            run_jobs(&(struct run){run->grid, run->code, run->runner, block * subtasks, subtasks});
        } else if (code->executor == ABI_FIBERS) {
            fibers_run_block(run->runner->fibers, code, &thread, warp_turns);
        } else {
            loop_over_warps(code, &thread, warp_turns);
        }
    }
}

static enum status equip(struct runner *runner, void *data)
{
    const struct run *run = data;
    const struct grid *grid = run->grid;
    size_t scratch_bytes =
        abi_scratch_bytes(run->code, grid->launch.dynamic_shared_bytes) + canary_reach(run->code);
    REQUIRE(runner && pages_reserve(&runner->scratch, scratch_bytes + 2 * SCRATCH_MARGIN, SMALL_PAGES),
            LaunchOutOfResources);
    if (run->code->executor == ABI_FIBERS)
        REQUIRE(fibers_reserve(&runner->fibers, roundup(threads_per_block(&grid->launch), ABI_WARP_SIZE),
                               runner_stack_bytes(run->code)),
                LaunchOutOfResources);
    return STATUS_OK;
}

static void run_subtasks(void *data)
{
    const struct run *run = data;
    (IS_OBSERVED(begin_block) ? run_observed : run->code->flags & ABI_TASKS ? run_jobs : run_rows)(data);
}

static void run_resident(struct runner *memory, uint64_t block, void *data)
{
    const struct run *whole = data;
    run_subtasks(&(struct run){whole->grid, whole->code, memory, block, 1});
    stalls_note_progress();
}

static struct sm_work work_for_sm(struct run *run, uint64_t ticket)
{
    return (struct sm_work){&run->grid->sms, run->first,   ticket, runner_stack_bytes(run->code),
                            equip,           run_resident, run};
}

static enum status start_run(struct run *run, uint64_t ticket)
{
    bool flushes = run->code->flags & ABI_FLUSH_DENORMALS;
    running_sm = NULL;
    if (run->grid->sms.count) {
        struct sm_work work = work_for_sm(run, run->grid->is_child ? 0 : ticket);
        return runner_call(run->runner, 0, flushes, sm_run, &work);
    }
    TRY(equip(run->runner, run));
    return runner_call(run->runner, runner_stack_bytes(run->code), flushes, run_subtasks, run);
}

static enum status try_run(struct run *run, uint64_t ticket)
{
    struct grid *grid = run->grid;
    struct abi_facts facts = grid->facts;
    if (facts_have_lapsed(&facts, run->code))
        TRY(program_code(&run->code, grid->program, grid->kernel, &facts));
    run->runner = runner_get();
    REQUIRE(run->runner, LaunchOutOfResources);
    atomic_store_explicit(&run->runner->kernel, run->code->name, memory_order_relaxed);
    stalls_begin_run(run->code->flags & (ABI_YIELDS | ABI_LAUNCHES) ? &grid->stalls : NULL);
    enum status status = start_run(run, ticket);
    stalls_end_run();
    atomic_store_explicit(&run->runner->kernel, NULL, memory_order_relaxed);
    return status;
}

void grid_run(struct grid *grid, uint64_t first, uint64_t count, uint64_t ticket, uint64_t position)
{
    if (runner_fault())
        return;
    OBSERVE(begin_run, grid->binding);
    enum status status = try_run(&(struct run){grid, grid->code, NULL, first, count}, ticket);
    OBSERVE(end_run, status);
    output_commit(ticket, position);
    if (status)
        runner_set_fault(status);
}

static void run_blocks(struct task *task, uint64_t first, uint64_t count)
{
    grid_run((struct grid *)task, first, count, task->ticket, first);
}

static void begin_nested(struct run *run)
{
    USE_LIBRARY;
    run->runner = runner_borrow(runner_stack_bytes(run->code));
    if (equip(run->runner, run) != STATUS_OK)
        runner_abandon(STATUS_LaunchOutOfResources);
    OBSERVE(begin_run, run->grid->binding);
}

void grid_run_nested(struct grid *grid)
{
    struct fibers *threads = fibers_suspend();
    struct sm *sm = running_sm;
    struct run run = {grid, grid->code, NULL, 0, grid->task.subtasks};
    begin_nested(&run);
    running_sm = NULL;
    bool flushes = grid->code->flags & ABI_FLUSH_DENORMALS;
    if (grid->sms.count) {
        grid->sms.count = 1;
        struct sm_work work = work_for_sm(&run, 0);
        runner_call_nested(run.runner, flushes, sm_run, &work);
    } else {
        runner_call_nested(run.runner, flushes, run_subtasks, &run);
    }
    running_sm = sm;
    fibers_resume(threads);
    USE_LIBRARY;
    OBSERVE(end_run, STATUS_OK);
}

static char *packed_arguments(struct grid *grid)
{
    return grid->argument_space + -(uintptr_t)grid->argument_space % ARGUMENT_ALIGNMENT;
}

static struct grid *allocate_grid(struct program *program, const struct image_kernel *kernel,
                                  const struct launch_config *config)
{
    struct grid *grid = malloc(sizeof *grid + ARGUMENT_ALIGNMENT + kernel->parameter_bytes);
    if (!grid)
        return NULL;
    grid->program = program;
    grid->kernel = kernel;
    grid->binding = NULL;
    grid->is_child = false;
    grid->sms.count = 0;
    grid->stalls = (struct stalls){0};
    grid->launch = (struct abi_launch){
        .arguments = packed_arguments(grid),
        .variables = program->variables,
        .services = &services,
        .grid = {config->grid[0], config->grid[1], config->grid[2]},
        .block = {config->block[0], config->block[1], config->block[2]},
        .dynamic_shared_bytes = config->shared_bytes,
    };
    return grid;
}

/* Only the code knows which words of a struct it takes for pointers, so those are checked once it is found.
 * The checker finds host pointers itself, and a child's pointers are its parent's, or lead to the kernels'
 * heap. */
static enum status choose_code(struct grid *grid)
{
    const struct image *image = grid->program->image;
    bool finds_host_pointers = !grid->is_child && !IS_OBSERVED(begin_block);
    struct abi_facts facts = facts_of_launch(image, grid->kernel, &grid->launch, NULL, finds_host_pointers);
    TRY(program_code(&grid->code, grid->program, grid->kernel, &facts));
    grid->facts = facts;
    if (*grid->code->pointers == ABI_END_OF_POINTERS)
        return STATUS_OK;
    facts = facts_of_launch(image, grid->kernel, &grid->launch, grid->code->pointers, finds_host_pointers);
    if (facts.host_pointers == grid->facts.host_pointers &&
        (facts.disjoint || !(grid->code->flags & ABI_CLAIMS_POINTERS)))
        return STATUS_OK;
    grid->facts.disjoint = false;
    grid->facts.host_pointers = facts.host_pointers;
    return program_code(&grid->code, grid->program, grid->kernel, &grid->facts);
}

/* An observer follows a block by its thread, so then each has one. */
static void divide_among_sms(struct grid *grid, uint64_t blocks, bool is_cooperative)
{
    unsigned count = IS_OBSERVED(begin_block) ? blocks : MIN(blocks, (unsigned)device_hardware()->processors);
    sm_group_open(&grid->sms, blocks, count, is_cooperative);
    grid->task.subtasks = count;
    grid->task.flags |=
        TASK_ONCE | (is_cooperative && count > 1 ? TASK_LARGE | TASK_MAY_WAIT | TASK_TOGETHER : 0);
}

/* Finds the code that suits the arguments, and describes the task. It frees the grid if it fails. */
static enum status prepare(struct grid *grid, bool is_cooperative)
{
    const uint32_t *size = grid->launch.grid;
    enum status status = choose_code(grid);
    if (status) {
        free(grid);
        return status;
    }
    uint64_t blocks = (uint64_t)size[0] * size[1] * size[2];
    bool has_tasks = grid->code->flags & ABI_TASKS;
    if (has_tasks && !cores_accept(&grid->launch)) {
        free(grid);
        return STATUS_InvalidValue;
    }
    bool waits = grid->code->flags & ABI_WAITS;
    bool is_large = has_tasks || blocks >= LARGE_GRID_THREADS / threads_per_block(&grid->launch);
    grid->task = (struct task){
        .run = run_blocks,
        .subtasks = blocks * (has_tasks ? cores_subtasks_per_job(grid->code, &grid->launch) : 1),
        .grain = grid->code->run_length,
        .flags = (is_large ? TASK_LARGE : 0) | (waits ? TASK_MAY_WAIT : 0) |
                 (grid->code->flags & ABI_YIELDS ? TASK_ONCE : 0),
    };
    if (is_cooperative || (waits && !IS_OBSERVED(begin_block)))
        divide_among_sms(grid, blocks, is_cooperative);
    else if (IS_OBSERVED(begin_block))
        grid->task.subtasks = waits ? blocks : 1;
    return STATUS_OK;
}

enum status grid_create_child(struct grid **grid, struct program *program, const struct image_kernel *kernel,
                              const struct launch_config *config, const void *arguments, void *parent_binding)
{
    struct grid *child = allocate_grid(program, kernel, config);
    REQUIRE(child, MemoryAllocation);
    memcpy(packed_arguments(child), arguments, kernel->parameter_bytes);
    child->is_child = true;
    TRY(prepare(child, false));
    if (observer)
        child->binding = observer->bind_child(parent_binding, program->image->strings + kernel->name,
                                              &child->launch, child->code);
    *grid = child;
    return STATUS_OK;
}

enum status grid_launch(struct queue *queue, struct program *program, const struct image_kernel *kernel,
                        const struct launch_config *config, void *const *arguments)
{
    struct grid *grid = allocate_grid(program, kernel, config);
    REQUIRE(grid, MemoryAllocation);
    const struct image_parameter *parameters = program->image->parameters + kernel->first_parameter;
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        memcpy(packed_arguments(grid) + parameters[i].offset, arguments[i], parameters[i].size);
    TRY(prepare(grid, config->is_cooperative));
    if (observer)
        grid->binding = observer->bind(&grid->launch, grid->code);
    if (grid->code->flags & ABI_PRINTS)
        device_fix(SETTING_PRINT_BYTES);
    if (grid->code->flags & ABI_ALLOCATES)
        device_fix(SETTING_HEAP_BYTES);
    if (grid->code->flags & ABI_LAUNCHES)
        children_allow(grid);
    HOLD(&scheduler_lock);
    scheduler_submit(cpu_queue_of(queue), &grid->task);
    return STATUS_OK;
}
