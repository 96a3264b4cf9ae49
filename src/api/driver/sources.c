#include "api/driver/sources.h"

#include "common/home.h"
#include "runtime/support.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Options that nvcc lacks or reads differently, and that change nothing here. These are their beginnings. */
static const char *const dropped[] = {"dw",
                                      "device-w",
                                      "dopt",
                                      "device-float128",
                                      "builtin-",
                                      "minimal",
                                      "pch",
                                      "create-pch",
                                      "use-pch",
                                      "instantiate-templates-in-pch",
                                      "no-source-include",
                                      "extra-device-vectorization",
                                      "no-cache",
                                      "brief-diag"};

/* Those that nvcc spells otherwise. An image serves as LTO IR. */
static const struct {
    const char *names[2], *flag;
} respelled[] = {
    {{"dc", "device-c"}, "-rdc=true"},
    {{"dlto", "dlink-time-opt"}, "-rdc=true"},
    {{"default-device", "device-as-default-execution-space"}, "-D__HEDDLE_DEFAULT_DEVICE"},
    {{"device-int128"}, "-D__CUDACC_RTC_INT128__"},
    {{"builtin-move-forward=false"}, "-D__HEDDLE_NO_MOVE_FORWARD"},
    {{"builtin-initializer-list=false"}, "-D__HEDDLE_NO_INITIALIZER_LIST"},
};

static char *join(const char *folder, const char *name)
{
    char *path = NULL;
    return asprintf(&path, "%s/%s", folder, name) < 0 ? NULL : path;
}

static bool is_one_of(const char *option, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_begins_with(option + strspn(option, "-"), names[i]))
            return true;
    return false;
}

/* NULL if nvcc is not to see it. */
static const char *as_nvcc_flag(const char *option)
{
    for (size_t i = 0; i < COUNT_OF(respelled); i++)
        if (is_one_of(option, respelled[i].names, respelled[i].names[1] ? 2 : 1))
            return respelled[i].flag;
    return is_one_of(option, dropped, COUNT_OF(dropped)) ? NULL : option;
}

/* Makes the folders on its way too. */
static FILE *create(const char *folder, const char *name)
{
    AUTO_FREE char *path = join(folder, name);
    for (char *slash = path ? path + strlen(folder) : NULL; slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    return path ? fopen(path, "we") : NULL;
}

static void write_text(FILE *file, const struct source *source)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    fputs("#line 1 \"", file);
    for (const char *c = source->name; *c; c++)
        fprintf(file, "\\%03o", (unsigned char)*c);
    bool is_marked = text_begins_with(source->text, byte_order_mark);
    fprintf(file, "\"\n%s\n", source->text + (is_marked ? strlen(byte_order_mark) : 0));
}

static bool write_sources(const char *folder, const struct sources *sources)
{
    FILE *file = create(folder, ".main");
    if (!file)
        return false;
    write_text(file, sources->main);
    size_t number = 0;
    for (const struct source *expression = sources->expressions; expression; expression = expression->next)
        fprintf(file, "__device__ const void *" IMAGE_EXPRESSION_VARIABLE " = (const void *)(%s);\n",
                number++, expression->text);
    for (const struct source *header = sources->headers; header; header = header->next) {
        file = fclose(file) == 0 ? create(folder, header->name) : NULL;
        if (!file)
            return false;
        write_text(file, header);
    }
    return fclose(file) == 0;
}

