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
static const char *const dropped[] = {"rdc",
                                      "relocatable-device-code",
                                      "dc",
                                      "device-c",
                                      "dw",
                                      "device-w",
                                      "dopt",
                                      "dlto",
                                      "device-int128",
                                      "device-float128",
                                      "builtin-",
                                      "minimal",
                                      "pch",
                                      "no-source-include",
                                      "extra-device-vectorization",
                                      "no-cache"};

static char *join(const char *folder, const char *name)
{
    char *path = NULL;
    return asprintf(&path, "%s/%s", folder, name) < 0 ? NULL : path;
}

static bool is_one_of(const char *option, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strncmp(option + strspn(option, "-"), names[i], strlen(names[i])) == 0)
            return true;
    return false;
}

static bool puts_all_on_device(const char *option)
{
    static const char *const names[] = {"default-device", "device-as-default-execution-space"};
    return is_one_of(option, names, COUNT_OF(names));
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
    bool is_marked = strncmp(source->text, byte_order_mark, strlen(byte_order_mark)) == 0;
    fprintf(file, "\"\n%s\n", source->text + (is_marked ? strlen(byte_order_mark) : 0));
}

/* The headers of CCCL whose functions must stay the host's: they launch kernels, or override the C++
 * library's. Any copy of CCCL is then found through a wrapper, which lifts -default-device meanwhile. */
static bool write_wrappers(const char *folder)
{
    static const char *const headers[] = {"thrust/system/cuda/detail/core/triple_chevron_launch.h",
                                          "cuda/std/__expected/bad_expected_access.h"};
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        FILE *file = create(folder, headers[i]);
        if (!file)
            return false;
        fprintf(file,
                "#pragma clang system_header\n"
                "#ifndef __HEDDLE_DEFAULT_DEVICE\n"
                "#include_next <%s>\n"
                "#else\n"
                "#undef __HEDDLE_DEFAULT_DEVICE\n"
                "#pragma clang force_cuda_host_device end\n"
                "#include_next <%s>\n"
                "#pragma clang force_cuda_host_device begin\n"
                "#define __HEDDLE_DEFAULT_DEVICE\n"
                "#endif\n",
                headers[i], headers[i]);
        if (fclose(file) != 0)
            return false;
    }
    return true;
}

static bool write_sources(const char *folder, const struct sources *sources, bool all_on_device)
{
    FILE *file = !all_on_device || write_wrappers(folder) ? create(folder, ".main") : NULL;
    if (!file)
        return false;
    if (all_on_device)
        fputs("#pragma clang force_cuda_host_device begin\n#define __HEDDLE_DEFAULT_DEVICE\n", file);
    write_text(file, sources->main);
    size_t number = 0;
    for (const struct source *expression = sources->expressions; expression; expression = expression->next)
        fprintf(file, "__device__ const void *" EXPRESSION_VARIABLE " = (const void *)(%s);\n", number++,
                expression->text);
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
static const char **add_option(const char **command, const char *option)
{
    const char *word = option + strspn(option, "-");
    if (strcmp(word, "builtin-move-forward=false") == 0)
        *command++ = "-D__HEDDLE_NO_MOVE_FORWARD";
    if (strcmp(word, "builtin-initializer-list=false") == 0)
        *command++ = "-D__HEDDLE_NO_INITIALIZER_LIST";
    if (is_one_of(option, dropped, COUNT_OF(dropped)) || puts_all_on_device(option))
        return command;
    if (strncmp(option, "-I ", 3) == 0 || strncmp(option, "-D ", 3) == 0) {
        *command++ = option[1] == 'I' ? "-I" : "-D";
        option += 3;
    }
    *command++ = option;
    return command;
}

/* One call's compilation, which may take several attempts. */
struct request {
    const char *folder;
    const struct sources *sources;
    int count;
    const char *const *options;
};

struct outcome {
    nvrtcResult result;
    struct bytes image, log;
};

static bool says(const struct outcome *outcome, const char *words)
{
    return outcome->log.start && strstr(outcome->log.start, words);
}

static bool is_all_on_device(const struct request *request)
{
    for (int i = 0; i < request->count; i++)
        if (puts_all_on_device(request->options[i]))
            return true;
    return false;
}

/* `flag` chooses what the prelude declares, and may be null. */
static struct outcome attempt(const struct request *request, const char *flag)
{
    enum { OWN_WORDS = 16 };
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
    const char *after[] = {"-I",   dirname(name), "-I.",      "-x", is_musa ? "musa" : "cu",
                           source, "-o",          image_path, flag};
    const char **end = mempcpy(command, before, sizeof before);
    for (int i = 0; i < request->count; i++)
        end = add_option(end, request->options[i]);
    memcpy(end, after, sizeof after);
    if (!run(command, log_path))
        return (struct outcome){.result = NVRTC_ERROR_INTERNAL_ERROR};
    struct outcome outcome = {NVRTC_SUCCESS, file_read(image_path), file_read(log_path)};
    bool is_bad_option = says(&outcome, "unknown option") || says(&outcome, "unknown argument");
    if (!outcome.image.start)
        outcome.result = is_bad_option ? NVRTC_ERROR_INVALID_OPTION : NVRTC_ERROR_COMPILATION;
    return outcome;
}

/* Under -default-device a kernel can call what the source's own #include lines bring of the C++ library,
 * unless that clashes with the prelude's part of it. Then all of it must come first, as the host's. */
static struct outcome compile_with_host_headers(const struct request *request)
{
    struct outcome outcome = attempt(request, NULL);
    if (outcome.result != NVRTC_ERROR_COMPILATION || !is_all_on_device(request) ||
        !says(&outcome, "cannot overload __host__ function"))
        return outcome;
    free(outcome.log.start);
    return attempt(request, "-D__HEDDLE_WHOLE_LIBRARY__");
}

static size_t count_errors(const struct outcome *outcome)
{
    size_t count = 0;
    for (const char *at = outcome->log.start; at && (at = strstr(at, "error: ")); at++)
        count++;
    return count;
}

/* A source may declare what the host's headers would, or else include them or rely on their names. If it
 * fails both ways, the log with fewer errors is from the way that it was written for. */
static struct outcome compile(const struct request *request)
{
    if (request->sources->dialect == IMAGE_MUSA)
        return compile_with_host_headers(request);
    struct outcome bare = attempt(request, "--heddle-freestanding");
    if (bare.result != NVRTC_ERROR_COMPILATION)
        return bare;
    struct outcome hosted = compile_with_host_headers(request);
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

nvrtcResult sources_compile(struct bytes *image, struct bytes *log, const struct sources *sources, int count,
                            const char *const *options)
{
    AUTO_FREE char *folder = make_folder();
    if (!folder)
        return NVRTC_ERROR_INTERNAL_ERROR;
    struct request request = {folder, sources, count, options};
    struct outcome outcome = {.result = NVRTC_ERROR_INTERNAL_ERROR};
    if (write_sources(folder, sources, is_all_on_device(&request)))
        outcome = compile(&request);
    remove_folder(folder);
    *image = outcome.image;
    *log = outcome.log;
    return outcome.result;
}
