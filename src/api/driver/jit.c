/* The compiler reads and writes files in memory, as it does for kernels. A file in the cache is the image,
 * and then the log with its NUL. */
#include "api/driver/jit.h"

#include "api/driver/files.h"
#include "common/cached.h"
#include "common/descriptors.h"
#include "common/home.h"
#include "common/image_text.h"
#include "common/log.h"
#include "runtime/support.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MAX_ARGUMENTS = 16, OUTPUT_DESCRIPTOR = 3 };

#define FOLDER_BYTES (128 * MIB)

void jit_result_clear(struct jit_result *result)
{
    free(result->image);
    free(result->log);
    *result = (struct jit_result){0};
}

void jit_key_add(struct jit_key *key, const void *bytes, size_t count)
{
    XXH128_hash_t part = XXH3_128bits(bytes, count);
    uint64_t both[] = {key->hash[0], key->hash[1], part.low64, part.high64};
    XXH128_hash_t whole = XXH3_128bits(both, sizeof both);
    *key = (struct jit_key){{whole.low64, whole.high64}};
}

void jit_key_add_build(struct jit_key *key, const char *name)
{
    AUTO_FREE char *path = home_path(name);
    struct stat file;
    if (path && stat(path, &file) == 0)
        jit_key_add(key, (int64_t[]){file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec},
                    3 * sizeof(int64_t));
}

struct jit_key jit_key_start(void)
{
    static const char *const names[] = {"heddle-compile", "device-assembly.bc", "device-nvidia.bc",
                                        "device-nvvm.bc"};
    struct jit_key key = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        jit_key_add_build(&key, names[i]);
    return key;
}

static char *path_of(struct jit_key key)
{
    AUTO_FREE char *folder = home_cache_folder("images");
    char *path = NULL;
    return folder && asprintf(&path, "%s/%016" PRIx64 "%016" PRIx64 ".image", folder, key.hash[0],
                              key.hash[1]) >= 0
               ? path
               : NULL;
}

/* If the program ignores SIGCHLD there is no exit status, so the image must tell whether it is whole. */
static struct image_header *take_image(struct bytes file)
{
    if (file.start && !image_open(&(struct image){0}, file.start, file.count))
        return (struct image_header *)file.start;
    free(file.start);
    return NULL;
}

bool jit_find(struct jit_result *result, struct jit_key key)
{
    AUTO_FREE char *path = path_of(key);
    *result = (struct jit_result){path && cached_is_sound(path) ? take_image(file_read(path)) : NULL, NULL};
    if (path)
        log_print(LOG_CACHE, "%s for an image: %s", result->image ? "hit" : "miss", path);
    const char *log = result->image ? (char *)result->image + result->image->size : "";
    result->log = *log ? strdup(log) : NULL;
    return result->image != NULL;
}

void jit_keep(const struct jit_result *result, struct jit_key key)
{
    AUTO_FREE char *path = result->image ? path_of(key) : NULL;
    AUTO_CLOSE int file = path ? memfd_create("heddle-image", MFD_CLOEXEC) : -1;
    const char *log = result->log ? result->log : "";
    if (file >= 0 && write_all(file, result->image, result->image->size, 0) &&
        write_all(file, log, strlen(log) + 1, result->image->size))
        cached_keep(file, path, FOLDER_BYTES);
}

/* Above the descriptors that the compiler gets, even if the program has closed its standard ones. */
static int open_scratch(void)
{
    AUTO_CLOSE int file = memfd_create("heddle-jit", MFD_CLOEXEC);
    return file < 0 ? -1 : fcntl(file, F_DUPFD_CLOEXEC, OUTPUT_DESCRIPTOR + 1);
}

static bool shows_its_work(void)
{
    return log_enabled(LOG_PASSES) || log_enabled(LOG_IR);
}

/* Returns 0 or an error number. */
static int spawn(pid_t *child, const char *const *command, int input, int output, int log)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) ||
                        posix_spawn_file_actions_adddup2(&actions, output, OUTPUT_DESCRIPTOR) ||
                        (!shows_its_work() && posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO))
                    ? ENOMEM
                    : posix_spawn(child, command[0], &actions, NULL, (char **)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static void run(const char *const *arguments, int input, int output, int log)
{
    AUTO_FREE char *compiler = home_path("heddle-compile");
    const char *command[MAX_ARGUMENTS + 5] = {compiler}, **end = command + 1;
    for (size_t i = 0; i < MAX_ARGUMENTS && arguments[i]; i++)
        *end++ = arguments[i];
    memcpy(end, (const char *[]){"/proc/self/fd/0", "-o", "/proc/self/fd/3"}, 3 * sizeof *end);
    pid_t child = 0;
    int error = compiler ? spawn(&child, command, input, output, log) : errno, status = 0;
    if (error)
        log_always("cannot run heddle-compile: %s", strerror(error));
    while (!error && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (WIFSIGNALED(status))
        dprintf(log, "heddle-compile: error: the compiler died (%s)\n", strsignal(WTERMSIG(status)));
}

static struct jit_result compile(const char *const *arguments, const void *bytes, size_t count)
{
    AUTO_CLOSE int input = open_scratch(), output = open_scratch(), log = open_scratch();
    if (input < 0 || output < 0 || log < 0 || !write_all(input, bytes, count, 0)) {
        log_always("cannot run heddle-compile: %s", strerror(errno));
        return (struct jit_result){0};
    }
    run(arguments, input, output, log);
    struct bytes said = file_read_open(log);
    if (said.count == 0)
        free(said.start);
    return (struct jit_result){take_image(file_read_open(output)), said.count ? said.start : NULL};
}

static struct jit_result find_or_compile(struct jit_key key, const char *const *arguments, const void *input,
                                         size_t count)
{
    if (shows_its_work())
        return compile(arguments, input, count);
    for (const char *const *argument = arguments; *argument; argument++)
        jit_key_add(&key, *argument, strlen(*argument));
    jit_key_add(&key, input, count);
    struct jit_result result;
    if (jit_find(&result, key))
        return result;
    result = compile(arguments, input, count);
    jit_keep(&result, key);
    return result;
}

struct jit_result jit_run(const char *const *arguments, const void *input, size_t count)
{
    return find_or_compile(jit_key_start(), arguments, input, count);
}

struct jit_result jit_convert(const char *verb, const struct image_header *image)
{
    return jit_run((const char *[]){verb, NULL}, image, image->size);
}

bool jit_make_text(char **text, char **log, const struct image_header *image)
{
    struct jit_result made = jit_convert("ptx", image);
    AUTO_FREE struct image_header *header = made.image;
    struct image view;
    bool is_converted = header && !image_open(&view, header, header->size);
    *text = is_converted ? image_to_text(&view) : NULL;
    *log = made.log;
    return is_converted;
}

/* The paths of its sources may be relative to the current folder. */
struct jit_result jit_pack_ptx(const char *ptx, size_t length, const char *name, bool is_relocatable)
{
    AUTO_FREE char *folder = getcwd(NULL, 0);
    struct jit_key key = jit_key_start();
    jit_key_add(&key, folder, folder ? strlen(folder) : 0);
    const char *arguments[] = {"pack", "--ptx", "--source", name, is_relocatable ? "--relocatable" : NULL,
                               NULL};
    return find_or_compile(key, arguments, ptx, length);
}