static bool run(const char **command, const char *log)
{
    posix_spawn_file_actions_t actions;
    pid_t child;
    if (posix_spawn_file_actions_init(&actions) != 0)
        return false;
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC,
                                     S_IRUSR | S_IWUSR);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    int error = posix_spawn(&child, command[0], &actions, NULL, (char **)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    /* If the program ignores SIGCHLD there is no status, so the image must tell. */
    while (!error && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    return !error;
}

/* One option may be a flag, a space and its value. */
static const char **add_option(const char **command, const char *option, enum image_dialect dialect)
{
    static const char *const relocating[] = {"rdc", "relocatable-device-code"};
    option = as_nvcc_flag(option);
    if (!option)
        return command;
    if (dialect == IMAGE_MUSA && is_one_of(option, relocating, COUNT_OF(relocating)))
        option = strstr(option, "true") ? "-fgpu-rdc" : "-fno-gpu-rdc";
    if (strncmp(option, "-I ", 3) == 0 || strncmp(option, "-D ", 3) == 0) {
        *command++ = option[1] == 'I' ? "-I" : "-D";
        option += 3;
    }
    *command++ = option;
    return command;
}

/* One call's compilation, which may take two attempts. */
struct request {
    const char *folder;
    const struct sources *sources;
    int count;
    const char *const *options;
};

struct outcome {
    nvrtcResult result;
    struct bytes image, log;
    bool is_freestanding;
};

static bool says(const struct outcome *outcome, const char *words)
{
    return outcome->log.start && strstr(outcome->log.start, words);
}

/* Headers that come as strings have a new folder each time, so they are not worth precompiling. */
static struct outcome attempt(const struct request *request, bool is_freestanding)
{
    enum { OWN_WORDS = 20 };
    const char *folder = request->folder, *own_name = request->sources->main->name;
    bool is_musa = request->sources->dialect == IMAGE_MUSA;
    AUTO_FREE char *compiler = home_path(is_musa ? "musa/bin/mcc" : "cuda/bin/nvcc");
    AUTO_FREE char *source = join(folder, ".main"), *name = strdup(own_name);
    AUTO_FREE char *image_path = join(folder, ".image"), *log_path = join(folder, ".log");
    AUTO_FREE const char **command = calloc(OWN_WORDS + 2 * (size_t)request->count, sizeof *command);
    if (!compiler || !source || !name || !image_path || !log_path || !command)
        return (struct outcome){.result = NVRTC_ERROR_OUT_OF_MEMORY};
    const char *before[] = {
        compiler, is_musa ? "--musa-device-only" : "-cubin", "-I", folder, "--heddle-source-name", own_name};
    const char *after[] = {"-I",
                           dirname(name),
                           "-I.",
                           "-x",
                           is_musa ? "musa" : "cu",
                           source,
                           "-o",
                           image_path,
                           is_freestanding ? "--heddle-freestanding" : NULL,
                           request->sources->headers ? NULL : "--heddle-preamble"};
    const char **end = mempcpy(command, before, sizeof before);
    for (int i = 0; i < request->count; i++)
        end = add_option(end, request->options[i], request->sources->dialect);
    memcpy(end, after, sizeof after);
    if (!run(command, log_path))
        return (struct outcome){.result = NVRTC_ERROR_INTERNAL_ERROR};
    struct outcome outcome = {NVRTC_SUCCESS, file_read(image_path), file_read(log_path), is_freestanding};
    bool is_bad_option = says(&outcome, "unknown option") || says(&outcome, "unknown argument");
    if (!outcome.image.start)
        outcome.result = is_bad_option ? NVRTC_ERROR_INVALID_OPTION : NVRTC_ERROR_COMPILATION;
    return outcome;
}

static size_t count_errors(const struct outcome *outcome)
{
    size_t count = 0;
    for (const char *at = outcome->log.start; at && (at = strstr(at, "error: ")); at++)
        count++;
    return count;
}

/* What NVIDIA's NVRTC takes needs one attempt. A source that includes the host's headers, or relies on their
 * names, gets another as under nvcc. If both fail, the log with fewer errors is from the way that it was
 * written for. */
static struct outcome compile(const struct request *request)
{
    if (request->sources->dialect == IMAGE_MUSA)
        return attempt(request, false);
    struct outcome bare = attempt(request, true);
    if (bare.result != NVRTC_ERROR_COMPILATION)
        return bare;
    struct outcome hosted = attempt(request, false);
    bool is_hosted = hosted.result != NVRTC_ERROR_COMPILATION || says(&bare, "file not found") ||
                     count_errors(&hosted) < count_errors(&bare);
    free(is_hosted ? bare.log.start : hosted.log.start);
    return is_hosted ? hosted : bare;
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    (void)about, (void)kind, (void)place;
    return remove(path);
}

static char *make_folder(void)
{
    AUTO_FREE char *cache = home_cache_folder("sources");
    char *folder = cache ? join(cache, "XXXXXX") : NULL;
    if (folder && mkdtemp(folder))
        return folder;
    free(folder);
    return NULL;
}

static void remove_folder(const char *folder)
{
    enum { OPEN_FOLDERS = 8 };
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static struct outcome compile_in_folder(const struct sources *sources, int count, const char *const *options)
{
    struct outcome outcome = {.result = NVRTC_ERROR_INTERNAL_ERROR};
    AUTO_FREE char *folder = make_folder();
    if (!folder)
        return outcome;
    if (write_sources(folder, sources))
        outcome = compile(&(struct request){folder, sources, count, options});
    remove_folder(folder);
    return outcome;
}

nvrtcResult sources_compile(struct bytes *image, struct bytes *log, const struct sources *sources, int count,
                            const char *const *options)
{
    struct jit_key key;
    struct jit_result kept;
    bool has_key = sources_key(&key, sources, count, options);
    if (has_key && jit_find(&kept, key)) {
        *image = (struct bytes){(char *)kept.image, kept.image->size};
        *log = (struct bytes){kept.log, kept.log ? strlen(kept.log) : 0};
        return NVRTC_SUCCESS;
    }
    struct outcome outcome = compile_in_folder(sources, count, options);
    if (has_key && outcome.is_freestanding)
        jit_keep(&(struct jit_result){(struct image_header *)outcome.image.start, outcome.log.start}, key);
    *image = outcome.image;
    *log = outcome.log;
    return outcome.result;
}
