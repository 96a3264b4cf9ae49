/* Links of one input, which is how many programs load PTX. */
#include "api/driver/driver.h"

#include "common/log.h"

struct CUlinkState_st {
    struct handle handle;
    struct image_header *image;
};

static struct handles links = HANDLES_INITIALIZER;

enum status links_create(CUlinkState *link, unsigned count, const CUjit_option *options, void **values)
{
    REQUIRE(link, InvalidValue);
    TRY(code_answer_options(count, options, values));
    CUlinkState made = calloc(1, sizeof *made);
    if (made && handles_add(&links, &made->handle))
        RETURN_THROUGH(link, made);
    free(made);
    return STATUS_MemoryAllocation;
}

static enum status check_room(CUlinkState link)
{
    REQUIRE(handles_contain(&links, link), InvalidResourceHandle);
    if (link->image)
        log_always("%s: Heddle does not support linking several inputs at run time", caller.spelling);
    return link->image ? STATUS_NotSupported : STATUS_OK;
}

enum status links_add(CUlinkState link, const void *code, size_t bytes)
{
    TRY(check_room(link));
    return code_read((void **)&link->image, code, bytes);
}

/* Code that launches kernels gets that library by itself, where it needs it. */
enum status links_add_file(CUlinkState link, CUjitInputType kind, const char *path)
{
    if (kind == CU_JIT_INPUT_LIBRARY && path && strstr(path, "devrt"))
        return STATUS_OK;
    TRY(check_room(link));
    return code_read_file((void **)&link->image, path);
}

enum status links_complete(CUlinkState link, void **code, size_t *bytes)
{
    REQUIRE(handles_contain(&links, link), InvalidResourceHandle);
    REQUIRE(link->image, InvalidValue);
    if (bytes)
        *bytes = link->image->size;
    RETURN_THROUGH(code, link->image);
}

enum status links_destroy(CUlinkState link)
{
    REQUIRE(handles_remove(&links, link), InvalidResourceHandle);
    free(link->image);
    free(link);
    return STATUS_OK;
}
