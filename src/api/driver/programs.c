/* The exported functions of run-time compilation, as NVRTC's and as MTRTC's. */
#include "api/api.h"
#include "api/driver/jit.h"
#include "api/driver/sources.h"
#include "common/log.h"

#include <musa/musart_version.h>

#define NEED(condition, result)          \
    do {                                 \
        if (!(condition))                \
            return NVRTC_ERROR_##result; \
    } while (0)

struct _nvrtcProgram {
    struct sources sources;
    struct bytes image, text, log; /* the last two count their NUL */
    int (*callback)(void *, void *);
    void *payload;
};

static _Thread_local enum image_dialect dialect; /* of the call in progress */

static nvrtcResult give_version(int *major, int *minor)
{
    NEED(major && minor, INVALID_INPUT);
    *major = dialect == IMAGE_MUSA ? MUSART_VERSION / 10000 : CUDART_VERSION / 1000;
    *minor = dialect == IMAGE_MUSA ? MUSART_VERSION / 100 % 100 : CUDART_VERSION / 10 % 100;
    return NVRTC_SUCCESS;
}

static nvrtcResult give_architectures(int *count, int *architectures)
{
    static const int cuda[] = {75, 80, 86, 89, 90}, musa[] = {21, 22, 31};
    size_t bytes = dialect == IMAGE_MUSA ? sizeof musa : sizeof cuda;
    NEED(count || architectures, INVALID_INPUT);
    if (count)
        *count = (int)(bytes / sizeof(int));
    if (architectures)
        memcpy(architectures, dialect == IMAGE_MUSA ? musa : cuda, bytes);
    return NVRTC_SUCCESS;
}

static nvrtcResult add_source(struct source **list, const char *name, const char *text)
{
    NEED(name && text, INVALID_INPUT);
    struct source *source = malloc(sizeof *source + strlen(name) + strlen(text) + 2);
    NEED(source, OUT_OF_MEMORY);
    source->name = (char *)(source + 1);
    source->text = stpcpy(source->name, name) + 1;
    stpcpy(source->text, text);
    DL_APPEND(*list, source);
    return NVRTC_SUCCESS;
}

static void free_sources(struct source *list)
{
    struct source *source, *next;
    DL_FOREACH_SAFE (list, source, next)
        free(source);
}

static void forget_results(nvrtcProgram program)
{
    free(program->image.start);
    free(program->text.start);
    free(program->log.start);
    program->image = program->text = program->log = (struct bytes){0};
}

static nvrtcResult destroy(nvrtcProgram *program)
{
    NEED(program && *program, INVALID_PROGRAM);
    forget_results(*program);
    free_sources((*program)->sources.main);
    free_sources((*program)->sources.headers);
    free_sources((*program)->sources.expressions);
    free(*program);
    *program = NULL;
    return NVRTC_SUCCESS;
}

/* A header becomes a file below a temporary folder. */
static nvrtcResult add_header(nvrtcProgram program, const char *name, const char *text)
{
    if (name && (*name == '/' || strstr(name, "../"))) {
        log_always("a header's name must be a relative path with no '..', and '%s' is not", name);
        return NVRTC_ERROR_INVALID_INPUT;
    }
    return add_source(&program->sources.headers, name, text);
}

static nvrtcResult create(nvrtcProgram *program, const char *source, const char *name, int count,
                          const char *const *headers, const char *const *header_names)
{
    NEED(program, INVALID_PROGRAM);
    NEED(count == 0 || (count > 0 && headers && header_names), INVALID_INPUT);
    *program = calloc(1, sizeof **program);
    NEED(*program, OUT_OF_MEMORY);
    (*program)->sources.dialect = dialect;
    nvrtcResult result =
        add_source(&(*program)->sources.main, name && *name ? name : "default_program", source);
    for (int i = 0; i < count && result == NVRTC_SUCCESS; i++)
        result = add_header(*program, header_names[i], headers[i]);
    if (result != NVRTC_SUCCESS)
        destroy(program);
    return result;
}

static nvrtcResult add_name(nvrtcProgram program, const char *expression)
{
    NEED(!program->image.start, NO_NAME_EXPRESSIONS_AFTER_COMPILATION);
    return add_source(&program->sources.expressions, "", expression);
}

static nvrtcResult compile(nvrtcProgram program, int count, const char *const *options)
{
    NEED(count == 0 || (count > 0 && options), INVALID_INPUT);
    for (int i = 0; i < count; i++)
        NEED(options[i], INVALID_INPUT);
    forget_results(program);
    NEED(!program->callback || program->callback(program->payload, NULL) != 1, CANCELLED);
    nvrtcResult result = sources_compile(&program->image, &program->log, &program->sources, count, options);
    program->log.count++;
    return result;
}

/* PTX takes as long to make as the image, and most programs never ask for it. */
static nvrtcResult make_text(nvrtcProgram program)
{
    if (program->text.start || !program->image.start)
        return NVRTC_SUCCESS;
    AUTO_FREE char *log = NULL;
    NEED(jit_make_text(&program->text.start, &log, (const struct image_header *)program->image.start),
         INTERNAL_ERROR);
    NEED(program->text.start, OUT_OF_MEMORY);
    program->text.count = strlen(program->text.start) + 1;
    return NVRTC_SUCCESS;
}

