#include "runtime/cpu/cache.h"

#include "common/cached.h"
#include "common/descriptors.h"
#include "common/home.h"
#include "common/log.h"
#include "runtime/cpu/host.h"
#include "runtime/observer.h"
#include "runtime/support.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MAX_OPTIONS = 13, OPTION_BYTES = 64 };

#define FOLDER_BYTES (128 * MIB)

struct request {
    const struct image *image;
    const char *name, *compiler;
    struct image_fingerprint fingerprint;
    bool has_lines; /* the code gets a line table, and so is made anew when its source moves */
    char options[MAX_OPTIONS][OPTION_BYTES];
    int option_count;
};

static const char *executor;

enum status cache_open(void)
{
    const char *choice = getenv("HEDDLE_EXECUTOR");
    if (!choice || !*choice)
        return STATUS_OK;
    executor = strcmp(choice, "vector") == 0 ? "vector" : strcmp(choice, "fiber") == 0 ? "fiber" : NULL;
    if (!executor)
        log_always("HEDDLE_EXECUTOR is '%s'; choose 'vector' or 'fiber', or leave it unset", choice);
    return executor ? STATUS_OK : STATUS_InitializationError;
}

static void spell_options(struct request *request, const struct abi_facts *facts)
{
    bool is_traced = host_is_traced();
    request->has_lines |=
        is_traced || observer || facts->host_pointers || request->fingerprint.flags & IMAGE_WANTS_LINES;
#define ADD_OPTION(...) snprintf(request->options[request->option_count++], OPTION_BYTES, __VA_ARGS__)
    ADD_OPTION("--block=%u,%u,%u", facts->block[0], facts->block[1], facts->block[2]);
    ADD_OPTION("--span-bits=%u", facts->span_bits);
    if (facts->disjoint)
        ADD_OPTION("--disjoint");
    if (facts->textures.always | facts->textures.never)
        ADD_OPTION("--textures=%x,%x", facts->textures.always, facts->textures.never);
    if (facts->streaming)
        ADD_OPTION("--streaming");
    if (facts->host_pointers)
        ADD_OPTION("--host-pointers=%" PRIx64, facts->host_pointers);
    const uint64_t *planes = facts->strides.planes;
    if (planes[0] | planes[1] | planes[2])
        ADD_OPTION("--strides=%" PRIx64 ",%" PRIx64 ",%" PRIx64, planes[0], planes[1], planes[2]);
    if (is_traced)
        ADD_OPTION("--debugger");
    if (request->has_lines)
        ADD_OPTION("--lines");
    if (observer)
        ADD_OPTION("%s", observer->instrumentation);
    if (executor && !IS_OBSERVED(begin_block))
        ADD_OPTION("--executor=%s", executor);
    const char *level = getenv("HEDDLE_CPU");
    if (level && *level)
        ADD_OPTION("--cpu=%s", level);
#undef ADD_OPTION
}

/* A build of one of our files is known by its size and time: reading it would cost more than the launch. */
static bool hash_build(XXH3_state_t *state, const char *name)
{
    AUTO_FREE char *path = home_path(name);
    struct stat file;
    if (!path || stat(path, &file) != 0)
        return false;
    XXH3_128bits_update(state, &file.st_size, sizeof file.st_size);
    XXH3_128bits_update(state, &file.st_mtim, sizeof file.st_mtim);
    return true;
}

static char *path_of(const struct request *request, const char *folder)
{
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    if (!hash_build(&state, "heddle-compile") || !hash_build(&state, "device-cpu.bc") ||
        !hash_build(&state, "device-assembly.bc"))
        return NULL;
    XXH3_128bits_update(&state, &host.features, sizeof host.features);
    XXH3_128bits_update(&state, request->fingerprint.code, sizeof request->fingerprint.code);
    if (request->has_lines)
        XXH3_128bits_update(&state, &request->fingerprint.lines, sizeof request->fingerprint.lines);
    XXH3_128bits_update(&state, request->options, sizeof request->options);
    XXH128_hash_t key = XXH3_128bits_digest(&state);
    char *path = NULL;
    return asprintf(&path, "%s/%016" PRIx64 "%016" PRIx64 ".so", folder, key.high64, key.low64) < 0 ? NULL
                                                                                                    : path;
}

/* If the program ignores SIGCHLD or reaps children itself, only this tells whether the compiler finished. */
static bool is_whole(int file)
{
    ElfW(Ehdr) header;
    return pread(file, &header, sizeof header, 0) == sizeof header &&
           memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
           (uint64_t)lseek(file, 0, SEEK_END) >= header.e_shoff + header.e_shnum * header.e_shentsize;
}

static const struct abi_kernel *open_kernel(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    return library ? dlsym(library, ABI_KERNEL_SYMBOL) : NULL;
}

/* The loader takes a name that it has seen for the same file, and descriptors recur, so the name spells a
 * serial number in steps that lead nowhere. It avoids "self", which to a debugger is the debugger. */
static const struct abi_kernel *open_from_memory(int file)
{
    static atomic_uint serial;
    char process[16] = "", path[128];
    ssize_t length = readlink("/proc/self", process, sizeof process);
    char *end = path + sprintf(path, "/proc/%.*s/fd/", (int)MAX(length, 0), process);
    for (unsigned bits = serial++; bits; bits /= 2)
        end = stpcpy(end, bits % 2 ? "./" : "/");
    sprintf(end, "%d", file);
    return open_kernel(path);
}

