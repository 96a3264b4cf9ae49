#include "check/calls.h"

#include "check/lock.h"
#include "check/python.h"
#include "runtime/graph_memory.h"
#include "runtime/thread_storage.h"
#include "runtime/transfer.h"

#include <stdio.h>

/* The launch that this thread is making. */
struct attempt {
    const struct origin *origin; /* null unless it is written with <<<...>>> */
    const struct function *function;
    struct launch_config config;
};

static _Thread_local bool has_explained; /* why the call in progress will fail */
static _Thread_local char unread_errors; /* its address is the cause of this thread's failed launches */
static _Thread_local bool has_unread_errors;
static bool has_faulted;

static struct attempt *attempt(void)
{
    static _Thread_local struct attempt *own;
    thread_storage_provide(&own, sizeof *own);
    return or_give_up(own);
}

static const char *text_of(enum status status)
{
    switch (status) {
#define STATUS(name, code, text) \
    case code: return text;
#include <cuda/tables/statuses.def>
#undef STATUS
    default: return "no error";
    }
}

void calls_configure(void)
{
    HOLD_CHECKER_LOCK;
    attempt()->origin = origin_of_caller();
    attempt()->function = NULL;
}

void calls_launch(const struct function *function, const struct launch_config *config)
{
    attempt()->function = function;
    attempt()->config = *config;
}

const struct origin *calls_take_launch(void)
{
    const struct origin *origin = attempt()->origin ? attempt()->origin : origin_of_caller();
    attempt()->origin = NULL;
    return origin;
}

const char *calls_kernel_name(void)
{
    return attempt()->function->name;
}

static struct phrase explain_refusal(const struct function *function, const struct launch_config *config,
                                     enum status status)
{
    if (!function)
        return phrase("%s", text_of(status));
    const struct limits *limits = function_limits(function);
    for (int axis = 0; axis < 3; axis++) {
        if (config->grid[axis] - 1 >= (uint32_t)limits->grid[axis])
            return phrase("the grid's %c is %u, and must be from 1 to %d", 'x' + axis, config->grid[axis],
                          limits->grid[axis]);
        if (config->block[axis] - 1 >= (uint32_t)limits->block[axis])
            return phrase("the block's %c is %u, and must be from 1 to %d", 'x' + axis, config->block[axis],
                          limits->block[axis]);
    }
    uint32_t threads = config->block[0] * config->block[1] * config->block[2];
    if (threads > (uint32_t)function_max_threads(function))
        return phrase("a block has %u threads, and the limit is %d", threads, function_max_threads(function));
    if (config->shared_bytes > (size_t)function_max_dynamic_shared_bytes(function))
        return phrase("it asks for %zu bytes of dynamic shared memory, and the limit is %d",
                      config->shared_bytes, function_max_dynamic_shared_bytes(function));
    return phrase("%s", text_of(status));
}

/* It stands unless the program reads the error later. */
static void report_refused_launch(enum status status)
{
    struct journal_finding *finding = finding_open(FINDING_LAUNCH, &unread_errors, attempt()->origin);
    has_unread_errors = true;
    if (!finding)
        return;
    finding_say(finding, "a launch fails, and the program never reads the error: %s",
                explain_refusal(attempt()->function, &attempt()->config, status).text);
    snprintf(finding->kernel, sizeof finding->kernel, "%s",
             attempt()->function ? attempt()->function->name : "");
    finding_point(finding, attempt()->origin, "this kernel does not run");
    finding_help(finding,
                 "keep the launch within the limits, and get the last error after each one: synchronizing "
                 "does not report it");
}

void calls_read_error(void)
{
    HOLD_CHECKER_LOCK;
    if (has_unread_errors)
        findings_withdraw(FINDING_LAUNCH, &unread_errors);
    has_unread_errors = false;
}

void calls_note_fault(const struct operation *operation, enum status fault)
{
    if (!has_faulted)
        journal_note_gap(phrase("the kernel '%s' ended early (%s), and the device refused later work",
                                operation->name, text_of(fault))
                             .text);
    has_faulted = true;
}

static void report_refused_copy(const char *call, enum status status)
{
    const struct origin *origin = origin_of_caller();
    struct journal_finding *finding = finding_open(FINDING_BAD_COPY, origin, NULL);
    if (!finding)
        return;
    finding_say(finding, "%s fails: %s", call, text_of(status));
    finding_point(finding, origin, "nothing is copied");
    finding_help(finding, status == STATUS_InvalidSymbol
                              ? "pass the variable itself, not its address or its name"
                          : status == STATUS_InvalidPitchValue
                              ? "widths and pitches are in bytes, and a row cannot be wider than its pitch"
                              : "check the direction, and that the offset and the size fit within both ends");
}

void calls_fail(const char *call, enum status status)
{
    HOLD_CHECKER_LOCK;
    bool is_misuse = status == STATUS_InvalidValue || status == STATUS_InvalidSymbol ||
                     status == STATUS_InvalidPitchValue || status == STATUS_InvalidMemcpyDirection;
    if (!call)
        return;
    if (attempt()->origin && strstr(call, "LaunchKernel") && !has_faulted)
        report_refused_launch(status);
    else if (is_misuse && !has_explained && (strstr(call, "Memcpy") || strstr(call, "Memset")))
        report_refused_copy(call, status);
    if (strstr(call, "LaunchKernel"))
        attempt()->origin = NULL;
    has_explained = false;
}