/* A result that does not exist is an empty string. */
static nvrtcResult give_size(size_t *bytes, struct bytes result)
{
    NEED(bytes, INVALID_INPUT);
    *bytes = result.start ? result.count : 1;
    return NVRTC_SUCCESS;
}

static nvrtcResult give(char *copy, struct bytes result)
{
    NEED(copy, INVALID_INPUT);
    memcpy(copy, result.start ? result.start : "", result.start ? result.count : 1);
    return NVRTC_SUCCESS;
}

static nvrtcResult give_zero(size_t *bytes)
{
    NEED(bytes, INVALID_INPUT);
    *bytes = 0;
    return NVRTC_SUCCESS;
}

static nvrtcResult refuse(const char *what)
{
    log_always("NVRTC: Heddle does not support %s", what);
    return NVRTC_ERROR_INVALID_INPUT;
}

/* Headers are precompiled in the cache, unasked, so this size is only remembered. */
static _Atomic size_t heap_bytes = 256 << 20;

static nvrtcResult give_heap_size(size_t *bytes)
{
    NEED(bytes, INVALID_INPUT);
    *bytes = heap_bytes;
    return NVRTC_SUCCESS;
}

static nvrtcResult set_heap_size(size_t bytes)
{
    heap_bytes = bytes;
    return NVRTC_SUCCESS;
}

static nvrtcResult set_callback(nvrtcProgram program, int (*callback)(void *, void *), void *payload)
{
    NEED(callback, INVALID_INPUT);
    program->callback = callback;
    program->payload = payload;
    return NVRTC_SUCCESS;
}

static nvrtcResult give_name(const char **name, nvrtcProgram program, const char *expression)
{
    struct image image;
    NEED(name && expression, INVALID_INPUT);
    NEED(program->image.start && !image_open(&image, program->image.start, program->image.count),
         NO_LOWERED_NAMES_BEFORE_COMPILATION);
    const char *target = image.named, *end = target + image.named_size;
    for (const struct source *added = program->sources.expressions; added && target < end;
         added = added->next, target += strlen(target) + 1)
        if (strcmp(added->text, expression) == 0 && *target) {
            *name = target;
            return NVRTC_SUCCESS;
        }
    return NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
}

#define CHECK_PLAIN
#define CHECK_PROGRAM NEED(program, INVALID_PROGRAM);
#define CHECK_TEXT                                       \
    CHECK_PROGRAM nvrtcResult made = make_text(program); \
    if (made != NVRTC_SUCCESS)                           \
        return made;

#define ENTRY(symbol, spoken, check, parameters, meaning) \
    EXPORT nvrtcResult symbol parameters                  \
    {                                                     \
        dialect = spoken;                                 \
        check return meaning;                             \
    }

#define CALL(kind, name, parameters, meaning)                                 \
    ENTRY(cudaCompiler_##name, IMAGE_CUDA, CHECK_##kind, parameters, meaning) \
    ENTRY(musaCompiler_##name, IMAGE_MUSA, CHECK_##kind, parameters, meaning)

#define NAME_RESULTS(symbol, prefix)                                                               \
    EXPORT const char *symbol(nvrtcResult result)                                                  \
    {                                                                                              \
        static const char *const names[] = {prefix "_SUCCESS",                                     \
                                            prefix "_ERROR_OUT_OF_MEMORY",                         \
                                            prefix "_ERROR_PROGRAM_CREATION_FAILURE",              \
                                            prefix "_ERROR_INVALID_INPUT",                         \
                                            prefix "_ERROR_INVALID_PROGRAM",                       \
                                            prefix "_ERROR_INVALID_OPTION",                        \
                                            prefix "_ERROR_COMPILATION",                           \
                                            prefix "_ERROR_BUILTIN_OPERATION_FAILURE",             \
                                            prefix "_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION", \
                                            prefix "_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION",   \
                                            prefix "_ERROR_NAME_EXPRESSION_NOT_VALID",             \
                                            prefix "_ERROR_INTERNAL_ERROR",                        \
                                            prefix "_ERROR_TIME_FILE_WRITE_FAILED",                \
                                            prefix "_ERROR_NO_PCH_CREATE_ATTEMPTED",               \
                                            prefix "_ERROR_PCH_CREATE_HEAP_EXHAUSTED",             \
                                            prefix "_ERROR_PCH_CREATE",                            \
                                            prefix "_ERROR_CANCELLED",                             \
                                            prefix "_ERROR_TIME_TRACE_FILE_WRITE_FAILED"};         \
        return (size_t)result < COUNT_OF(names) ? names[result] : prefix "_ERROR unknown";         \
    }

// NOLINTBEGIN(misc-use-internal-linkage)
#include <cuda/tables/nvrtc_calls.def>
NAME_RESULTS(cudaCompiler_NameResult, "NVRTC")
NAME_RESULTS(musaCompiler_NameResult, "MTRTC")
// NOLINTEND(misc-use-internal-linkage)
