/* Linked into the libheddle that ASan watches, in place of the functions that allocate. It makes one call fail:
 *
 *     HEDDLE_FAIL_CALL=N   the Nth
 *     HEDDLE_FAIL_SITE=N   the first from the Nth place. The program is taken to be one that does not expect it,
 *                          so it is ended, as a success, once the runtime has reported the shortage */
#include "api/api.h"
#include "runtime/cpu/runner.h"
#include "runtime/support.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

// NOLINTBEGIN(misc-use-internal-linkage): the linker calls for them

static atomic_bool has_failed;
static _Thread_local bool serves_kernel;

static unsigned chosen(const char *variable)
{
    const char *text = getenv(variable);
    return text ? strtoul(text, NULL, 10) : 0;
}

/* Returns 0 for one that it has seen before. */
static unsigned number_site(uintptr_t site)
{
    static _Atomic uintptr_t sites[4096];
    for (unsigned i = 0; i < COUNT_OF(sites); i++) {
        uintptr_t known = 0;
        if (atomic_compare_exchange_strong(&sites[i], &known, site))
            return i + 1;
        if (known == site)
            break;
    }
    return 0;
}

static void succeed(void)
{
    _exit(0);
}

/* A place is the caller and its own caller, from the chain of frames. */
static bool must_fail(void *const *frame)
{
    static atomic_uint calls;
    unsigned site = chosen("HEDDLE_FAIL_SITE");
    void *const *outer = frame[0];
    if (site ? number_site((uintptr_t)frame[1] * 31 + (uintptr_t)outer[1]) != site
             : ++calls != chosen("HEDDLE_FAIL_CALL"))
        return false;
    fputs("an allocation fails\n", stderr);
    if (site && serves_kernel) /* the kernel is told, and not the host, so only a crash counts */
        atexit(succeed);
    errno = ENOMEM;
    return has_failed = true;
}

#define WRAP(type, name, parameters, arguments, failure)                                  \
    type __real_##name parameters;                                                        \
    type __wrap_##name parameters                                                         \
    {                                                                                     \
        return must_fail(__builtin_frame_address(0)) ? failure : __real_##name arguments; \
    }

WRAP(void *, malloc, (size_t bytes), (bytes), NULL)
WRAP(void *, calloc, (size_t count, size_t bytes), (count, bytes), NULL)
WRAP(void *, realloc, (void *old, size_t bytes), (old, bytes), NULL)
WRAP(void *, aligned_alloc, (size_t alignment, size_t bytes), (alignment, bytes), NULL)
WRAP(char *, strdup, (const char *text), (text), NULL)
WRAP(int, vasprintf, (char **text, const char *format, va_list values), (text, format, values), -1)
WRAP(void *, mmap, (void *place, size_t bytes, int access, int flags, int file, off_t offset),
     (place, bytes, access, flags, file, offset), MAP_FAILED)

int __wrap_asprintf(char **text, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    int length = must_fail(__builtin_frame_address(0)) ? -1 : __real_vasprintf(text, format, values);
    va_end(values);
    return length;
}

struct runner *__real_runner_enter_library(void);
struct runner *__wrap_runner_enter_library(void)
{
    serves_kernel = true;
    return __real_runner_enter_library();
}

void __real_runner_leave_library(struct runner **runner);
void __wrap_runner_leave_library(struct runner **runner)
{
    serves_kernel = false;
    __real_runner_leave_library(runner);
}

void api_note_error(enum status status)
{
    if (has_failed && chosen("HEDDLE_FAIL_SITE") &&
        (status == STATUS_MemoryAllocation || status == STATUS_LaunchOutOfResources ||
         status == STATUS_OperatingSystem))
        succeed();
}

/* ASan's own would clear the whole stack, and complains when that is not the thread's. */
void __asan_handle_no_return(void)
{
}

// NOLINTEND(misc-use-internal-linkage)
