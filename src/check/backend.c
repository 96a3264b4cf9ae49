/* The CPU's back end, as a checked program sees it.
 *
 * Each piece of work is run before the call that submits it returns. So its accesses are known by the time
 * the host or another stream could race with it, and findings do not depend on timing. Work that may be
 * waiting for the host or for later work gets only a moment; until it is done, the program and the checker
 * are out of step. */
#include "check/calls.h"

#include "check/claims.h"
#include "check/guards.h"
#include "check/lock.h"
#include "check/mappings.h"
#include "check/routines.h"
#include "check/run.h"

#include <sys/mman.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 200, POLLS = 1000 };

struct checked_queue {
    struct queue *inner;
    struct timeline timeline;
};

struct marker {
    struct marker *inner;
    struct clock clock;
};

struct host_call {
    void (*function)(void *data, enum status fault);
    void *data;
    struct clock clock;
};

const struct observer_controls *controls;
static const struct backend *inner;
static atomic_bool is_out_of_step;

static struct queue *inner_of(struct queue *handle)
{
    return ((struct checked_queue *)handle)->inner;
}

static struct timeline *timeline_of(struct queue *handle)
{
    return &((struct checked_queue *)handle)->timeline;
}

bool calls_are_in_step(void)
{
    return !is_out_of_step;
}

/* Returns whether all work is done. */
static bool wait_a_while(bool may_wait)
{
    if (!may_wait && !is_out_of_step)
        return inner->wait(NULL, BLOCK) != STATUS_NotPermitted;
    for (int polls = is_out_of_step ? 0 : POLLS; polls > 0 && inner->wait(NULL, POLL) == STATUS_NotReady;
         polls--)
        usleep(POLL_MICROSECONDS);
    is_out_of_step = inner->wait(NULL, POLL) == STATUS_NotReady;
    return !is_out_of_step;
}

static bool settle(bool may_wait)
{
    controls->hold_output(true);
    bool is_done = wait_a_while(may_wait);
    controls->hold_output(false);
    return is_done;
}

static void host_join(const struct clock *clock)
{
    host_learn_clock(clock);
    guards_update();
}

static enum status open_device(struct hardware *about)
{
    REQUIRE(regions_open(), InitializationError);
    guards_open();
    enum status status = inner->open(about);
    /* A program that asks must not be told to do what is then reported. */
    for (int i = 0; i < MAX_DEVICES; i++)
        about[i].shares_host_memory = false;
    return status;
}

static void retire(struct region *region)
{
    if (!region->is_freed)
        region->freed = origin_of_caller();
    region->is_freed = true;
    region_drop_cells(region);
}

static void end_context(void)
{
    inner->end_context();
    HOLD_CHECKER_LOCK;
    struct region *region;
    for (size_t i = 0; (region = region_at(i));) {
        bool is_ours = region->context == context_current();
        if (is_ours && region->kind == REGION_HEAP)
            retire(region);
        if (is_ours && region->kind == REGION_REGISTERED)
            region_remove(region);
        else
            i++;
    }
}

/* Memory that the host may use is mapped twice, so that the arena's view can be closed while kernels use the
 * other. */
static void *allocate(enum memory_kind kind, size_t bytes)
{
    bool is_hosts = kind != MEMORY_DEVICE;
    char *storage = !is_hosts ? inner->allocate(kind, bytes)
                    : bytes <= inner->available()
                        ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)
                        : NULL;
    if (!storage || storage == MAP_FAILED)
        return NULL;
    HOLD_CHECKER_LOCK;
    char *start = arena_reserve(bytes);
    if (is_hosts)
        or_give_up(mremap(storage, 0, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, start));
    region_add((enum region_kind)kind, start, bytes, storage)->is_guarded = is_hosts;
    return start;
}

static void release(enum memory_kind kind, void *memory, size_t bytes)
{
    HOLD_CHECKER_LOCK;
    struct region *region = region_find(memory);
    retire(region);
    if (!region->is_guarded) {
        inner->release(kind, region->start + region->shift, bytes);
        return;
    }
    munmap(region->start + region->shift, bytes);
    or_give_up(
        mmap(memory, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0));
}

