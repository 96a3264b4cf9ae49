#include "check/guards.h"

#include "check/calls.h"
#include "check/claims.h"
#include "check/imports.h"
#include "check/lock.h"
#include "check/races.h"
#include "common/processor.h"
#include "runtime/signals.h"
#include "runtime/support.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_STEPS = 4096 }; /* between two changes to the claims; a page then stays open */

/* A region with pages that nothing has touched yet. */
struct fresh_region {
    struct fresh_region *next;
    struct region *region;
    size_t pages, pages_left;
    bool is_touched[];
};

static struct region **touched;
static size_t touched_count, page_bytes;
static unsigned steps, borrowers;
static struct fresh_region *fresh_regions;
static struct sigaction earlier_fault_action, earlier_trap_action;
static _Thread_local bool is_stepping;

void guards_watch_first_touches(struct region *region)
{
    size_t pages = howmany(region->bytes, page_bytes);
    struct fresh_region *fresh = or_give_up(calloc(1, sizeof *fresh + pages));
    *fresh = (struct fresh_region){fresh_regions, region, pages, pages};
    fresh_regions = fresh;
}

static void note_touches(struct fresh_region *fresh, bool all)
{
    struct region *region = fresh->region;
    AUTO_FREE unsigned char *resident = or_give_up(malloc(fresh->pages));
    all = all || mincore(region->start + region->shift, region->bytes, resident) != 0;
    for (size_t page = 0; page < fresh->pages; page++)
        if (!fresh->is_touched[page] && (all || resident[page] & 1)) {
            region_define(region, page * page_bytes, MIN(page_bytes, region->bytes - page * page_bytes),
                          true);
            fresh->is_touched[page] = true;
            fresh->pages_left--;
        }
}

void guards_note_first_touches(bool all)
{
    for (struct fresh_region **link = &fresh_regions, *fresh; (fresh = *link);) {
        if (!fresh->region->is_freed)
            note_touches(fresh, all);
        if (fresh->pages_left > 0 && !fresh->region->is_freed) {
            link = &fresh->next;
        } else {
            *link = fresh->next;
            free(fresh);
        }
    }
}

void guards_touch(struct region *region, size_t offset, size_t bytes, bool writes)
{
    if (!region->touched[0].end && !region->touched[1].end) {
        touched = or_give_up(reallocarray(touched, touched_count + 1, sizeof *touched));
        touched[touched_count++] = region;
    }
    struct extent *extent = &region->touched[writes];
    *extent =
        (struct extent){extent->end ? MIN(extent->begin, offset) : offset, MAX(extent->end, offset + bytes)};
}

void guards_close_touched(const struct operation *operation)
{
    struct operation *root =
        operation && !host_has_awaited(operation) ? history_operation(operation->root) : NULL;
    for (; touched_count > 0; touched_count--) {
        struct region *region = touched[touched_count - 1];
        for (int writes = 0; root && writes < 2; writes++)
            if (region->touched[writes].end)
                claims_add(root, region, region->touched[writes], writes);
        memset(region->touched, 0, sizeof region->touched);
        claims_close_again();
        steps = 0;
    }
}

void guards_lend(void)
{
    imports_intercept();
    HOLD_CHECKER_LOCK;
    borrowers++;
    claims_open_own(true);
    guards_note_first_touches(!calls_are_in_step());
}

void guards_take_back(void)
{
    HOLD_CHECKER_LOCK;
    claims_open_own(--borrowers > 0 || !calls_are_in_step());
}

void guards_update(void)
{
    for (struct operation *done; (done = host_next_news());) {
        if (!done->claims)
            continue;
        claims_release(done);
        claims_close_again();
        steps = 0;
    }
}

struct fault {
    char *address;
    bool writes;
    ucontext_t *context; /* null in a system call */
};

static const struct origin *origin_of(const struct fault *fault)
{
    return fault->context ? origin_of_fault(processor_fault_instruction(fault->context)) : origin_of_caller();
}

