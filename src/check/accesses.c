/* The probes at which a thread uses memory. After a bad access the kernel goes on, with zeros, so that one
 * run finds more than one fault. */
#include "check/run.h"

#include "check/calls.h"
#include "check/cores.h"
#include "check/guards.h"
#include "runtime/support.h"

#include <sys/mman.h>

#define NULL_BYTES (1 * MIB)
#define SMALLEST_PAGE (4 * KIB)
#define SELDOM __attribute__((cold, noinline))

/* One access. */
struct touch {
    uint32_t site, thread;
    char *address;
    size_t bytes;
};

static const struct probe_site *site_of(const struct touch *touch)
{
    return &run->table->sites[touch->site];
}

static struct phrase describe(const struct touch *touch)
{
    uint32_t flags = site_of(touch)->flags;
    return phrase("%s of %s",
                  flags & SITE_ATOMIC   ? "an atomic access"
                  : flags & SITE_WRITES ? "a write"
                                        : "a read",
                  phrase_bytes(touch->bytes).text);
}

static struct journal_finding *open_finding(enum finding_kind kind, const struct touch *touch)
{
    return run_finding(kind, touch->site, touch->thread,
                       site_of(touch)->flags & SITE_WRITES ? "written" : "read");
}

SELDOM static void report_overrun(const struct touch *touch, const struct region *region)
{
    struct journal_finding *finding = open_finding(FINDING_OUT_OF_BOUNDS, touch);
    if (!finding)
        return;
    finding_say(finding, "%s %s", describe(touch).text,
                region_describe_overrun(region, touch->address, touch->bytes).text);
    region_explain(region, finding);
    bool is_dynamic = region->kind == REGION_SHARED && !region->name;
    if (region->kind != REGION_PRIVATE)
        run_explain_launch(finding);
    finding_help(finding, is_dynamic ? "the launch's third argument gives the size of this memory, in bytes"
                          : region->name
                              ? "keep the index below the array's length, or make the array larger"
                              : "compare the index with the length first, as a grid is usually rounded "
                                "up; and check that the allocation's size is in bytes");
}

SELDOM static void report_freed(const struct touch *touch, const struct region *region)
{
    struct journal_finding *finding = open_finding(FINDING_USE_AFTER_FREE, touch);
    if (!finding)
        return;
    finding_say(finding, "%s uses %s after it was freed", describe(touch).text, region_describe(region).text);
    region_explain(region, finding);
    run_explain_launch(finding);
    finding_help(finding,
                 "free the buffer after its last use, and renew every copy of a pointer when it moves");
}

SELDOM static void report_misalignment(const struct touch *touch, const struct region *region)
{
    struct journal_finding *finding = open_finding(FINDING_MISALIGNED, touch);
    if (!finding)
        return;
    finding_say(finding, "a type that needs a multiple of %u is %s at byte %td of %s",
                site_of(touch)->alignment, site_of(touch)->flags & SITE_WRITES ? "written" : "read",
                touch->address - region->start, region_describe(region).text);
    region_explain(region, finding);
    finding_help(finding,
                 "pad rows and offsets to the size of the wider type, or access the elements one by one");
}

static bool is_out_of_reach(const struct region *region)
{
    bool is_devices = region->kind == REGION_DEVICE || region->kind == REGION_HEAP ||
                      (region->kind == REGION_VARIABLE && !region->is_guarded);
    struct allocation memory = {
        .kind = MEMORY_DEVICE, .pool = (struct pool *)region->pool, .context = region->context};
    return is_devices && !region->is_borrowed && !allocation_is_reachable(&memory);
}

SELDOM static void report_foreign(const struct touch *touch, const struct region *region)
{
    struct journal_finding *finding = open_finding(FINDING_PEER_ACCESS, touch);
    if (!finding)
        return;
    finding_say(finding, "%s on device %d goes to %s on device %d, to which it has no access",
                describe(touch).text, device_current(), region_describe(region).text,
                context_device(region->context));
    region_explain(region, finding);
    run_explain_launch(finding);
    finding_help(finding, region->pool
                              ? "set the pool's access for this device: peer access does not cover pools"
                              : "make the buffer's device current before the launch, or enable peer "
                                "access from the kernel's device");
}

static bool is_mapped(const char *address)
{
    unsigned char resident;
    return mincore((char *)address - (uintptr_t)address % SMALLEST_PAGE, 1, &resident) == 0;
}

