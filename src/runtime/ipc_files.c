#include "runtime/ipc_files.h"

#include "common/log.h"
#include "runtime/support.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME "heddle-shared-"

enum { PATH_BYTES = 64 };

enum status ipc_file_create(struct ipc_file *file, size_t bytes)
{
    uint64_t token = 0;
    REQUIRE(getrandom(&token, sizeof token, 0) == sizeof token, OperatingSystem);
    char name[PATH_BYTES];
    snprintf(name, sizeof name, NAME "%" PRIx64, token |= 1);
    int made = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (made >= 0 && fchmod(made, S_IRUSR | S_IWUSR) == 0 && ftruncate(made, (off_t)bytes) == 0 &&
        fcntl(made, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0) {
        *file = (struct ipc_file){getpid(), made, token};
        return STATUS_OK;
    }
    log_always("cannot make memory that processes share: %s%s", strerror(errno),
               errno == EMFILE ? "; raise the limit with ulimit -n" : "");
    if (made >= 0)
        close(made);
    return STATUS_OperatingSystem;
}

uint64_t ipc_file_token(int descriptor)
{
    static const char prefix[] = "/memfd:" NAME;
    char path[PATH_BYTES], target[PATH_BYTES] = "";
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    bool is_ours = readlink(path, target, sizeof target - 1) > 0 && text_begins_with(target, prefix);
    return is_ours ? strtoull(target + strlen(prefix), NULL, 16) : 0;
}

static int reopen(int process, int descriptor, int flags)
{
    char path[PATH_BYTES];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", process, descriptor);
    return open(path, flags | O_CLOEXEC);
}

/* The descriptor may be of any other file by now, so it is only named until that is ruled out. */
enum status ipc_file_open(int *descriptor, struct ipc_file file, size_t offset, size_t bytes)
{
    REQUIRE(file.token, InvalidValue);
    int named = reopen(file.process, file.descriptor, O_PATH);
    bool is_forbidden = named < 0 && errno == EACCES;
    struct stat about;
    bool is_right = named >= 0 && ipc_file_token(named) == file.token && fstat(named, &about) == 0 &&
                    offset <= (size_t)about.st_size && bytes <= about.st_size - offset;
    *descriptor = is_right ? reopen(getpid(), named, O_RDWR) : -1;
    if (named >= 0)
        close(named);
    if (*descriptor >= 0)
        return STATUS_OK;
    log_always("cannot open what process %d shared: %s", file.process,
               is_forbidden ? "that process is another user's"
               : is_right   ? strerror(errno)
                            : "it has been freed, or that process has ended or is in another container");
    return is_right ? STATUS_OperatingSystem : STATUS_InvalidResourceHandle;
}
