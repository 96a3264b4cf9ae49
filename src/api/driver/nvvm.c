/* The exported functions of libNVVM. A program becomes a relocatable image, which is its LTO-IR; its PTX
 * takes a second step. Verifying is the first step too, so the cache has it ready for the compilations that
 * follow. */
#include "api/api.h"
#include "api/driver/files.h"
#include "api/driver/jit.h"
#include "common/bundle.h"
#include "common/home.h"

#include <cuda/nvvm.h>
#include <stdio.h>

#define NEED(condition, result)         \
    do {                                \
        if (!(condition))               \
            return NVVM_ERROR_##result; \
    } while (0)

enum { IR_MAJOR = 2, IR_MINOR = 0, DEBUG_MAJOR = 3, DEBUG_MINOR = 2, LLVM_MAJOR = 7 };
enum { OLDEST_ARCHITECTURE = 50, NEWEST_ARCHITECTURE = 121 };

struct _nvvmProgram {
    struct bundle modules;
    bool has_module;
    struct bytes result;
    char *log;
};

/* The options that take a number, with the values that they allow as bits, or 0 for any. */
static const struct {
    const char *name, *for_compiler;
    int preset;
    unsigned allowed;
} settings[] = {
    {"-arch=compute_", "--architecture", 75, 0},
    {"-maxreg=", "--maxreg", 0, 0},
    {"-opt=", "--opt", 3, 1 << 0 | 1 << 3},
    {"-ftz=", "--ftz", 0, 3},
    {"-prec-div=", "--prec-div", 1, 3},
    {"-prec-sqrt=", "--prec-sqrt", 1, 3},
    {"-fma=", "--fma", 1, 3},
};

struct choices {
    int values[COUNT_OF(settings)];
    bool is_specific, wants_lto;
};

static nvvmResult give_version(int *major, int *minor, int major_version, int minor_version)
{
    if (major)
        *major = major_version;
    if (minor)
        *minor = minor_version;
    return NVVM_SUCCESS;
}

static nvvmResult create(nvvmProgram *program)
{
    NEED(program, INVALID_PROGRAM);
    *program = calloc(1, sizeof **program);
    NEED(*program, OUT_OF_MEMORY);
    return NVVM_SUCCESS;
}

static void forget_results(nvvmProgram program)
{
    free(program->result.start);
    free(program->log);
    program->result = (struct bytes){0};
    program->log = NULL;
}

static nvvmResult destroy(nvvmProgram *program)
{
    NEED(program && *program, INVALID_PROGRAM);
    forget_results(*program);
    free((*program)->modules.bytes);
    free(*program);
    *program = NULL;
    return NVVM_SUCCESS;
}

/* The compiler would leave it out anyway, and without it a program is the same as when it was verified. */
static bool is_own_libdevice(const char *module, size_t bytes)
{
    AUTO_FREE char *path =
        bytes > 2 && memcmp(module, "BC", 2) == 0 ? home_path("cuda/nvvm/libdevice/libdevice.10.bc") : NULL;
    struct bytes own = path ? file_read(path) : (struct bytes){0};
    AUTO_FREE char *start = own.start;
    return start && own.count == bytes && memcmp(start, module, bytes) == 0;
}

static nvvmResult add(nvvmProgram program, const char *module, size_t bytes, const char *name, bool is_lazy)
{
    NEED(module, INVALID_INPUT);
    NEED(is_own_libdevice(module, bytes) ||
             bundle_add(&program->modules, (struct bundle_file){name ? name : "", module, bytes, is_lazy}),
         OUT_OF_MEMORY);
    program->has_module = true;
    return NVVM_SUCCESS;
}

/* Lines and variables are described whenever the IR has them, and the rest only tune NVIDIA's compiler. */
static bool changes_nothing(const char *option)
{
    return strcmp(option, "-g") == 0 || strcmp(option, "-generate-line-info") == 0 ||
           text_begins_with(option, "-jump-table-density=") || text_begins_with(option, "-split-compile=") ||
           text_begins_with(option, "-Ofast-compile=");
}

static bool read_setting(struct choices *choices, size_t index, const char *text)
{
    char *end = NULL;
    long value = strtol(text, &end, 10);
    choices->values[index] = (int)value;
    choices->is_specific |= *end == 'a';
    if (index == 0)
        return value >= OLDEST_ARCHITECTURE && value <= NEWEST_ARCHITECTURE &&
               (!*end || strcmp(end, "a") == 0 || strcmp(end, "f") == 0);
    unsigned allowed = settings[index].allowed;
    return end > text && !*end && value >= 0 && (allowed ? value < 4 && allowed >> value & 1 : value < 1024);
}

static bool read_option(struct choices *choices, const char *option)
{
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (text_begins_with(option, settings[i].name))
            return read_setting(choices, i, option + strlen(settings[i].name));
    choices->wants_lto |= strcmp(option, "-gen-lto") == 0;
    return strcmp(option, "-gen-lto") == 0 || changes_nothing(option);
}