static const char *verb_of(const struct fault *fault)
{
    return fault->writes ? "writes" : "reads";
}

static bool is_in_free(const struct fault *fault)
{
    Dl_info found;
    return fault->context && dladdr(processor_fault_instruction(fault->context), &found) &&
           found.dli_saddr == dlsym(RTLD_DEFAULT, "free");
}

static bool is_hosts_page(const struct region *region, const char *address)
{
    return region->is_guarded && !region->is_freed &&
           (uintptr_t)address - (uintptr_t)region->start < roundup(region->bytes, page_bytes);
}

static void report_trespass(const struct fault *fault, const struct region *region)
{
    bool is_hosts = region->kind == REGION_MANAGED || region->kind == REGION_PINNED;
    enum finding_kind kind = is_in_free(fault)  ? FINDING_BAD_FREE
                             : !is_hosts        ? FINDING_DEVICE_POINTER
                             : region->is_freed ? FINDING_USE_AFTER_FREE
                                                : FINDING_OUT_OF_BOUNDS;
    struct journal_finding *finding = finding_open(kind, origin_of(fault), NULL);
    if (!finding)
        return;
    struct phrase object = region_describe(region);
    finding_point(finding, origin_of(fault), "%s",
                  fault->context ? "the program crashes here" : "this call fails");
    region_explain(region, finding);
    if (kind == FINDING_BAD_FREE) {
        finding_say(finding, "%s is given to the C library's free or to delete", object.text);
        finding_help(finding, "free it with the runtime's call that matches its allocation");
    } else if (kind == FINDING_DEVICE_POINTER) {
        finding_say(finding, "the host %s %s, which only the device can reach", verb_of(fault), object.text);
        finding_help(finding, "copy the data to or from host memory, or allocate it as managed memory");
    } else if (kind == FINDING_USE_AFTER_FREE) {
        finding_say(finding, "the host %s %s after it was freed", verb_of(fault), object.text);
        finding_help(finding, "free the buffer after its last use");
    } else {
        finding_say(finding, "the host's access %s", region_describe_overrun(region, fault->address, 1).text);
        finding_help(finding, "check the index, and that the allocation's size is in bytes");
    }
}

static void report_haste(const struct fault *fault, const struct region *region, struct access access,
                         const struct operation *operation)
{
    struct journal_finding *finding = finding_open(FINDING_MISSING_SYNC, origin_of(fault), NULL);
    if (!finding)
        return;
    finding_say(finding, "the host %s byte %td of %s without waiting for the %s that %s it", verb_of(fault),
                fault->address - region->start, region_describe(region).text,
                operation->code ? "kernel" : "copy", access.kind & ACCESS_WRITES ? "writes" : "reads");
    snprintf(finding->kernel, sizeof finding->kernel, "%s", operation->name ? operation->name : "");
    finding_point(finding, origin_of(fault), "%s by the host", fault->writes ? "written" : "read");
    finding_point(finding, origin_of_access(access), "%s", describe_access(access).text);
    if (operation->code)
        finding_point(finding, operation->origin, "this launch returns before the kernel runs");
    region_explain(region, finding);
    finding_help(finding, "synchronize the device, the stream or an event before the host uses the memory");
}

/* Returns whether the host is at fault. It may poll what a kernel writes as a flag, or join in the kernel's
 * atomic operations, and then knows as much as if it had waited. */
static bool judge(const struct fault *fault, const struct region *region)
{
    size_t offset = fault->address - region->start;
    const struct cell *cell = region->states[offset / WORD] & WORD_SPLIT ? &region->byte_cells[offset]
                                                                         : &region->cells[offset / WORD];
    const struct access accesses[] = {cell->write, cell->others[0], cell->others[1]};
    for (size_t i = 0; i < COUNT_OF(accesses); i++) {
        struct access access = accesses[i];
        if (!access.epoch || !(fault->writes || access.kind & ACCESS_WRITES))
            continue;
        const struct operation *operation = history_operation(history_span(access.epoch)->operation);
        if (host_has_awaited(operation))
            continue;
        bool is_atomic = fault->context && processor_fault_is_atomic(fault->context);
        uint32_t deliberate = SITE_VOLATILE | (is_atomic ? SITE_ATOMIC : 0);
        if (!operation->code || !(operation->code->sites->sites[access.site].flags & deliberate)) {
            report_haste(fault, region, access, operation);
            return true;
        }
        host_learn_clock(&history_operation(operation->root)->clock);
        guards_update();
    }
    return false;
}