/* Through a pointer to nothing at all, the launch fails as it does on a GPU. */
SELDOM static void report_unknown_pointer(const struct touch *touch, const char *base)
{
    bool is_hosts = is_mapped(base);
    struct journal_finding *finding =
        open_finding(is_hosts ? FINDING_HOST_POINTER : FINDING_OUT_OF_BOUNDS, touch);
    if (finding && is_hosts) {
        finding_say(finding, "%s goes to the host's memory, which a kernel cannot reach",
                    describe(touch).text);
        finding->subject = (uintptr_t)base;
        finding_help(finding, "pass the device's copy of the data; pointers within a struct need copies too");
    } else if (finding) {
        finding_say(finding, "%s goes through a %s pointer, to %p", describe(touch).text,
                    (uintptr_t)base < NULL_BYTES ? "null" : "wild", (void *)touch->address);
        finding_help(finding, "check that the pointer was set, and that its allocation succeeded");
    }
    if (finding)
        run_explain_launch(finding);
    if (!is_hosts)
        controls->abandon(STATUS_IllegalAddress);
}

/* WRAM's variables lie side by side in each lane. */
static bool holds(const struct region *region, const char *address, size_t bytes)
{
    return region_holds(region, address, bytes) &&
           (!region->lane_bytes ||
            (address - region->start) % region->lane_stride + bytes <= region->lane_bytes);
}

/* A copy reaches another cluster's SRAM from the variable in its own. */
static struct region *find_in_cluster(struct region *region, const char *address)
{
    for (unsigned i = 0; region->kind == REGION_SHARED && i < run->shared_count; i++)
        if (run->shared[i]->name == region->name && region_holds(run->shared[i], address, 1))
            return run->shared[i];
    return region;
}

static struct region *find_shared(const char *address)
{
    for (size_t bytes = 2; bytes-- > 0;) /* the end of one may be the start of the next */
        for (unsigned i = 0; i < run->shared_count; i++)
            if (holds(run->shared[i], address, bytes))
                return run->shared[i];
    return NULL;
}

/* Locals that the compiler could not trace are checked only against the stack as a whole. */
static struct region *find_stack(const char *address)
{
    static struct region stack = {.kind = REGION_PRIVATE};
    char *top = __builtin_frame_address(0);
    size_t depth = controls->stack_bytes(run->order->operation->code);
    if ((uintptr_t)address - (uintptr_t)top >= depth)
        return NULL;
    stack.start = top;
    stack.bytes = depth;
    return &stack;
}

struct region *run_find_region(const char *base, const char *address)
{
    const char *const clues[] = {base, address};
    for (size_t i = 0; i < COUNT_OF(clues); i++) {
        struct region *region = find_shared(clues[i]);
        region = region ? find_in_cluster(region, address) : region_find(clues[i]);
        region = region ? region : find_stack(clues[i]);
        if (region)
            return region;
    }
    return region_nearest(address);
}

static struct region *locate_slowly(const struct touch *touch, const char *base)
{
    struct region *region = run_find_region(base, touch->address);
    if (!region) {
        report_unknown_pointer(touch, base);
    } else if (region->is_freed && (calls_are_in_step() || !region->cells)) {
        report_freed(touch, region);
    } else if (!holds(region, touch->address, touch->bytes)) {
        report_overrun(touch, region);
    } else {
        if (is_out_of_reach(region))
            report_foreign(touch, region);
        if (!region->lane_bytes)
            run->memos[touch->site].region = region;
        return region;
    }
    memset(run->sink, 0, sizeof run->sink);
    return NULL;
}

static inline bool is_as_before(const struct region *region, const char *address, const char *base,
                                size_t bytes)
{
    return region && (uintptr_t)base - (uintptr_t)region->start < region->bytes && !region->is_freed &&
           region_holds(region, address, bytes);
}

/* Returns NULL, after a report, if the access must not happen. */
static inline struct region *locate(const struct touch *touch, const char *base)
{
    struct region *region = run->memos[touch->site].region;
    if (!is_as_before(region, touch->address, base, touch->bytes))
        region = locate_slowly(touch, base);
    if (region && (uintptr_t)touch->address & (site_of(touch)->alignment - 1))
        report_misalignment(touch, region);
    return region;
}

