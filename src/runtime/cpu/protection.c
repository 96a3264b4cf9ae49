/* With protection keys, the device's pages carry a key that a thread holds only while it does the device's
 * work. That takes one instruction, and stops every access by the host.
 *
 * Without them, the pages are closed whenever the host has waited and no thread is at work, and the next work
 * opens them. That takes system calls, so it has an allowance of time, and once that is spent the pages stay
 * open until more has accrued. A program that synchronises every few microseconds is then watched only now
 * and then, and one that does not wait for its kernel may get in while that runs.
 *
 * MPI takes device pointers, and hands them to the system and to other processes. So where it is loaded,
 * nothing is protected. */
#include "runtime/cpu/protection.h"

#include "common/log.h"
#include "common/processor.h"
#include "runtime/clock.h"
#include "runtime/memory.h"
#include "runtime/observer.h"
#include "runtime/support.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    NO_KEY = -1,
    TIME_PER_COST = 400,                /* closing and opening may take one part in so many */
    ALLOWANCE_NANOSECONDS = 400 * 1000, /* that can be saved up, and that a program starts with */
};

struct region {
    UT_hash_handle hh;
    struct pages pages;
    bool is_device_only;
    int most; /* of the kinds of access */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct region *regions;
static int key = NO_KEY;
static atomic_bool is_lifted, is_closed, is_paused;
static atomic_uint threads_at_work;
static _Atomic uint64_t paid_until; /* the time by which the cost so far will have accrued */

static int is_mpi(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size, (void)unused;
    return strstr(library->dlpi_name, "/libmpi") != NULL;
}

static bool has_mpi(void)
{
    return dlsym(RTLD_DEFAULT, "MPI_Init") || dl_iterate_phdr(is_mpi, NULL);
}

bool protection_open(void)
{
    const char *choice = getenv("HEDDLE_DEVICE_MEMORY");
    is_lifted = choice && strcmp(choice, "open") == 0;
    if (choice && *choice && !is_lifted) {
        log_always("HEDDLE_DEVICE_MEMORY is '%s'; choose 'open', or leave it unset", choice);
        return false;
    }
    is_lifted = is_lifted || has_mpi() || IS_OBSERVED(begin_block); /* the checker has its own */
    key = is_lifted ? NO_KEY : pkey_alloc(0, PKEY_DISABLE_ACCESS);
    is_closed = !is_lifted && key == NO_KEY;
    return true;
}

static void apply(const struct region *region, int access)
{
    if (region->is_device_only)
        pkey_mprotect(region->pages.start, region->pages.bytes, access & region->most,
                      key != NO_KEY && is_lifted ? 0 : key);
}

static void refresh(const struct region *region)
{
    apply(region, is_closed ? PROT_NONE : PROT_READ | PROT_WRITE);
}

/* The allowance needs no finer clock, and this one costs a launch next to nothing. */
static uint64_t coarse_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static void apply_to_all(int access)
{
    uint64_t start = clock_nanoseconds();
    for (const struct region *region = regions; region; region = region->hh.next)
        apply(region, access);
    paid_until = MAX(paid_until, coarse_nanoseconds()) + (clock_nanoseconds() - start) * TIME_PER_COST;
}

static void open_all(void)
{
    apply_to_all(PROT_READ | PROT_WRITE);
    is_closed = false;
}

bool protection_add(struct pages pages, bool is_device_only)
{
    struct region *region = malloc(sizeof *region);
    if (!region)
        return false;
    *region =
        (struct region){.pages = pages, .is_device_only = is_device_only, .most = PROT_READ | PROT_WRITE};
    HOLD(&lock);
    HASH_ADD_PTR(regions, pages.start, region);
    if (!region->hh.tbl) {
        free(region);
        return false;
    }
    if (is_closed || (key != NO_KEY && !is_lifted))
        refresh(region);
    return true;
}

void protection_remove(struct pages pages)
{
    HOLD(&lock);
    struct region *region = NULL;
    HASH_FIND_PTR(regions, &pages.start, region);
    if (region)
        HASH_DEL(regions, region);
    free(region);
}

void protection_limit(const void *start, int most)
{
    HOLD(&lock);
    struct region *region = NULL;
    HASH_FIND_PTR(regions, &start, region);
    if (region) {
        region->most = most;
        refresh(region);
    }
}

static const struct region *find(const void *address, size_t margin)
{
    const struct region *region = regions;
    while (region &&
           (uintptr_t)address + margin - (uintptr_t)region->pages.start >= region->pages.bytes + 2 * margin)
        region = region->hh.next;
    return region;
}

bool protection_is_near(const void *address)
{
    HOLD(&lock);
    return find(address, PAGES_GUARD_BYTES);
}

struct pages protection_pages_of(const void *address)
{
    HOLD(&lock);
    return find(address, 0)->pages;
}

/* Threads that want to start work are held back, but only for a moment: those at work may be waiting for
 * them. */
static bool try_alone(const void *address, void (*change)(void *data), void *data)
{
    enum { NAPS = 100, NAP_MICROSECONDS = 100 };
    HOLD(&lock);
    is_paused = true;
    bool is_alone = threads_at_work == 0;
    for (int i = 0; i < NAPS && !is_alone; i++) {
        usleep(NAP_MICROSECONDS);
        is_alone = threads_at_work == 0;
    }
    if (is_alone) {
        const struct region *region = find(address, 0);
        pkey_mprotect(region->pages.start, region->pages.bytes, PROT_READ | PROT_WRITE,
                      key == NO_KEY ? NO_KEY : 0);
        change(data);
        refresh(region);
    }
    is_paused = false;
    return is_alone;
}

void protection_alone(const void *address, void (*change)(void *data), void *data)
{
    enum { REST_MICROSECONDS = 10000 };
    while (!try_alone(address, change, data))
        usleep(REST_MICROSECONDS);
}

/* A thread that enters and one that closes each announce themselves before they look for the other. */
int protection_enter(void)
{
    for (threads_at_work++; is_paused; threads_at_work++) {
        threads_at_work--;
        HOLD(&lock);
    }
    if (key != NO_KEY) {
        int rights = pkey_get(key);
        pkey_set(key, 0);
        return rights;
    }
    if (is_closed) {
        HOLD(&lock);
        if (is_closed)
            open_all();
    }
    return 0;
}

void protection_leave(const int *rights)
{
    if (key != NO_KEY)
        pkey_set(key, *rights);
    threads_at_work--;
}

void protection_restore(void)
{
    if (key != NO_KEY || is_closed || is_lifted ||
        paid_until > coarse_nanoseconds() + (uint64_t)ALLOWANCE_NANOSECONDS * TIME_PER_COST)
        return;
    HOLD(&lock);
    if (is_lifted || atomic_exchange(&is_closed, true))
        return;
    if (threads_at_work > 0)
        is_closed = false;
    else
        apply_to_all(PROT_NONE);
}

static void explain(char *address, bool writes)
{
    enum { HEADER_BYTES = 16 }; /* that the C library's free reads before a block */
    static const char *const cure = "Copy it with cudaMemcpy, or allocate it with cudaMallocManaged; "
                                    "`heddle check` shows the lines";
    const char *verb = writes ? "writes" : "reads";
    struct allocation found;
    if (memory_find(address, &found))
        log_always("host code %s byte %td of device allocation %u (%zu bytes at %p), which only kernels can "
                   "reach. %s",
                   verb, address - found.start, found.number, found.bytes, (void *)found.start, cure);
    else if (memory_find(address + HEADER_BYTES, &found))
        log_always("host code %s just before device allocation %u (%zu bytes at %p), as free and delete do. "
                   "Free it with cudaFree",
                   verb, found.number, found.bytes, (void *)found.start);
    else
        log_always("host code %s device memory at %p, which is not allocated", verb, (void *)address);
}

/* A library that the device's work calls may have threads of its own, as a program's OpenBLAS and PyTorch's
 * OpenMP do. Each keeps the key that it is then given. */
static bool may_serve_device(void)
{
    return threads_at_work > 0 && gettid() != getpid();
}

static bool is_protected(const void *address)
{
    HOLD(&lock);
    const struct region *region = find(address, 0);
    return region && region->is_device_only;
}

enum signal_verdict protection_handle(const siginfo_t *info, const ucontext_t *context)
{
    if ((info->si_code != SEGV_ACCERR && info->si_code != SEGV_PKUERR) || !is_protected(info->si_addr))
        return SIGNAL_NOT_OURS;
    if (!has_mpi() && !(key != NO_KEY && may_serve_device())) {
        explain(info->si_addr, processor_fault_writes(context));
        return SIGNAL_FATAL;
    }
    if (!has_mpi() && processor_grant_key(context, key))
        return SIGNAL_HANDLED;
    HOLD(&lock);
    is_lifted = true;
    open_all();
    return SIGNAL_HANDLED;
}