static nvvmResult read_options(struct choices *choices, nvvmProgram program, int count, const char **options)
{
    NEED(count == 0 || (count > 0 && options), INVALID_INPUT);
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        choices->values[i] = settings[i].preset;
    for (int i = 0; i < count; i++) {
        NEED(options[i], INVALID_INPUT);
        if (read_option(choices, options[i]))
            continue;
        if (asprintf(&program->log, "libnvvm : error: %s is an unsupported option\n", options[i]) < 0)
            program->log = NULL;
        return NVVM_ERROR_INVALID_OPTION;
    }
    return NVVM_SUCCESS;
}

/* Leaves the relocatable image as the result. */
static nvvmResult translate(nvvmProgram program, int count, const char **options, struct choices *choices)
{
    forget_results(program);
    NEED(program->has_module, NO_MODULE_IN_PROGRAM);
    nvvmResult result = read_options(choices, program, count, options);
    if (result != NVVM_SUCCESS)
        return result;
    char words[COUNT_OF(settings)][32];
    const char *arguments[COUNT_OF(settings) + 4] = {"nvvm", "--bundle"};
    arguments[2 + COUNT_OF(settings)] = choices->is_specific ? "--specific" : NULL;
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        snprintf(words[i], sizeof words[i], "%s=%d", settings[i].for_compiler, choices->values[i]);
        arguments[2 + i] = words[i];
    }
    struct jit_result made = jit_run(arguments, program->modules.bytes, program->modules.size);
    program->log = made.log;
    program->result = (struct bytes){(char *)made.image, made.image ? made.image->size : 0};
    NEED(made.image || !made.log || !strstr(made.log, "incompatible IR"), IR_VERSION_MISMATCH);
    NEED(made.image, INVALID_IR);
    return NVVM_SUCCESS;
}

static nvvmResult verify(nvvmProgram program, int count, const char **options)
{
    nvvmResult result = translate(program, count, options, &(struct choices){0});
    free(program->result.start);
    program->result = (struct bytes){0};
    return result;
}

static nvvmResult compile(nvvmProgram program, int count, const char **options)
{
    struct choices choices = {0};
    nvvmResult result = translate(program, count, options, &choices);
    if (result != NVVM_SUCCESS || choices.wants_lto)
        return result == NVVM_ERROR_INVALID_IR ? NVVM_ERROR_COMPILATION : result;
    AUTO_FREE struct image_header *image = (struct image_header *)program->result.start;
    program->result = (struct bytes){0};
    char *log = NULL;
    bool is_converted = jit_make_text(&program->result.start, &log, image);
    if (log) {
        free(program->log);
        program->log = log;
    }
    NEED(is_converted, COMPILATION);
    NEED(program->result.start, OUT_OF_MEMORY);
    program->result.count = strlen(program->result.start) + 1;
    return NVVM_SUCCESS;
}

static struct bytes log_of(nvvmProgram program)
{
    return (struct bytes){program->log, program->log ? strlen(program->log) + 1 : 0};
}

/* A result that does not exist is an empty string. */
static nvvmResult give_size(size_t *bytes, struct bytes result)
{
    NEED(bytes, INVALID_INPUT);
    *bytes = result.start ? result.count : 1;
    return NVVM_SUCCESS;
}

static nvvmResult give(char *copy, struct bytes result)
{
    NEED(copy, INVALID_INPUT);
    memcpy(copy, result.start ? result.start : "", result.start ? result.count : 1);
    return NVVM_SUCCESS;
}

#define CHECK_PLAIN
#define CHECK_PROGRAM NEED(program, INVALID_PROGRAM);
#define CALL(kind, name, parameters, meaning)    \
    EXPORT nvvmResult cudaNvvm_##name parameters \
    {                                            \
        CHECK_##kind return meaning;             \
    }

// NOLINTBEGIN(misc-use-internal-linkage)
#include <cuda/tables/nvvm_calls.def>
// NOLINTEND(misc-use-internal-linkage)

EXPORT const char *nvvmGetErrorString(nvvmResult result)
{
    static const char *const names[] = {"NVVM_SUCCESS",
                                        "NVVM_ERROR_OUT_OF_MEMORY",
                                        "NVVM_ERROR_PROGRAM_CREATION_FAILURE",
                                        "NVVM_ERROR_IR_VERSION_MISMATCH",
                                        "NVVM_ERROR_INVALID_INPUT",
                                        "NVVM_ERROR_INVALID_PROGRAM",
                                        "NVVM_ERROR_INVALID_IR",
                                        "NVVM_ERROR_INVALID_OPTION",
                                        "NVVM_ERROR_NO_MODULE_IN_PROGRAM",
                                        "NVVM_ERROR_COMPILATION",
                                        "NVVM_ERROR_CANCELLED"};
    return (size_t)result < COUNT_OF(names) ? names[result] : "NVVM_ERROR unknown";
}