static void record(const struct touch *touch, struct region *region, unsigned kind, enum effect effect)
{
    if (run->cores)
        cores_check_access(touch->site, touch->thread, touch->address, touch->bytes, kind & ACCESS_WRITES);
    if (!region->cells)
        return;
    size_t offset = touch->address - region->start;
    if (region->is_guarded)
        guards_touch(region, offset, touch->bytes, kind & ACCESS_WRITES);
    races_check(run->order, region, offset, touch->bytes,
                (struct access){epoch, kind, touch->thread, touch->site}, effect);
}

/* A value that is partly defined counts as sound: the rest is usually padding. */
static uint32_t taint_of(const struct touch *touch, struct region *region)
{
    size_t offset = touch->address - region->start;
    if (region_any_defined(region, offset, touch->bytes))
        return 0;
    if (region->taints && region->taints[offset / WORD])
        return region->taints[offset / WORD];
    run->memos[touch->site].undefined_in = region;
    run->memos[touch->site].undefined_offset = offset;
    return touch->site << TAINT_SITE_SHIFT | TAINTED;
}

static void report_absent_lane(uint32_t site, uint32_t thread)
{
    struct journal_finding *finding = run_finding(FINDING_BARRIER, site, thread, "its result is used");
    if (!finding)
        return;
    finding_say(finding, "a shuffle reads from a lane that has exited or takes no part");
    finding_help(finding,
                 "keep all lanes running and give the spare ones a neutral value, or ignore the result "
                 "where the source lane is missing");
}

SELDOM static void use(uint32_t taint, uint32_t thread)
{
    uint32_t site = taint >> TAINT_SITE_SHIFT;
    const struct memo *memo = &run->memos[site];
    if (run->table->sites[site].flags & SITE_SHUFFLE) {
        report_absent_lane(site, thread);
        return;
    }
    struct journal_finding *finding =
        run_finding(FINDING_UNINITIALIZED, site, thread, "read here, and then used");
    if (!finding)
        return;
    finding_say(finding, "byte %zu of %s is used, but nothing has written it", memo->undefined_offset,
                region_describe(memo->undefined_in).text);
    region_explain(memo->undefined_in, finding);
    finding_help(finding,
                 memo->undefined_in->kind == REGION_SHARED
                     ? "shared memory starts undefined in each block: let threads with no data store a "
                       "neutral value, and then synchronize"
                     : "fresh device memory is not cleared: fill it or copy data to it first, and check "
                       "that the size given is in bytes");
}

/* Shared memory is a block's scratch paper: garbage there matters only if it gets further. */
static void keep_taint(const struct touch *touch, struct region *region, uint32_t taint)
{
    size_t offset = touch->address - region->start;
    region_define(region, offset, touch->bytes, false);
    if (!region->taints)
        region->taints = or_give_up(calloc(region->bytes / WORD + 1, sizeof *region->taints));
    for (size_t word = offset / WORD; word * WORD < offset + touch->bytes; word++)
        region->taints[word] = taint;
}

static void define(const struct touch *touch, struct region *region, uint32_t taint)
{
    static uint8_t no_states[SINK_BYTES / WORD];
    static const struct region nothing_written = {.states = no_states};
    size_t offset = touch->address - region->start;
    if (!taint && touch->bytes == WORD && offset % WORD == 0 && region->states) {
        region->states[offset / WORD] |= WORD_DEFINED;
        return;
    }
    if (taint & TAINT_COMPUTED && region->kind == REGION_SHARED && !region->space &&
        !(site_of(touch)->flags & SITE_ATOMIC)) {
        keep_taint(touch, region, taint);
        return;
    }
    if (taint & TAINT_COMPUTED)
        use(taint, touch->thread);
    if (taint && !(taint & TAINT_COMPUTED) && touch->bytes <= SINK_BYTES)
        region_copy_definedness(region, offset, &nothing_written, 0, touch->bytes);
    else
        region_define(region, offset, touch->bytes, true);
}

static void open_window(const struct touch *touch, const struct region *region)
{
    if (touch->bytes % WORD || !region->cells || region->is_guarded || run->cores ||
        site_of(touch)->flags & SITE_GUESS || (uintptr_t)region->start % site_of(touch)->alignment ||
        site_of(touch)->alignment % touch->bytes)
        return;
    run->memos[touch->site].window = (struct window){
        .start = (uintptr_t)region->start,
        .bytes = region->bytes - region->bytes % touch->bytes,
        .alignment_mask = site_of(touch)->alignment - 1,
        .words = touch->bytes / WORD,
        .cells = region->cells,
        .states = region->states,
        .floor = races_floor(run->order, region),
        .shift = region->shift,
    };
}