static enum status load(struct program **program, const struct image *image, void **variables)
{
    TRY(inner->load(program, image, variables));
    HOLD_CHECKER_LOCK;
    for (size_t i = 0; i < image->variable_count; i++) {
        const struct image_variable *variable = &image->variables[i];
        const struct region *known = region_find(variables[i]); /* a managed one, from another context */
        if (variable->size == 0 || (known && known->start == variables[i]))
            continue;
        struct region *region = region_add(REGION_VARIABLE, variables[i], variable->size, variables[i]);
        region->name = or_give_up(strdup(image->strings + variable->name));
        region->is_guarded = variable->space == IMAGE_MANAGED;
        if (region->is_guarded)
            claims_watch(region);
        region_reset_cells(region, true);
    }
    return STATUS_OK;
}

static struct queue *create_queue(enum queue_kind kind)
{
    struct checked_queue *queue = or_give_up(malloc(sizeof *queue));
    queue->inner = or_give_up(inner->create_queue(kind));
    HOLD_CHECKER_LOCK;
    timeline_open(&queue->timeline, kind);
    return (struct queue *)queue;
}

static void destroy_queue(struct queue *queue)
{
    inner->destroy_queue(inner_of(queue));
    clock_clear(&timeline_of(queue)->clock);
    free(queue);
}

static struct operation *submit_kernel(struct queue *queue, const char *name)
{
    HOLD_CHECKER_LOCK;
    struct operation *operation = timeline_submit(timeline_of(queue), OPERATION_KERNEL, calls_take_launch());
    operation->name = name;
    return operation;
}

static void finish(struct operation *operation)
{
    HOLD_CHECKER_LOCK;
    if (!operation->claims)
        clock_clear(&operation->clock);
    operation_forget_publications(operation);
}

static enum status launch_kernel(struct queue *queue, struct program *program,
                                 const struct image_kernel *kernel, const struct launch_config *config,
                                 void *const *arguments)
{
    struct operation *operation = submit_kernel(queue, calls_kernel_name());
    run_set_submitting(operation);
    guards_lend();
    enum status status = inner->launch(inner_of(queue), program, kernel, config, arguments);
    if (status) {
        HOLD_CHECKER_LOCK;
        journal_note_gap(phrase("the kernel '%s' could not be compiled", operation->name).text);
    } else if (settle(operation->code->flags & ABI_WAITS)) {
        finish(operation);
    }
    guards_take_back();
    return status;
}

/* One end of a transfer. The region is null for pageable memory. */
struct end {
    struct region *region;
    struct box *box;
};

static struct end find_end(struct box *box)
{
    struct region *region = region_find(box->start);
    return (struct end){region && region->cells && region_holds(region, box->start, 1) ? region : NULL, box};
}

static char *row_of(struct end end, size_t row, size_t slice)
{
    return end.box->start + row * end.box->row_pitch + slice * end.box->slice_pitch;
}

static void record_row(struct block_order *order, struct end end, const char *row, size_t bytes,
                       enum effect effect)
{
    if (!order || !end.region)
        return;
    bool writes = effect != EFFECT_NONE;
    if (end.region->is_guarded)
        guards_touch(end.region, row - end.region->start, bytes, writes);
    races_check(order, end.region, row - end.region->start, bytes,
                (struct access){.epoch = epoch, .kind = writes ? ACCESS_WRITES : 0}, effect);
}

static bool repeats(const struct transfer *transfer, const char *to, const char *from)
{
    if (from)
        return memcmp(to, from, transfer->width) == 0;
    return !transfer->pattern_bytes && (unsigned char)*to == transfer->value &&
           memcmp(to, to + 1, transfer->width - 1) == 0;
}

