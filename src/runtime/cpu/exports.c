/* The allocator's memory is private, as only that gets huge pages. To export an allocation, its pages are
 * copied into a shared file, which is then mapped in their place. A slab or a large block has one such file,
 * with a place for each of its pages. */
#include "runtime/cpu/exports.h"

#include "common/descriptors.h"
#include "runtime/cpu/host.h"
#include "runtime/cpu/protection.h"
#include "runtime/cpu/runner.h"
#include "runtime/ipc_files.h"
#include "runtime/support.h"

#include <sys/mman.h>
#include <unistd.h>

struct window {
    UT_hash_handle hh;
    struct pages pages;
    struct ipc_file file;
    bool is_shared[]; /* for each page */
};

/* What a handle holds. */
struct location {
    struct ipc_file file;
    size_t offset, bytes;
};

_Static_assert(sizeof(struct location) <= offsetof(struct ipc_handle, pool),
               "a handle has room for its pool");

/* Pages of a window that are to be shared. */
struct move {
    struct window *window;
    size_t first, end;
    bool is_done;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct window *windows;

static enum status find_window(struct window **window, struct pages pages)
{
    HASH_FIND_PTR(windows, &pages.start, *window);
    if (*window)
        return STATUS_OK;
    struct ipc_file file;
    TRY(ipc_file_create(&file, pages.bytes));
    struct window *made = calloc(1, sizeof *made + pages.bytes / host.page_bytes);
    if (made) {
        *made = (struct window){.pages = pages, .file = file};
        HASH_ADD_PTR(windows, pages.start, made);
    }
    *window = made;
    if (made && made->hh.tbl)
        return STATUS_OK;
    close(file.descriptor);
    free(made);
    return STATUS_MemoryAllocation;
}

static void move_to_file(void *data)
{
    struct move *move = data;
    size_t offset = move->first * host.page_bytes, bytes = move->end * host.page_bytes - offset;
    char *start = move->window->pages.start + offset;
    int file = move->window->file.descriptor;
    move->is_done =
        write_all(file, start, bytes, offset) &&
        mmap(start, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, (off_t)offset) != MAP_FAILED;
}

/* Kernels may be writing these pages, or a neighbour's part of one, so the device must stand still. */
static enum status share(struct window *window, size_t first, size_t end)
{
    for (struct move move = {window, first, first, false}; move.first < end; move.first = ++move.end) {
        while (move.end < end && !window->is_shared[move.end])
            move.end++;
        if (move.end == move.first)
            continue;
        protection_alone(window->pages.start, move_to_file, &move);
        REQUIRE(move.is_done, MemoryAllocation);
        memset(window->is_shared + move.first, true, move.end - move.first);
    }
    return STATUS_OK;
}

enum status exports_add(struct ipc_handle *handle, void *start, size_t bytes)
{
    HOLD(&lock);
    struct window *window;
    TRY(find_window(&window, protection_pages_of(start)));
    struct location location = {window->file, (char *)start - window->pages.start, bytes};
    memcpy(handle, &location, sizeof location);
    return share(window, location.offset / host.page_bytes,
                 howmany(location.offset + bytes, host.page_bytes));
}

bool exports_withdraw(const void *pages)
{
    HOLD(&lock);
    struct window *window = NULL;
    HASH_FIND_PTR(windows, &pages, window);
    if (!window)
        return false;
    HASH_DEL(windows, window);
    close(window->file.descriptor);
    free(window);
    return true;
}

enum status exports_open(void **start, size_t *bytes, const struct ipc_handle *handle)
{
    struct location location;
    memcpy(&location, handle, sizeof location);
    REQUIRE(location.bytes > 0, InvalidValue);
    REQUIRE(location.file.process != getpid() || handle->pool, DeviceUninitialized);
    int file;
    TRY(ipc_file_open(&file, location.file, location.offset, location.bytes));
    size_t skipped = location.offset % host.page_bytes;
    struct pages pages = {0};
    runner_intercept_signals();
    bool is_mapped = pages_reserve(&pages, skipped + location.bytes, SMALL_PAGES) &&
                     mmap(pages.start, pages.bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file,
                          (off_t)(location.offset - skipped)) != MAP_FAILED &&
                     protection_add(pages, true);
    close(file);
    if (!is_mapped) {
        pages_release(&pages);
        return STATUS_MemoryAllocation;
    }
    *start = pages.start + skipped;
    *bytes = location.bytes;
    return STATUS_OK;
}

void exports_close(void *start, size_t bytes)
{
    size_t skipped = (uintptr_t)start % host.page_bytes;
    struct pages pages = {(char *)start - skipped, roundup(skipped + bytes, host.page_bytes)};
    protection_remove(pages);
    pages_release(&pages);
}