__attribute__((noinline)) static struct probe_loaded load_slowly(uint32_t site, uint32_t thread,
                                                                 char *address, char *base)
{
    struct touch touch = {site, thread, address, run->table->sites[site].bytes};
    struct region *region = locate(&touch, base);
    if (!region)
        return (struct probe_loaded){run->sink, 0};
    open_window(&touch, region);
    record(&touch, region, site_of(&touch)->flags & SITE_GUESS ? ACCESS_STRONG : 0, EFFECT_NONE);
    return (struct probe_loaded){address + region->shift, taint_of(&touch, region)};
}

__attribute__((noinline)) static struct probe_loaded load_words(uint32_t site, uint32_t thread, char *address,
                                                                char *base)
{
    const struct window *window = &run->memos[site].window;
    size_t word = ((uintptr_t)address - window->start) / WORD;
    for (size_t end = word + window->words; word < end; word++)
        if (window->states[word] != WORD_DEFINED ||
            !races_read_word(run->order, &window->cells[word], *window->floor, thread, site))
            return load_slowly(site, thread, address, base);
    return (struct probe_loaded){address + window->shift, 0};
}

/* Most of a checked run is spent here. */
static struct probe_loaded load(uint32_t site, uint32_t thread, char *address, char *base)
{
    const struct window *window = &run->memos[site].window;
    size_t offset = (uintptr_t)address - window->start;
    if (offset >= window->bytes || (uintptr_t)base - window->start >= window->bytes ||
        offset & window->alignment_mask)
        return load_slowly(site, thread, address, base);
    if (window->words > 1 || window->cells[offset / WORD].safe_epoch != epoch)
        return load_words(site, thread, address, base);
    return (struct probe_loaded){address + window->shift, 0};
}

static void *store(uint32_t site, uint32_t thread, char *address, char *base, uint64_t value, uint32_t taint)
{
    struct touch touch = {site, thread, address, run->table->sites[site].bytes};
    struct region *region = locate(&touch, base);
    if (!region)
        return run->sink;
    const char *old = address + region->shift;
    bool repeats = touch.bytes == WORD ? memcmp(old, &value, WORD) == 0
                                       : touch.bytes <= sizeof value && memcmp(old, &value, touch.bytes) == 0;
    record(&touch, region, ACCESS_WRITES, repeats ? EFFECT_REPEATS : EFFECT_CHANGES);
    define(&touch, region, taint);
    return address + region->shift;
}

static void *locate_strong(uint32_t site, uint32_t thread, char *address, char *base)
{
    const struct region *region =
        locate(&(struct touch){site, thread, address, run->table->sites[site].bytes}, base);
    return region ? address + region->shift : run->sink;
}

/* Volatile makes nothing safe, but programs use it for flags. So it counts as atomic in a kernel that waits
 * on memory, and as plain in shared memory otherwise. In global memory, only its stores may race with each
 * other. */
static uint32_t accessed(uint32_t site, uint32_t thread, char *address, char *base, uint32_t changed,
                         uint32_t taint)
{
    struct touch touch = {site, thread, address, run->table->sites[site].bytes};
    uint32_t flags = site_of(&touch)->flags;
    struct region *region = run->memos[site].region;
    if (!is_as_before(region, address, base, touch.bytes))
        region = run_find_region(base, address);
    if (!region || !region->cells || region->is_freed || !region_holds(region, address, touch.bytes))
        return 0;
    bool is_atomic = flags & SITE_ATOMIC || run->waits,
         is_strong = is_atomic || region->kind != REGION_SHARED;
    bool writes = flags & SITE_WRITES;
    if (is_strong && flags & SITE_OBSERVES)
        block_order_acquire(run->order, thread, region, address - region->start);
    record(&touch, region,
           (is_strong || flags & SITE_GUESS ? ACCESS_STRONG : 0) | (writes ? ACCESS_WRITES : 0),
           is_atomic || !writes ? EFFECT_NONE
           : changed            ? EFFECT_CHANGES
                                : EFFECT_REPEATS);
    uint32_t read = flags & SITE_READS ? taint_of(&touch, region) : 0;
    if (!writes)
        return read;
    define(&touch, region, read ? read | TAINT_COMPUTED : taint);
    if (is_strong)
        block_order_publish(run->order, run->waits);
    return 0;
}

