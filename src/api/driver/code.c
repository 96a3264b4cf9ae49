/* Finds the image in the code that a program hands over: a bare one, or one in the text that -ptx writes. */
#include "api/driver/driver.h"

#include "api/driver/files.h"
#include "common/image_text.h"
#include "common/log.h"

#include <limits.h>

static enum status refuse(const char *code, size_t length)
{
    bool is_ptx = memmem(code, length, ".version", strlen(".version")) != NULL;
    log_always("%s: this %s was not made by Heddle%s; build it from source with Heddle's compiler",
               caller.spelling, is_ptx ? "PTX" : "device code", is_ptx ? ", or was changed since" : "");
    return is_ptx ? STATUS_InvalidPtx : STATUS_InvalidKernelImage;
}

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

enum status code_read(void **image, const void *code, size_t limit)
{
    REQUIRE(code, InvalidValue);
    size_t length = limit == SIZE_MAX ? strlen(code) : strnlen(code, limit);
    if (length >= strlen(IMAGE_MAGIC) && memcmp(code, IMAGE_MAGIC, strlen(IMAGE_MAGIC)) == 0)
        return copy_image(image, code, limit);
    *image = image_from_text(code, length);
    return *image ? STATUS_OK : refuse(code, length);
}

enum status code_read_file(void **image, const char *path)
{
    REQUIRE(path, InvalidValue);
    struct bytes file = file_read(path);
    enum status status = file.start ? code_read(image, file.start, file.count) : STATUS_FileNotFound;
    free(file.start);
    return status;
}

static void empty_log(unsigned count, const CUjit_option *options, void **values, CUjit_option buffer)
{
    char *log = NULL;
    void **size = NULL;
    for (unsigned i = 0; i < count; i++)
        if (options[i] == buffer)
            log = values[i];
        else if (options[i] == buffer + 1)
            size = &values[i];
    if (log && size && (unsigned)(uintptr_t)*size > 0) {
        *log = '\0';
        *size = NULL;
    }
}

enum status code_answer_options(unsigned count, const CUjit_option *options, void **values)
{
    REQUIRE(count == 0 || (options && values), InvalidValue);
    empty_log(count, options, values, CU_JIT_INFO_LOG_BUFFER);
    empty_log(count, options, values, CU_JIT_ERROR_LOG_BUFFER);
    for (unsigned i = 0; i < count; i++)
        if (options[i] == CU_JIT_WALL_TIME)
            values[i] = NULL; /* as a float, 0: kernels are compiled later */
    return STATUS_OK;
}

enum status modules_load(CUmodule *module, const void *code, unsigned count, const CUjit_option *options,
                         void **values)
{
    void *image;
    REQUIRE(module, InvalidValue);
    TRY(code_answer_options(count, options, values));
    TRY(code_read(&image, code, SIZE_MAX));
    return modules_adopt(module, image);
}

enum status modules_load_file(CUmodule *module, const char *path)
{
    void *image;
    REQUIRE(module, InvalidValue);
    TRY(code_read_file(&image, path));
    return modules_adopt(module, image);
}
