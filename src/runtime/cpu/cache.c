#include "runtime/cpu/cache.h"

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
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MAX_OPTIONS = 7, OPTION_BYTES = 32 };

struct request {
    const struct image *image;
    const char *name, *compiler;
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
#define ADD_OPTION(...) snprintf(request->options[request->option_count++], OPTION_BYTES, __VA_ARGS__)
    ADD_OPTION("--block=%u,%u,%u", facts->block[0], facts->block[1], facts->block[2]);
    ADD_OPTION("--span-bits=%u", facts->span_bits);
    if (facts->disjoint)
        ADD_OPTION("--disjoint");
    if (facts->streaming)
        ADD_OPTION("--streaming");
    if (observer)
        ADD_OPTION("--probes");
    else if (executor)
        ADD_OPTION("--executor=%s", executor);
    const char *level = getenv("HEDDLE_CPU");
    if (level && *level)
        ADD_OPTION("--cpu=%s", level);
#undef ADD_OPTION
}

/* A build of one of our files is known by its size and time: reading it would cost more than the launch. */
static void hash_build(XXH3_state_t *state, const char *name)
{
    AUTO_FREE char *path = home_path(name);
    struct stat file = {0};
    if (path)
        stat(path, &file);
    XXH3_128bits_update(state, &file.st_size, sizeof file.st_size);
    XXH3_128bits_update(state, &file.st_mtim, sizeof file.st_mtim);
}

static char *path_of(const struct request *request, const char *folder)
{
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    hash_build(&state, "heddle-compile");
    hash_build(&state, "device-cpu.bc");
    XXH3_128bits_update(&state, &host.features, sizeof host.features);
    XXH3_128bits_update(&state, request->image->header, sizeof *request->image->header);
    XXH3_128bits_update(&state, request->options, sizeof request->options);
    XXH3_128bits_update(&state, request->name, strlen(request->name));
    XXH128_hash_t key = XXH3_128bits_digest(&state);
    char *path = NULL;
    return asprintf(&path, "%s/%016" PRIx64 "%016" PRIx64 ".so", folder, key.high64, key.low64) < 0 ? NULL
                                                                                                    : path;
}

/* The loader would crash on a file that a full disk or a power cut has left short. */
static bool is_whole(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ElfW(Ehdr) header;
    bool whole = read(file, &header, sizeof header) == sizeof header &&
                 (uint64_t)lseek(file, 0, SEEK_END) >= header.e_shoff + header.e_shnum * header.e_shentsize;
    close(file);
    return whole;
}

static const struct abi_kernel *open_kernel(const char *path)
{
    void *library = is_whole(path) ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    return library ? dlsym(library, ABI_KERNEL_SYMBOL) : NULL;
}

/* Returns 0 or an error number. The image goes in a file, as a pipe could raise SIGPIPE in the program. */
static int start_compiler(const struct request *request, const char *output, pid_t *child)
{
    const char *command[6 + MAX_OPTIONS + 1] = {request->compiler, "cpu", "-", request->name, "-o", output};
    for (int i = 0; i < request->option_count; i++)
        command[6 + i] = request->options[i];
    int input = memfd_create("heddle-image", MFD_CLOEXEC);
    if (input < 0)
        return errno;
    const struct image_header *header = request->image->header;
    posix_spawn_file_actions_t actions;
    bool written = pwrite(input, header, header->size, 0) == (ssize_t)header->size;
    int error = written ? posix_spawn_file_actions_init(&actions) : ENOMEM;
    if (!error) {
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
        error = posix_spawn(child, command[0], &actions, NULL, (char **)command, environ);
        posix_spawn_file_actions_destroy(&actions);
    }
    close(input);
    return error;
}

static bool run_compiler(const struct request *request, const char *output)
{
    pid_t child = 0;
    int error = start_compiler(request, output, &child), status = 0;
    if (error) {
        log_always("cannot run %s: %s; install Heddle again", request->compiler, strerror(error));
        return false;
    }
    /* If the program ignores SIGCHLD or reaps children itself there is no status, and the file must tell. */
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (WIFSIGNALED(status))
        log_always("cannot compile %s: the compiler died (%s)", request->name, strsignal(WTERMSIG(status)));
    return status == 0 && is_whole(output);
}

static bool compile(const struct request *request, const char *path)
{
    AUTO_FREE char *draft = NULL;
    int file = asprintf(&draft, "%s.XXXXXX", path) < 0 ? -1 : mkostemp(draft, O_CLOEXEC);
    if (file < 0) {
        log_always("cannot write %s: %s; set HEDDLE_CACHE to another folder", path, strerror(errno));
        return false;
    }
    close(file);
    if (run_compiler(request, draft) && rename(draft, path) == 0)
        return true;
    unlink(draft);
    return false;
}

const struct abi_kernel *cache_load(const struct image *image, const char *name,
                                    const struct abi_facts *facts)
{
    AUTO_FREE char *folder = home_cache_folder("kernels");
    if (!folder) {
        log_always("cannot use the kernel cache: %s; set HEDDLE_CACHE to a writable folder", strerror(errno));
        return NULL;
    }
    AUTO_FREE char *compiler = home_path("heddle-compile");
    struct request request = {.image = image, .name = name, .compiler = compiler};
    spell_options(&request, facts);
    AUTO_FREE char *path = path_of(&request, folder);
    if (!compiler || !path) {
        log_always("cannot find the compiler: %s", strerror(errno));
        return NULL;
    }
    const struct abi_kernel *kernel = open_kernel(path);
    log_print(LOG_CACHE, "%s for %s: %s", kernel ? "hit" : "miss", name, path);
    if (kernel || !compile(&request, path))
        return kernel;
    kernel = open_kernel(path);
    if (!kernel)
        log_always("cannot load the code of %s: %s", name, dlerror());
    return kernel;
}