static void *bound(uint32_t site, uint32_t thread, char *address, char *base, uint64_t size, uint64_t bytes)
{
    const struct probe_site *about = &run->table->sites[site];
    size_t offset = (uintptr_t)address - (uintptr_t)base;
    if (offset <= size && bytes <= size - offset && !((uintptr_t)address & (about->alignment - 1)))
        return address;
    struct region object = {.start = base,
                            .bytes = size,
                            .kind = REGION_PRIVATE,
                            .name = probe_string(run->table, about->object)};
    struct touch touch = {site, thread, address, bytes};
    if (region_holds(&object, address, bytes)) {
        report_misalignment(&touch, &object);
        return address;
    }
    report_overrun(&touch, &object);
    return memset(run->sink, 0, sizeof run->sink);
}

static struct region *locate_range(const struct touch *touch, const char *base)
{
    return touch->bytes == 0 || touch->address == run->sink ? NULL : locate(touch, base);
}

static void fill(uint32_t site, uint32_t thread, char *to, char *base, uint32_t value, uint64_t bytes)
{
    struct touch touch = {site, thread, to, bytes};
    struct region *region = locate_range(&touch, base);
    if (!region)
        return;
    const unsigned char *old = (unsigned char *)to + region->shift;
    bool repeats = *old == value && memcmp(old, old + 1, bytes - 1) == 0;
    record(&touch, region, ACCESS_WRITES, repeats ? EFFECT_REPEATS : EFFECT_CHANGES);
    define(&touch, region, 0);
    memset(to + region->shift, value, bytes);
}

static void move(uint32_t site, uint32_t thread, char *to, char *to_base, char *from, char *from_base,
                 uint64_t bytes)
{
    struct touch read = {site, thread, from, bytes}, write = {site + 1, thread, to, bytes};
    struct region *source = locate_range(&read, from_base);
    if (!source) {
        fill(site + 1, thread, to, to_base, 0, bytes);
        return;
    }
    record(&read, source, 0, EFFECT_NONE);
    uint32_t taint = source->taints ? taint_of(&read, source) : 0;
    if (taint & TAINT_COMPUTED)
        use(taint, thread);
    struct region *target = locate_range(&write, to_base);
    if (!target)
        return;
    bool repeats = memcmp(to + target->shift, from + source->shift, bytes) == 0;
    record(&write, target, ACCESS_WRITES, repeats ? EFFECT_REPEATS : EFFECT_CHANGES);
    region_copy_definedness(target, to - target->start, source, from - source->start, bytes);
    memmove(to + target->shift, from + source->shift, bytes);
}

static void copy(uint32_t site, uint32_t thread, char *to, char *to_base, char *from, char *from_base,
                 uint64_t bytes)
{
    move(site, thread, to, to_base, from, from_base, bytes);
    if (run->cores)
        cores_finish_copy(thread);
}

static void declare(uint32_t site, char *address)
{
    if (run->memos[site].region)
        return;
    uint32_t bytes = run->table->sites[site].bytes;
    run->memos[site].region =
        run_add_region(site, address, bytes ? bytes : run->order->operation->dynamic_shared_bytes);
    region_reset_cells(run->memos[site].region, false);
}

static void *allocate(uint32_t site, uint32_t thread, uint64_t bytes)
{
    (void)thread;
    char *storage = cpu_services->allocate(bytes);
    if (!storage)
        return NULL;
    struct region *region = region_add(REGION_HEAP, arena_reserve(bytes), bytes, storage);
    region->allocated = origin_of_site(run->table, site);
    region_reset_cells(region, false);
    return region->start;
}

static void release(uint32_t site, uint32_t thread, char *memory)
{
    (void)thread;
    const struct origin *origin = origin_of_site(run->table, site);
    if (!memory || !calls_check_free(memory, 1U << REGION_HEAP, origin))
        return;
    struct region *region = region_find(memory);
    cpu_services->release(memory + region->shift);
    region->is_freed = true;
    region->freed = origin;
    region_drop_cells(region);
    run_close_windows();
}

void add_memory_probes(struct probes *probes)
{
    probes->load = load;
    probes->store = store;
    probes->locate = locate_strong;
    probes->accessed = accessed;
    probes->bound = bound;
    probes->copy = copy;
    probes->fill = fill;
    probes->use = use;
    probes->declare = declare;
    probes->allocate = allocate;
    probes->release = release;
}