static void record_rows(struct block_order *order, const struct transfer *transfer, struct end to,
                        struct end from)
{
    ptrdiff_t from_shift = from.region ? from.region->shift : 0;
    for (size_t row = 0; row < transfer->height * transfer->depth; row++) {
        char *target = row_of(to, row % transfer->height, row / transfer->height);
        char *source = from.box->start ? row_of(from, row % transfer->height, row / transfer->height) : NULL;
        record_row(order, from, source, transfer->width, EFFECT_NONE);
        if (!to.region)
            continue;
        if (order)
            record_row(order, to, target, transfer->width,
                       repeats(transfer, target + to.region->shift, source + from_shift) ? EFFECT_REPEATS
                                                                                         : EFFECT_CHANGES);
        region_copy_definedness(to.region, target - to.region->start, is_out_of_step ? NULL : from.region,
                                from.region ? source - from.region->start : 0, transfer->width);
    }
}

/* Leaves the addresses of the bytes themselves in `transfer`. */
static void record_transfer(struct queue *queue, struct transfer *transfer)
{
    HOLD_CHECKER_LOCK;
    struct end to = find_end(&transfer->to), from = find_end(&transfer->from);
    struct operation *operation = timeline_submit(
        timeline_of(queue), transfer->from.start ? OPERATION_COPY : OPERATION_FILL, origin_of_caller());
    /* Nothing can race with a copy that follows all earlier work and that the host waits for. */
    bool is_alone = transfer->returns == RETURN_WHEN_DONE && operation->settled == epoch;
    struct block_order *order = is_alone ? NULL : block_order_create(operation);
    if (order)
        block_order_begin(order, 0);
    record_rows(order, transfer, to, from);
    if (order)
        block_order_destroy(order);
    guards_close_touched(operation);
    finish(operation);
    transfer->to.start += to.region ? to.region->shift : 0;
    transfer->from.start += from.region ? from.region->shift : 0;
}

static bool is_dangling(const void *address)
{
    HOLD_CHECKER_LOCK;
    const struct region *region = region_find(address);
    return arena_holds(address) && (!region || region->is_freed || !region_holds(region, address, 1));
}

static enum status wait_for_queue(struct queue *queue, enum wait_mode mode)
{
    enum status status = inner->wait(queue ? inner_of(queue) : NULL, mode);
    if (status == STATUS_NotReady || status == STATUS_NotPermitted)
        return status;
    is_out_of_step = is_out_of_step && inner->wait(NULL, POLL) == STATUS_NotReady;
    HOLD_CHECKER_LOCK;
    if (queue && timeline_of(queue)->kind == QUEUE_LEGACY)
        timeline_catch_up(timeline_of(queue));
    host_join(queue ? &timeline_of(queue)->clock : &context_clocks[context_current()]);
    if (!queue)
        clock_clear(&context_clocks[context_current()]);
    return status;
}

static enum status submit_transfer(struct queue *queue, const struct transfer *transfer)
{
    if (is_dangling(transfer->to.start) || is_dangling(transfer->from.start))
        return STATUS_OK; /* it has been reported, and an error would stick */
    struct transfer real = *transfer;
    guards_lend();
    record_transfer(queue, &real);
    enum status status = inner->transfer(inner_of(queue), &real);
    settle(false);
    guards_take_back();
    TRY(status);
    return transfer->returns == RETURN_WHEN_DONE ? wait_for_queue(queue, BLOCK) : STATUS_OK;
}

/* A host function may tell other threads that its stream has got this far. */
static void run_host_call(void *data, enum status fault)
{
    AUTO_FREE struct host_call *call = data;
    {
        HOLD_CHECKER_LOCK;
        host_join(&call->clock);
        clock_clear(&call->clock);
    }
    call->function(call->data, fault);
}

static void copy_clock(struct clock *clock, struct queue *queue)
{
    HOLD_CHECKER_LOCK;
    timeline_catch_up(timeline_of(queue));
    clock_clear(clock);
    clock_join(clock, &timeline_of(queue)->clock);
}

static enum status call_host(struct queue *queue, void (*function)(void *data, enum status fault), void *data)
{
    struct host_call *call = or_give_up(malloc(sizeof *call));
    *call = (struct host_call){function, data, {0}};
    copy_clock(&call->clock, queue);
    TRY(inner->call(inner_of(queue), run_host_call, call));
    settle(true);
    return STATUS_OK;
}

