/* Finds the image in the code that a program hands over: a bare one, or one in the text that -ptx writes. Of
 * other PTX it has one made. */
#include "api/driver/driver.h"

#include "api/driver/files.h"
#include "api/driver/jit.h"
#include "common/image_text.h"
#include "common/log.h"
#include "runtime/device.h"
#include "runtime/support.h"

#include <limits.h>

/* The program's copy need not be aligned. */
static enum status copy_image(void **image, const void *code, size_t limit)
{
    struct image_header header;
    REQUIRE(limit >= sizeof header, InvalidKernelImage);
    memcpy(&header, code, sizeof header);
    REQUIRE(header.size <= MIN(limit, INT_MAX), InvalidKernelImage);
    void *copy = malloc(header.size);
    REQUIRE(copy, MemoryAllocation);
    const char *problem = image_open(&(struct image){0}, memcpy(copy, code, header.size), header.size);
    if (!problem)
        RETURN_THROUGH(image, copy);
    log_always("%s cannot use this device code: %s", caller.spelling, problem);
    free(copy);
    return STATUS_InvalidKernelImage;
}

static enum status pack_ptx(void **image, const char *ptx, size_t length, char **log)
{
    struct jit_result packed = jit_pack_ptx(ptx, length, "<ptx>", false);
    *log = packed.log;
    if (packed.image)
        RETURN_THROUGH(image, packed.image);
    REQUIRE(*log, OperatingSystem);
    log_always("%s: %.*s", caller.spelling, (int)strlen(*log) - 1, *log); /* less its last newline */
    return STATUS_InvalidPtx;
}

/* Heddle's own PTX leans on its image's tables, so it is of no use once the two disagree. */
static enum status read_code(void **image, const void *code, size_t limit, char **log)
{
    REQUIRE(code, InvalidValue);
    size_t length = limit == SIZE_MAX ? strlen(code) : strnlen(code, limit);
    if (length >= strlen(IMAGE_MAGIC) && memcmp(code, IMAGE_MAGIC, strlen(IMAGE_MAGIC)) == 0)
        return copy_image(image, code, limit);
    bool is_ptx = memmem(code, length, ".version", strlen(".version")) != NULL;
    if (is_ptx && !image_text_is_marked(code, length))
        return pack_ptx(image, code, length, log);
    *image = image_from_text(code, length);
    if (*image)
        return STATUS_OK;
    log_always("%s: this %s; build it from source with Heddle's compiler", caller.spelling,
               is_ptx ? "PTX was changed since Heddle made it" : "device code was not made by Heddle");
    return is_ptx ? STATUS_InvalidPtx : STATUS_InvalidKernelImage;
}

static enum status convert(void **image, const char *verb)
{
    struct jit_result made = jit_convert(verb, *image);
    if (!made.image && made.log)
        log_always("%s cannot use this device code: %.*s", caller.spelling, (int)strlen(made.log) - 1,
                   made.log);
    free(made.log);
    free(*image);
    *image = made.image;
    return made.image ? STATUS_OK : STATUS_InvalidKernelImage;
}

enum status code_complete(void **image)
{
    struct image view;
    image_open(&view, *image, SIZE_MAX);
    if (view.header->flags & IMAGE_RELOCATABLE)
        return convert(image, "link");
    return backend == &nvidia_backend && image_defers_ptx(&view) ? convert(image, "ptx") : STATUS_OK;
}

enum status code_read(void **image, const void *code, size_t limit)
{
    AUTO_FREE char *log = NULL;
    return read_code(image, code, limit, &log);
}

enum status code_read_file(void **image, const char *path)
{
    REQUIRE(path, InvalidValue);
    struct bytes file = file_read(path);
    enum status status = file.start ? code_read(image, file.start, file.count) : STATUS_FileNotFound;
    free(file.start);
    return status;
}

static void fill_log(unsigned count, const CUjit_option *options, void **values, CUjit_option buffer,
                     const char *text)
{
    char *log = NULL;
    void **size = NULL;
    for (unsigned i = 0; i < count; i++)
        if (options[i] == buffer)
            log = values[i];
        else if (options[i] == buffer + 1)
            size = &values[i];
    if (log && size && (unsigned)(uintptr_t)*size > 0) {
        size_t length = MIN(strlen(text), (unsigned)(uintptr_t)*size - 1);
        *(char *)mempcpy(log, text, length) = '\0';
        *size = (void *)length;
    }
}

static void answer_options(unsigned count, const CUjit_option *options, void **values, const char *errors)
{
    fill_log(count, options, values, CU_JIT_INFO_LOG_BUFFER, "");
    fill_log(count, options, values, CU_JIT_ERROR_LOG_BUFFER, errors);
    for (unsigned i = 0; i < count; i++)
        if (options[i] == CU_JIT_WALL_TIME)
            values[i] = NULL; /* as a float, 0: kernels are compiled later */
}

enum status code_answer_options(unsigned count, const CUjit_option *options, void **values)
{
    REQUIRE(count == 0 || (options && values), InvalidValue);
    answer_options(count, options, values, "");
    return STATUS_OK;
}

enum status code_read_logged(void **image, const void *code, size_t limit, unsigned count,
                             const CUjit_option *options, void **values)
{
    REQUIRE(count == 0 || (options && values), InvalidValue);
    AUTO_FREE char *log = NULL;
    enum status status = read_code(image, code, limit, &log);
    answer_options(count, options, values, status != STATUS_OK && log ? log : "");
    return status ? status : code_complete(image);
}

enum status modules_load(CUmodule *module, const void *code, unsigned count, const CUjit_option *options,
                         void **values)
{
    void *image = NULL;
    REQUIRE(module, InvalidValue);
    TRY(code_read_logged(&image, code, SIZE_MAX, count, options, values));
    return modules_adopt(module, image);
}

enum status modules_load_file(CUmodule *module, const char *path)
{
    void *image;
    REQUIRE(module, InvalidValue);
    TRY(code_read_file(&image, path));
    TRY(code_complete(&image));
    return modules_adopt(module, image);
}
