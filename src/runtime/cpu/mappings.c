/* Physical memory is a shared mapping that nothing may touch, and mapping it makes another of the same pages.
 * Only what can be exported keeps a file, as a process has few descriptors and a program may have thousands
 * of pieces. */
#include "runtime/cpu/mappings.h"

#include "runtime/cpu/allocator.h"
#include "runtime/cpu/exports.h"
#include "runtime/cpu/protection.h"
#include "runtime/cpu/runner.h"
#include "runtime/ipc_files.h"
#include "runtime/support.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { VACANT = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };

struct original {
    void *start;
    int file; /* or negative */
};

static struct original *original_of(const struct physical *physical)
{
    return (struct original *)(uintptr_t)physical->native;
}

/* A granule that faults lies on either side, so the wish for an address next to another range is never met.
 */
static enum status reserve(void **start, size_t bytes, size_t alignment, void *wish)
{
    (void)wish;
    size_t total;
    REQUIRE(!__builtin_add_overflow(bytes + 2 * GRANULE, alignment, &total), MemoryAllocation);
    char *all = mmap(NULL, total, PROT_NONE, VACANT, -1, 0);
    REQUIRE(all != MAP_FAILED, MemoryAllocation);
    char *first = (char *)roundup((uintptr_t)all + GRANULE, alignment), *end = first + bytes + GRANULE;
    munmap(all, first - GRANULE - all);
    munmap(end, all + total - end);
    *start = first;
    return STATUS_OK;
}

static void unreserve(void *start, size_t bytes)
{
    munmap((char *)start - GRANULE, bytes + 2 * GRANULE);
}

/* It takes over the file, if there is one. */
static enum status add_original(struct physical *physical, int file)
{
    struct original *made = malloc(sizeof *made);
    void *start =
        made ? mmap(NULL, physical->bytes, PROT_NONE, MAP_SHARED | (file < 0 ? MAP_ANONYMOUS : 0), file, 0)
             : MAP_FAILED;
    if (start == MAP_FAILED) {
        if (file >= 0)
            close(file);
        free(made);
        return STATUS_MemoryAllocation;
    }
    *made = (struct original){start, file};
    physical->native = (uintptr_t)made;
    allocator_charge((ptrdiff_t)physical->bytes);
    return STATUS_OK;
}

static enum status create(struct physical *physical)
{
    REQUIRE(physical->bytes <= allocator_available(), MemoryAllocation);
    struct ipc_file file = {.descriptor = -1};
    if (physical->is_exportable)
        TRY(ipc_file_create(&file, physical->bytes));
    return add_original(physical, file.descriptor);
}

static enum status duplicate(int *copy, int file)
{
    *copy = fcntl(file, F_DUPFD_CLOEXEC, 0);
    return *copy >= 0 ? STATUS_OK : STATUS_OperatingSystem;
}

static enum status import(struct physical *physical, int file)
{
    struct stat about;
    REQUIRE(ipc_file_token(file) && fstat(file, &about) == 0 && about.st_size > 0, InvalidValue);
    physical->bytes = about.st_size;
    TRY(duplicate(&file, file));
    return add_original(physical, file);
}

static enum status export(int *file, const struct physical *physical)
{
    return duplicate(file, original_of(physical)->file);
}

static void destroy(const struct physical *physical)
{
    AUTO_FREE struct original *original = original_of(physical);
    munmap(original->start, physical->bytes);
    if (original->file >= 0)
        close(original->file);
    allocator_charge(-(ptrdiff_t)physical->bytes);
}

static void unmap(void *start, size_t bytes)
{
    for (size_t offset = 0; offset < bytes; offset += GRANULE)
        protection_remove((struct pages){.start = (char *)start + offset});
    if (bytes > 0 && mmap(start, bytes, PROT_NONE, VACANT | MAP_FIXED, -1, 0) == MAP_FAILED)
        mprotect(start, bytes, PROT_NONE); /* the pages then stay, but out of reach */
}

static enum status map(void *start, size_t bytes, const struct physical *physical)
{
    runner_intercept_signals();
    if (mremap(original_of(physical)->start, 0, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, start) == MAP_FAILED ||
        !protection_add((struct pages){start, bytes}, true)) {
        unmap(start, bytes);
        return STATUS_MemoryAllocation;
    }
    protection_limit(start, PROT_NONE);
    return STATUS_OK;
}

/* The devices have one address space, so the pages allow what any of them may do. */
static enum status permit(void *start, size_t bytes, int device, enum rights its, enum rights anyones)
{
    (void)bytes, (void)device, (void)its;
    protection_limit(start, anyones == RIGHTS_ALL ? PROT_READ | PROT_WRITE : anyones ? PROT_READ : PROT_NONE);
    return STATUS_OK;
}

const struct sharing cpu_sharing = {
    .reserve = reserve,
    .unreserve = unreserve,
    .create = create,
    .import = import,
    .export = export,
    .destroy = destroy,
    .map = map,
    .permit = permit,
    .unmap = unmap,
    .export_memory = exports_add,
    .open_memory = exports_open,
    .close_memory = exports_close,
};