static enum status run_routine(struct queue *queue, const struct heddle_routine *routine)
{
    routines_note_call(routine->name);
    guards_lend();
    enum status status = inner->run(inner_of(queue), routine);
    settle(false);
    guards_take_back();
    return status;
}

/* The host learns nothing from its wait, as on a card this would be a launch. */
static enum status run_here(struct queue *queue, const char *name, void (*run)(void *data), void *data)
{
    routines_note_call(name);
    guards_lend();
    enum status status = inner->run_here(inner_of(queue), name, run, data);
    guards_take_back();
    HOLD_CHECKER_LOCK;
    journal->launches += status == STATUS_OK;
    return status;
}

/* Nothing tells whose write ends a wait, so it is taken to follow all the work that has been submitted. */
static void record_word(struct queue *queue, struct word_operation *operation)
{
    HOLD_CHECKER_LOCK;
    struct region *region = region_find(operation->word);
    if (operation->action == WORD_WRITE)
        region_define(region, (char *)operation->word - region->start, operation->bytes, true);
    else
        clock_join(&timeline_of(queue)->clock, &context_clocks[context_current()]);
    operation->word = (char *)operation->word + region->shift;
}

static enum status use_word(struct queue *queue, const struct word_operation *operation)
{
    struct word_operation real = *operation;
    guards_lend();
    record_word(queue, &real);
    enum status status = inner->use_word(inner_of(queue), &real);
    bool is_done = settle(real.action != WORD_WRITE);
    guards_take_back();
    HOLD_CHECKER_LOCK;
    if (!is_done && real.action != WORD_WRITE)
        journal_note_gap(
            "a stream waited for a value that later work wrote, and the checker does not see that order");
    return status;
}

static struct marker *create_marker(void)
{
    struct marker *marker = or_give_up(calloc(1, sizeof *marker));
    marker->inner = or_give_up(inner->create_marker());
    return marker;
}

static void destroy_marker(struct marker *marker)
{
    inner->destroy_marker(marker->inner);
    clock_clear(&marker->clock);
    free(marker);
}

static enum status place_marker(struct queue *queue, struct marker *marker)
{
    copy_clock(&marker->clock, queue);
    return inner->place_marker(inner_of(queue), marker->inner);
}

static enum status follow_marker(struct queue *queue, struct marker *marker)
{
    TRY(inner->follow_marker(inner_of(queue), marker->inner));
    HOLD_CHECKER_LOCK;
    clock_join(&timeline_of(queue)->clock, &marker->clock);
    timeline_catch_up(timeline_of(queue));
    return STATUS_OK;
}

static enum status wait_for_marker(struct marker *marker, enum wait_mode mode)
{
    enum status status = inner->wait_for_marker(marker->inner, mode);
    if (status == STATUS_NotReady || status == STATUS_NotPermitted)
        return status;
    HOLD_CHECKER_LOCK;
    host_join(&marker->clock);
    return status;
}

static double seconds_between(struct marker *start, struct marker *end)
{
    return inner->seconds_between(start->inner, end->inner);
}

const struct backend *checked_backend(const struct backend *cpu, const struct observer_controls *its_controls)
{
    static struct backend checked;
    controls = its_controls;
    checked = *(inner = cpu);
    checked.open = open_device;
    checked.end_context = end_context;
    checked.allocate = allocate;
    checked.release = release;
    checked.sharing = checked_sharing(cpu->sharing);
    checked.load = load;
    checked.create_queue = create_queue;
    checked.destroy_queue = destroy_queue;
    checked.launch = launch_kernel;
    checked.transfer = submit_transfer;
    checked.call = call_host;
    checked.use_word = use_word;
    checked.run = run_routine;
    checked.run_here = run_here;
    checked.reach = routines_reach;
    checked.locate = routines_locate;
    checked.wait = wait_for_queue;
    checked.create_marker = create_marker;
    checked.destroy_marker = destroy_marker;
    checked.place_marker = place_marker;
    checked.follow_marker = follow_marker;
    checked.wait_for_marker = wait_for_marker;
    checked.seconds_between = seconds_between;
    return &checked;
}
