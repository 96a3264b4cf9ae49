#include "check/guards.h"

#include "check/baton.h"
#include "check/races.h"
#include "runtime/support.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    TRAP_FLAG = 0x100,
    WRITE_FAULT = 0x2,
    MAX_STEPS = 4096, /* between two changes to the claims; a page then stays open */
    MAX_OPEN_PAGES = 16,
};

/* Pages that an operation uses. */
struct claim {
    struct claim *prev, *next;
    const struct operation *operation;
    struct region *region;
    struct extent extent;
    bool writes;
};

static struct claim *claims;
static struct region **touched;
static size_t touched_count, page_bytes;
static unsigned steps;
static struct sigaction earlier_fault_action, earlier_trap_action;
static _Thread_local char *open_pages[MAX_OPEN_PAGES];
static _Thread_local unsigned open_page_count;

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

static void protect(const struct claim *claim, int protection)
{
    if (!claim->region->is_freed)
        mprotect(claim->region->start + claim->extent.begin, claim->extent.end - claim->extent.begin,
                 protection);
}

/* Writers come last, as they close a page further. */
static void enforce(const struct region *region)
{
    for (int writes = 0; writes < 2; writes++)
        for (const struct claim *claim = claims; claim; claim = claim->next)
            if (claim->writes == writes && (!region || claim->region == region))
                protect(claim, writes ? PROT_NONE : PROT_READ);
}

static void add_claim(const struct operation *operation, struct region *region, bool writes)
{
    struct extent extent = region->touched[writes];
    extent = (struct extent){extent.begin - extent.begin % page_bytes, roundup(extent.end, page_bytes)};
    struct claim *claim;
    DL_FOREACH (claims, claim)
        if (claim->region == region && claim->writes == writes &&
            claim->operation->stream == operation->stream && claim->extent.begin == extent.begin &&
            claim->extent.end == extent.end)
            break;
    if (!claim) {
        claim = or_give_up(malloc(sizeof *claim));
        *claim = (struct claim){.region = region, .extent = extent, .writes = writes};
        DL_APPEND(claims, claim);
    }
    claim->operation = operation;
}

void guards_close_touched(const struct operation *operation)
{
    for (; touched_count > 0; touched_count--) {
        struct region *region = touched[touched_count - 1];
        for (int writes = 0; operation && writes < 2; writes++)
            if (region->touched[writes].end)
                add_claim(operation, region, writes);
        memset(region->touched, 0, sizeof region->touched);
        enforce(region);
        steps = 0;
    }
}

void guards_update(void)
{
    bool changed = false;
    struct claim *claim, *next;
    DL_FOREACH_SAFE (claims, claim, next)
        if (clock_covers(&host_clock, claim->operation)) {
            protect(claim, PROT_READ | PROT_WRITE);
            DL_DELETE(claims, claim);
            free(claim);
            changed = true;
        }
    if (changed) {
        enforce(NULL);
        steps = 0;
    }
}

struct fault {
    char *address;
    bool writes;
    greg_t *registers;
};

static const struct origin *origin_of(const struct fault *fault)
{
    return origin_of_fault((void *)fault->registers[REG_RIP]);
}

static const char *verb_of(const struct fault *fault)
{
    return fault->writes ? "writes" : "reads";
}

static bool is_in_free(const struct fault *fault)
{
    Dl_info found;
    return dladdr((void *)fault->registers[REG_RIP], &found) &&
           found.dli_saddr == dlsym(RTLD_DEFAULT, "free");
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
    finding_point(finding, origin_of(fault), "the program crashes here");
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

/* Returns whether the host is at fault. It may poll what a kernel writes as a flag, and then knows as much as
 * if it had waited. */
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
        if (clock_covers(&host_clock, operation))
            continue;
        if (!operation->code || !(operation->code->sites->sites[access.site].flags & SITE_VOLATILE)) {
            report_haste(fault, region, access, operation);
            return true;
        }
        host_learn(operation);
        guards_update();
    }
    return false;
}

/* After a harmless access the page closes again, one instruction later. */
static void let_through(const struct fault *fault, bool for_good)
{
    char *page = fault->address - (uintptr_t)fault->address % page_bytes;
    mprotect(page, page_bytes, PROT_READ | PROT_WRITE);
    if (for_good || ++steps > MAX_STEPS || open_page_count == MAX_OPEN_PAGES)
        return;
    open_pages[open_page_count++] = page;
    fault->registers[REG_EFL] |= TRAP_FLAG;
}

static void pass_on(int number, const struct sigaction *action, const siginfo_t *info)
{
    sigaction(number, action, NULL);
    if (info->si_code <= 0 || number == SIGTRAP)
        raise(number); /* a real fault happens again by itself */
}

static void handle_fault(int number, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    struct fault fault = {info->si_addr, registers[REG_ERR] & WRITE_FAULT, registers};
    if (info->si_code > 0 && arena_holds(fault.address)) {
        HOLD_BATON;
        const struct region *region = region_nearest(fault.address);
        size_t offset = (uintptr_t)fault.address - (uintptr_t)region->start;
        if (region->is_guarded && !region->is_freed && offset < roundup(region->bytes, page_bytes)) {
            let_through(&fault, offset < region->bytes && judge(&fault, region));
            return;
        }
        report_trespass(&fault, region);
    }
    pass_on(number, &earlier_fault_action, info);
}

static void handle_step(int number, siginfo_t *info, void *context)
{
    if (open_page_count == 0) {
        pass_on(number, &earlier_trap_action, info);
        return;
    }
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
    HOLD_BATON;
    while (open_page_count > 0)
        enforce(region_find(open_pages[--open_page_count]));
}

void guards_open(void)
{
    page_bytes = sysconf(_SC_PAGESIZE);
    struct sigaction action = {.sa_sigaction = handle_fault,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    sigaction(SIGSEGV, &action, &earlier_fault_action);
    action.sa_sigaction = handle_step;
    sigaction(SIGTRAP, &action, &earlier_trap_action);
}
