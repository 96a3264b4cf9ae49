#include "check/guards.h"

#include "check/baton.h"
#include "check/calls.h"
#include "check/races.h"
#include "common/processor.h"
#include "runtime/support.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_STEPS = 4096 }; /* between two changes to the claims; a page then stays open */

/* Pages that an operation uses. */
struct claim {
    struct claim *prev, *next;
    const struct operation *operation;
    struct region *region;
    char *begin, *end;
    bool writes;
};

/* A region with pages that nothing has touched yet. */
struct newcomer {
    struct newcomer *next;
    struct region *region;
    size_t pages, pages_left;
    bool is_touched[];
};

static struct claim *claims;
static struct region **touched;
static size_t touched_count, page_bytes;
static unsigned steps, borrowers;
static struct newcomer *newcomers;
static struct sigaction earlier_fault_action, earlier_trap_action;
static _Thread_local bool is_stepping;

static char *page_of(char *address)
{
    return address - (uintptr_t)address % page_bytes;
}

void guards_watch_first_touches(struct region *region)
{
    size_t pages = howmany(region->bytes, page_bytes);
    struct newcomer *newcomer = or_give_up(calloc(1, sizeof *newcomer + pages));
    *newcomer = (struct newcomer){newcomers, region, pages, pages};
    newcomers = newcomer;
}

static void note_touches(struct newcomer *newcomer, bool all)
{
    struct region *region = newcomer->region;
    AUTO_FREE unsigned char *resident = or_give_up(malloc(newcomer->pages));
    all = all || mincore(region->start + region->shift, region->bytes, resident) != 0;
    for (size_t page = 0; page < newcomer->pages; page++)
        if (!newcomer->is_touched[page] && (all || resident[page] & 1)) {
            region_define(region, page * page_bytes, MIN(page_bytes, region->bytes - page * page_bytes),
                          true);
            newcomer->is_touched[page] = true;
            newcomer->pages_left--;
        }
}

void guards_note_first_touches(bool all)
{
    for (struct newcomer **link = &newcomers, *newcomer; (newcomer = *link);) {
        if (!newcomer->region->is_freed)
            note_touches(newcomer, all);
        if (newcomer->pages_left > 0 && !newcomer->region->is_freed) {
            link = &newcomer->next;
        } else {
            *link = newcomer->next;
            free(newcomer);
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

static void protect(const struct claim *claim, int protection)
{
    bool is_lent = claim->region->shift == 0 && (borrowers > 0 || !calls_are_in_step());
    if (!claim->region->is_freed)
        mprotect(claim->begin, claim->end - claim->begin, is_lent ? PROT_READ | PROT_WRITE : protection);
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
    char *begin = page_of(region->start + region->touched[writes].begin);
    char *end = page_of(region->start + region->touched[writes].end - 1) + page_bytes;
    if (region->kind == REGION_REGISTERED) { /* its neighbours may be the C library's own data */
        begin = MAX(begin, page_of(region->start + page_bytes - 1));
        end = MIN(end, page_of(region->start + region->bytes));
    }
    if (begin >= end)
        return;
    struct claim *claim;
    DL_FOREACH (claims, claim)
        if (claim->region == region && claim->writes == writes &&
            claim->operation->stream == operation->stream && claim->begin == begin && claim->end == end)
            break;
    if (!claim) {
        claim = or_give_up(malloc(sizeof *claim));
        *claim = (struct claim){.region = region, .begin = begin, .end = end, .writes = writes};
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

static void enforce_in_own_pages(void)
{
    const struct claim *claim = claims;
    while (claim && claim->region->shift)
        claim = claim->next;
    if (claim)
        enforce(NULL);
}

void guards_lend(void)
{
    HOLD_BATON;
    borrowers++;
    enforce_in_own_pages();
    guards_note_first_touches(!calls_are_in_step());
}

void guards_take_back(void)
{
    HOLD_BATON;
    borrowers--;
    enforce_in_own_pages();
}

void guards_forget(const struct region *region)
{
    for (const struct claim *claim = claims; claim; claim = claim->next)
        if (claim->region == region)
            protect(claim, PROT_READ | PROT_WRITE);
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
    ucontext_t *context;
};

static const struct origin *origin_of(const struct fault *fault)
{
    return origin_of_fault(processor_fault_instruction(fault->context));
}

static const char *verb_of(const struct fault *fault)
{
    return fault->writes ? "writes" : "reads";
}

static bool is_in_free(const struct fault *fault)
{
    Dl_info found;
    return dladdr(processor_fault_instruction(fault->context), &found) &&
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
        if (clock_covers(&host_clock, operation))
            continue;
        uint32_t deliberate = SITE_VOLATILE | (processor_fault_is_atomic(fault->context) ? SITE_ATOMIC : 0);
        if (!operation->code || !(operation->code->sites->sites[access.site].flags & deliberate)) {
            report_haste(fault, region, access, operation);
            return true;
        }
        host_learn(operation);
        guards_update();
    }
    return false;
}

/* After a harmless access the page closes again, one instruction later, if the processor can step. */
static void let_through(const struct fault *fault, bool for_good)
{
    char *page = page_of(fault->address);
    mprotect(page, page_bytes, PROT_READ | PROT_WRITE);
    if (for_good || ++steps > MAX_STEPS)
        return;
    is_stepping = processor_step(fault->context, true);
}

static void pass_on(int number, const struct sigaction *action, const siginfo_t *info)
{
    sigaction(number, action, NULL);
    if (info->si_code <= 0 || number == SIGTRAP)
        raise(number); /* a real fault happens again by itself */
}

/* Returns whether the page is one of the program's own that a claim has closed. */
static bool handle_own_page(const struct fault *fault)
{
    HOLD_BATON;
    const struct claim *claim = claims;
    while (claim &&
           (claim->region->is_freed || fault->address < claim->begin || fault->address >= claim->end))
        claim = claim->next;
    if (!claim)
        return false;
    mprotect(page_of(fault->address), page_bytes, PROT_READ | PROT_WRITE); /* the C library may need it */
    const struct region *region = region_find(fault->address);
    let_through(fault, region && region->is_guarded && region_holds(region, fault->address, 1) &&
                           judge(fault, region));
    return true;
}

static void handle_fault(int number, siginfo_t *info, void *context)
{
    struct fault fault = {info->si_addr, processor_fault_writes(context), context};
    if (info->si_code > 0 && arena_holds(fault.address)) {
        HOLD_BATON;
        const struct region *region = region_nearest(fault.address);
        size_t offset = (uintptr_t)fault.address - (uintptr_t)region->start;
        if (region->is_guarded && !region->is_freed && offset < roundup(region->bytes, page_bytes)) {
            let_through(&fault, offset < region->bytes && judge(&fault, region));
            return;
        }
        report_trespass(&fault, region);
    } else if (info->si_code == SEGV_ACCERR && handle_own_page(&fault)) {
        return;
    }
    pass_on(number, &earlier_fault_action, info);
}

static void handle_step(int number, siginfo_t *info, void *context)
{
    if (!is_stepping) {
        pass_on(number, &earlier_trap_action, info);
        return;
    }
    processor_step(context, false);
    HOLD_BATON;
    is_stepping = false;
    enforce(NULL);
}

void guards_open(void)
{
    page_bytes = sysconf(_SC_PAGESIZE);
    struct sigaction action = {.sa_sigaction = handle_fault,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
    sigaction(SIGSEGV, &action, &earlier_fault_action);
    action.sa_sigaction = handle_step;
    sigaction(SIGTRAP, &action, &earlier_trap_action);
}