/* Returns 0 or an error number. Control-C is the program's to handle, so it does not stop the compiler. */
static int spawn(pid_t *child, const char *const *command, int input, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGINT);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, &blocked);
    posix_spawn_file_actions_init(&actions);
    int error = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) ||
                        posix_spawn_file_actions_adddup2(&actions, output, 3)
                    ? ENOMEM
                    : posix_spawn(child, command[0], &actions, &attributes, (char **)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

/* Returns 0 or an error number. */
static int start_compiler(pid_t *child, const struct request *request, int input, int output)
{
    char parent[OPTION_BYTES];
    snprintf(parent, sizeof parent, "--parent=%d", getpid());
    const char *command[7 + MAX_OPTIONS + 1] = {request->compiler, "cpu", "-", request->name, "-o",
                                                "/proc/self/fd/3", parent};
    for (int i = 0; i < request->option_count; i++)
        command[7 + i] = request->options[i];
    const struct image_header *header = request->image->header;
    errno = ENOMEM; /* a short write gives no reason */
    bool written = pwrite(input, header, header->size, 0) == (ssize_t)header->size;
    return written ? spawn(child, command, input, output) : errno;
}

static enum status run_compiler(const struct request *request, int input, int output)
{
    pid_t child = 0;
    int error = start_compiler(&child, request, input, output), status = 0;
    if (error) {
        bool is_shortage = error == ENOMEM || error == EAGAIN;
        log_always("cannot run %s: %s%s", request->compiler, strerror(error),
                   is_shortage ? "" : "; install Heddle again");
        return is_shortage ? STATUS_OperatingSystem : STATUS_NoKernelImageForDevice;
    }
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (WIFSIGNALED(status)) {
        log_always("cannot compile %s: the compiler died (%s)", request->name, strsignal(WTERMSIG(status)));
        REQUIRE(WTERMSIG(status) != SIGKILL && WTERMSIG(status) != SIGTERM, OperatingSystem);
    }
    return status == 0 && is_whole(output) ? STATUS_OK : STATUS_NoKernelImageForDevice;
}

static void complain(const char *reason)
{
    static atomic_bool said;
    if (!atomic_exchange(&said, true))
        log_always("cannot keep compiled kernels: %s; set HEDDLE_CACHE to a folder that only you can write",
                   reason);
}

/* The cache only saves time: code that it cannot hold is loaded from where the compiler left it. */
static enum status load_new(const struct abi_kernel **code, const struct request *request, int file,
                            const char *path)
{
    bool is_kept = path && cached_keep(file, path, FOLDER_BYTES);
    *code = is_kept ? open_kernel(path) : NULL;
    if (*code)
        return STATUS_OK;
    if (path)
        complain(is_kept ? dlerror() : strerror(errno));
    *code = open_from_memory(file);
    if (!*code)
        log_always("cannot load the code of %s: %s", request->name, dlerror());
    return *code ? STATUS_OK : STATUS_NoKernelImageForDevice;
}

/* The compiler reads and writes files in memory: a pipe could raise SIGPIPE in the program, and files on disk
 * would be left behind if either were killed. */
static enum status compile(const struct abi_kernel **code, const struct request *request, const char *path)
{
    AUTO_CLOSE int input = memfd_create("heddle-image", MFD_CLOEXEC),
                   output = memfd_create("heddle-kernel", MFD_CLOEXEC);
    if (input < 0 || output < 0) {
        log_always("cannot compile %s: %s", request->name, strerror(errno));
        return STATUS_OperatingSystem;
    }
    TRY(run_compiler(request, input, output));
    return load_new(code, request, output, path);
}

static enum status load(const struct abi_kernel **code, struct request request, const struct abi_facts *facts)
{
    spell_options(&request, facts);
    AUTO_FREE char *folder = home_cache_folder("kernels"), *path = folder ? path_of(&request, folder) : NULL;
    *code = NULL;
    if (path) {
        *code = cached_is_sound(path) ? open_kernel(path) : NULL;
        log_print(LOG_CACHE, "%s for %s: %s", *code ? "hit" : "miss", request.name, path);
    } else {
        complain(errno == EPERM ? "another user could change the cache" : strerror(errno));
    }
    return *code ? STATUS_OK : compile(code, &request, path);
}

/* A kernel that waits says where, if it does so for too long. */
static bool may_name_lines(const struct abi_kernel *code)
{
    return code->flags & ABI_YIELDS || (code->flags & ABI_REPORTS_LINES && log_enabled(LOG_COMPILE));
}

enum status cache_load(const struct abi_kernel **code, const struct image *image,
                       const struct image_kernel *kernel, const struct abi_facts *facts)
{
    *code = NULL;
    AUTO_FREE char *compiler = home_path("heddle-compile");
    if (!compiler) {
        log_always("cannot find the compiler: %s", strerror(errno));
        return STATUS_OperatingSystem;
    }
    struct request request = {.image = image,
                              .name = image->strings + kernel->name,
                              .compiler = compiler,
                              .fingerprint = image_fingerprint(image, kernel)};
    TRY(load(code, request, facts));
    if ((*code)->lines == request.fingerprint.lines || !may_name_lines(*code))
        return STATUS_OK;
    cache_unload(*code);
    request.has_lines = true;
    return load(code, request, facts);
}

void cache_unload(const struct abi_kernel *code)
{
    Dl_info about;
    void *library = dladdr(code, &about) ? dlopen(about.dli_fname, RTLD_NOW | RTLD_NOLOAD) : NULL;
    if (!library)
        return;
    dlclose(library);
    dlclose(library); /* for open_kernel() */
}
