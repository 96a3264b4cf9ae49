/* The exported functions of nvJitLink. Heddle's image serves as a cubin and as LTO-IR. */
#include "api/api.h"
#include "api/driver/files.h"
#include "api/driver/linker.h"
#include "common/log.h"

#include <cuda/nvJitLink.h>

#define NEED(condition, result)              \
    do {                                     \
        if (!(condition))                    \
            return NVJITLINK_ERROR_##result; \
    } while (0)

struct nvJitLink {
    struct linker linker;
    char *ptx; /* once it has been asked for */
};

static nvJitLinkResult translate(enum link_outcome outcome)
{
    static const nvJitLinkResult results[] = {
        [LINK_OK] = NVJITLINK_SUCCESS,
        [LINK_NO_MEMORY] = NVJITLINK_ERROR_INTERNAL,
        [LINK_BAD_INPUT] = NVJITLINK_ERROR_INVALID_INPUT,
        [LINK_FOREIGN_INPUT] = NVJITLINK_ERROR_UNRECOGNIZED_INPUT,
        [LINK_BAD_PTX] = NVJITLINK_ERROR_PTX_COMPILE,
        [LINK_FAILED] = NVJITLINK_ERROR_INTERNAL,
    };
    return results[outcome];
}

static nvJitLinkResult give_version(unsigned *major, unsigned *minor)
{
    NEED(major && minor, NULL_INPUT);
    *major = CUDART_VERSION / 1000;
    *minor = CUDART_VERSION / 10 % 100;
    return NVJITLINK_SUCCESS;
}

/* Each input keeps the settings that it was compiled with, so none changes the result. */
static bool is_known(const char *option)
{
    static const char *const flags[] = {"-lto",
                                        "-ptx",
                                        "-g",
                                        "-lineinfo",
                                        "-time",
                                        "-verbose",
                                        "-no-cache",
                                        "-optimize-unused-variables",
                                        "-device-stack-protector",
                                        "-O0",
                                        "-O1",
                                        "-O2",
                                        "-O3"};
    static const char *const settings[] = {"-arch=",
                                           "-maxrregcount=",
                                           "-ftz=",
                                           "-prec-div=",
                                           "-prec-sqrt=",
                                           "-fma=",
                                           "-kernels-used=",
                                           "-variables-used=",
                                           "-Xptxas=",
                                           "-Xnvvm=",
                                           "-split-compile=",
                                           "-split-compile-extended=",
                                           "-jump-table-density="};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (strcmp(option, flags[i]) == 0)
            return true;
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (text_begins_with(option, settings[i]))
            return true;
    return false;
}

static nvJitLinkResult check_options(uint32_t count, const char *const *options)
{
    const char *architecture = NULL;
    for (uint32_t i = 0; i < count; i++) {
        NEED(options && options[i], NULL_INPUT);
        if (!is_known(options[i])) {
            log_always("nvJitLinkCreate: the option '%s' is not supported", options[i]);
            return NVJITLINK_ERROR_UNRECOGNIZED_OPTION;
        }
        if (text_begins_with(options[i], "-arch="))
            architecture = options[i] + strlen("-arch=");
    }
    NEED(architecture, MISSING_ARCH);
    NEED(text_begins_with(architecture, "sm_") || text_begins_with(architecture, "compute_"),
         UNRECOGNIZED_ARCH);
    NEED(strtoul(strchr(architecture, '_') + 1, NULL, 10) > 0, UNRECOGNIZED_ARCH);
    return NVJITLINK_SUCCESS;
}

static nvJitLinkResult create(nvJitLinkHandle *link, uint32_t count, const char *const *options)
{
    NEED(link, NULL_INPUT);
    *link = NULL;
    nvJitLinkResult result = check_options(count, options);
    if (result != NVJITLINK_SUCCESS)
        return result;
    *link = calloc(1, sizeof **link);
    return *link ? NVJITLINK_SUCCESS : NVJITLINK_ERROR_INTERNAL;
}

static nvJitLinkResult destroy(nvJitLinkHandle *link)
{
    NEED(link && *link, NULL_INPUT);
    linker_clear(&(*link)->linker);
    free((*link)->ptx);
    free(*link);
    *link = NULL;
    return NVJITLINK_SUCCESS;
}

static nvJitLinkResult add(nvJitLinkHandle link, nvJitLinkInputType kind, const void *code, size_t bytes,
                           const char *name)
{
    NEED(code, NULL_INPUT);
    NEED((kind > NVJITLINK_INPUT_NONE && kind < NVJITLINK_INPUT_INDEX) || kind == NVJITLINK_INPUT_ANY,
         INCORRECT_INPUT_TYPE);
    return translate(linker_add(&link->linker, name, code, bytes));
}

static nvJitLinkResult add_file(nvJitLinkHandle link, nvJitLinkInputType kind, const char *path)
{
    NEED(path, NULL_INPUT);
    struct bytes file = file_read(path);
    AUTO_FREE char *code = file.start;
    return code ? add(link, kind, code, file.count, path)
                : translate(linker_fail(&link->linker, LINK_BAD_INPUT, "%s: error: cannot read it", path));
}

static nvJitLinkResult complete(nvJitLinkHandle link)
{
    return translate(linker_complete(&link->linker));
}

static struct bytes image_of(nvJitLinkHandle link)
{
    return (struct bytes){(char *)link->linker.image, link->linker.image ? link->linker.image->size : 0};
}

static struct bytes text_of(char *text)
{
    return text ? (struct bytes){text, strlen(text) + 1} : (struct bytes){"", 1};
}

static struct bytes ptx_of(nvJitLinkHandle link)
{
    AUTO_FREE char *log = NULL;
    if (link->linker.image && !link->ptx && !jit_make_text(&link->ptx, &log, link->linker.image) && log)
        linker_fail(&link->linker, LINK_FAILED, "%s", log);
    return link->ptx ? text_of(link->ptx) : (struct bytes){0};
}

static nvJitLinkResult give_size(size_t *bytes, struct bytes result)
{
    NEED(bytes, NULL_INPUT);
    NEED(result.start, INTERNAL);
    *bytes = result.count;
    return NVJITLINK_SUCCESS;
}

static nvJitLinkResult give(void *copy, struct bytes result)
{
    NEED(copy, NULL_INPUT);
    NEED(result.start, INTERNAL);
    memcpy(copy, result.start, result.count);
    return NVJITLINK_SUCCESS;
}

#define CHECK_PLAIN
#define CHECK_LINK NEED(link, NULL_INPUT);
#define CALL(kind, name, parameters, meaning)           \
    EXPORT nvJitLinkResult cudaLinker_##name parameters \
    {                                                   \
        CHECK_##kind return meaning;                    \
    }

// NOLINTBEGIN(misc-use-internal-linkage)
#include <cuda/tables/nvjitlink_calls.def>
// NOLINTEND(misc-use-internal-linkage)