bool calls_check_free(const void *memory, unsigned kinds, const struct origin *origin)
{
    const struct region *region = region_find(memory);
    if (region && region->start == memory && !region->is_freed && kinds >> region->kind & 1)
        return true;
    struct journal_finding *finding = finding_open(FINDING_BAD_FREE, origin, NULL);
    if (!finding)
        return false;
    finding_point(finding, origin, "this frees nothing");
    if (!region) {
        finding_say(finding, "%p is freed, but the runtime never allocated it", memory);
        finding_help(finding, "memory from malloc or new goes back to free or delete");
        return false;
    }
    struct phrase object = region_describe(region);
    region_explain(region, finding);
    if (region->is_freed) {
        finding_say(finding, "%s is freed twice", object.text);
        finding_help(finding, "free each buffer once, however many pointers lead to it");
    } else if (region->start != memory) {
        finding_say(finding, "a pointer to byte %td of %s is freed", (char *)memory - region->start,
                    object.text);
        finding_help(finding, "keep the pointer that the allocation returned, and free that");
    } else {
        finding_say(finding, "%s is freed by a call for another kind of memory", object.text);
        finding_help(finding, "use the call that matches the allocation: pinned memory has its own");
    }
    ((struct region *)region)->freed =
        region->is_freed ? region->freed : origin; /* so it is no leak as well */
    return false;
}

void calls_free(const void *memory, unsigned kinds)
{
    HOLD_CHECKER_LOCK;
    calls_check_free(memory, kinds, origin_of_caller());
}

struct end {
    const char *role;
    const struct box *box;
    bool said_device, said_host;
};

static size_t span_of(const struct transfer *transfer, const struct box *box)
{
    return (transfer->depth - 1) * box->slice_pitch + (transfer->height - 1) * box->row_pitch +
           transfer->width;
}

static struct journal_finding *open_at_call(enum finding_kind kind, const struct region *region)
{
    const struct origin *origin = origin_of_caller();
    struct journal_finding *finding = finding_open(kind, origin, NULL);
    if (finding)
        finding_point(finding, origin, "called here");
    if (finding && region)
        region_explain(region, finding);
    return finding;
}

/* Returns whether it is sound. */
static bool check_end(const struct transfer *transfer, struct end end, const char *what)
{
    const char *start = end.box->start;
    const struct region *region = arena_holds(start) ? region_nearest(start) : region_find(start);
    size_t bytes = span_of(transfer, end.box);
    if (region && !arena_holds(start) && !region_holds(region, start, 1))
        region = NULL;
    bool is_freed = region && region->is_freed, overruns = region && !region_holds(region, start, bytes);
    bool is_reversed = region ? end.said_host && region->kind == REGION_DEVICE : end.said_device;
    if (start && !is_freed && !overruns && !is_reversed)
        return true;
    struct journal_finding *finding =
        open_at_call(is_freed ? FINDING_USE_AFTER_FREE : FINDING_BAD_COPY, region);
    if (!finding)
        return false;
    if (!start) {
        finding_say(finding, "the %s of a %s is a null pointer", end.role, what);
        finding_help(finding, "allocate the buffer first, and check that the allocation succeeded");
    } else if (is_freed) {
        finding_say(finding, "the %s of a %s is %s that was freed", end.role, what,
                    region_describe(region).text);
        finding_help(finding, "free the buffer after its last use");
    } else if (is_reversed) {
        finding_say(finding, "the %s of a %s should be on the %s, but is %s", end.role, what,
                    region ? "host" : "device", region ? region_describe(region).text : "the host's memory");
        finding_help(finding,
                     "the destination comes first and the source second, and the direction must match them");
    } else {
        finding_say(finding, "the %s of a %s of %s %s", end.role, what, phrase_bytes(bytes).text,
                    region_describe_overrun(region, start, bytes).text);
        finding_help(finding, "the allocation and the copy must both count bytes, of the same type");
    }
    return false;
}

void calls_transfer(const struct transfer *transfer, unsigned flags)
{
    HOLD_CHECKER_LOCK;
    struct end to = {"destination", &transfer->to, flags & TRANSFER_TO_DEVICE, flags & TRANSFER_TO_HOST};
    struct end from = {"source", &transfer->from, flags & TRANSFER_FROM_DEVICE, flags & TRANSFER_FROM_HOST};
    has_explained = flags & TRANSFER_FILL
                        ? !check_end(transfer, to, "fill")
                        : !check_end(transfer, to, "copy") || !check_end(transfer, from, "copy");
    /* What a failed copy leaves unwritten is no second finding. */
    for (int i = 0; has_explained && i < 2; i++) {
        struct region *region = region_find(i ? transfer->from.start : transfer->to.start);
        if (region)
            region_define(region, 0, region->bytes, true);
    }
}

/* After a fault every call fails, so the program cannot free anything. Python's packages keep pools, and
 * leave what is still alive at the end to the system. */
void calls_report_leaks(void)
{
    HOLD_CHECKER_LOCK;
    const struct region *region;
    for (size_t i = 0; !has_faulted && !python_is_present() && (region = region_at(i)); i++) {
        if (region->is_freed || region->freed || !region->allocated || region->kind == REGION_REGISTERED ||
            graph_buffer_is_idle(region->start))
            continue;
        struct journal_finding *finding = finding_open(FINDING_LEAK, region->allocated, NULL);
        if (!finding)
            continue;
        finding_say(finding, "%s is never freed", region_describe(region).text);
        finding_point(finding, region->allocated, "allocated here");
        finding_help(finding,
                     "free it after its last use; one that is allocated on every call fills the device");
    }
}