void guards_judge_call(char *start, size_t bytes, bool writes)
{
    struct fault fault = {start, writes, NULL};
    const struct region *region = arena_holds(start) ? region_nearest(start) : region_find(start);
    if (region && arena_holds(start) && !is_hosts_page(region, start))
        report_trespass(&fault, region);
    while (region && region->is_guarded && fault.address < start + bytes &&
           region_holds(region, fault.address, 1)) {
        size_t step = page_bytes;
        if (claims_forbid(region, fault.address, writes)) {
            if (judge(&fault, region))
                return;
            step = region->byte_cells ? 1 : WORD;
        }
        fault.address += step - (uintptr_t)fault.address % step;
    }
}

/* After a harmless access the page closes again, one instruction later, if the processor can step. */
static void let_through(const struct fault *fault, bool for_good)
{
    if (!for_good && ++steps <= MAX_STEPS)
        is_stepping = processor_step(fault->context, true);
}

/* Returns whether the page is one of the program's own that a claim has closed. */
static bool handle_own_page(const struct fault *fault)
{
    HOLD_CHECKER_LOCK;
    if (!claims_cover_own(fault->address))
        return false;
    claims_open_briefly(fault->address); /* first, as the C library may need it */
    const struct region *region = region_find(fault->address);
    let_through(fault, region && region->is_guarded && region_holds(region, fault->address, 1) &&
                           judge(fault, region));
    return true;
}

static void pass_on(struct sigaction *behind, int number, siginfo_t *info, void *context)
{
    struct sigaction action = *behind;
    if (action.sa_flags & SA_RESETHAND)
        *behind = (struct sigaction){.sa_handler = SIG_DFL};
    action.sa_flags &= ~SA_RESETHAND;
    signals_forward(action, number, info, context);
    if (number == SIGTRAP && action.sa_handler == SIG_DFL)
        raise(number); /* unlike a fault, it does not happen again by itself */
}

static void handle_fault(int number, siginfo_t *info, void *context)
{
    struct fault fault = {info->si_addr, processor_fault_writes(context), context};
    if (info->si_code > 0 && arena_holds(fault.address)) {
        HOLD_CHECKER_LOCK;
        const struct region *region = region_nearest(fault.address);
        if (region && is_hosts_page(region, fault.address)) {
            claims_open_briefly(fault.address);
            let_through(&fault, region_holds(region, fault.address, 1) && judge(&fault, region));
            return;
        }
        if (region)
            report_trespass(&fault, region);
    } else if (info->si_code == SEGV_ACCERR && handle_own_page(&fault)) {
        return;
    }
    pass_on(&earlier_fault_action, number, info, context);
}

static void handle_step(int number, siginfo_t *info, void *context)
{
    if (!is_stepping) {
        pass_on(&earlier_trap_action, number, info, context);
        return;
    }
    processor_step(context, false);
    HOLD_CHECKER_LOCK;
    is_stepping = false;
    claims_close_again();
}

void guards_open(void)
{
    page_bytes = sysconf(_SC_PAGESIZE);
    struct sigaction action = {.sa_sigaction = handle_fault,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
    sigaction(SIGSEGV, &action, &earlier_fault_action);
    action.sa_sigaction = handle_step;
    sigaction(SIGTRAP, &action, &earlier_trap_action);
    imports_intercept();
}

struct sigaction *guards_action_behind(int number)
{
    return number == SIGSEGV ? &earlier_fault_action : number == SIGTRAP ? &earlier_trap_action : NULL;
}
