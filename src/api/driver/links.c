/* The driver API's links. */
#include "api/driver/driver.h"

#include "api/driver/files.h"
#include "api/driver/linker.h"
#include "common/log.h"

/* One of the program's buffers, and where its size is, which becomes the length of the text. */
struct log_buffer {
    char *text;
    size_t room;
    void **length;
};

struct CUlinkState_st {
    struct handle handle;
    struct linker linker;
    struct log_buffer errors, notes;
};

static struct handles links = HANDLES_INITIALIZER;

static struct log_buffer find_buffer(unsigned count, const CUjit_option *options, void **values,
                                     CUjit_option buffer)
{
    struct log_buffer found = {0};
    for (unsigned i = 0; i < count; i++)
        if (options[i] == buffer) {
            found.text = values[i];
        } else if (options[i] == buffer + 1) {
            found.room = (unsigned)(uintptr_t)values[i];
            found.length = &values[i];
        }
    return found;
}

static void fill_buffer(struct log_buffer buffer, const char *log)
{
    if (!log || !buffer.text || buffer.room == 0)
        return;
    size_t length = MIN(strlen(log), buffer.room - 1);
    *(char *)mempcpy(buffer.text, log, length) = '\0';
    *buffer.length = (void *)length;
}

enum status links_create(CUlinkState *link, unsigned count, const CUjit_option *options, void **values)
{
    REQUIRE(link && (count == 0 || (options && values)), InvalidValue);
    CUlinkState made = calloc(1, sizeof *made);
    REQUIRE(made, MemoryAllocation);
    made->errors = find_buffer(count, options, values, CU_JIT_ERROR_LOG_BUFFER);
    made->notes = find_buffer(count, options, values, CU_JIT_INFO_LOG_BUFFER);
    code_answer_options(count, options, values);
    if (handles_add(&links, &made->handle))
        RETURN_THROUGH(link, made);
    free(made);
    return STATUS_MemoryAllocation;
}

static enum status tell(const struct linker *linker, enum link_outcome outcome)
{
    static const enum status statuses[] = {
        [LINK_OK] = STATUS_OK,
        [LINK_NO_MEMORY] = STATUS_MemoryAllocation,
        [LINK_BAD_INPUT] = STATUS_InvalidValue,
        [LINK_FOREIGN_INPUT] = STATUS_InvalidKernelImage,
        [LINK_BAD_PTX] = STATUS_InvalidPtx,
        [LINK_FAILED] = STATUS_InvalidPtx,
    };
    if (outcome != LINK_OK && linker->errors) /* less its last newline */
        log_always("%s: %.*s", caller.spelling, (int)strlen(linker->errors) - 1, linker->errors);
    return statuses[outcome];
}

static enum status report(CUlinkState link, enum link_outcome outcome)
{
    fill_buffer(link->errors, link->linker.errors);
    fill_buffer(link->notes, link->linker.notes);
    enum status status = tell(&link->linker, outcome);
    free(link->linker.errors);
    link->linker.errors = NULL;
    return status;
}

enum status links_add(CUlinkState link, const void *code, size_t bytes, const char *name)
{
    REQUIRE(handles_contain(&links, link), InvalidResourceHandle);
    return report(link, linker_add(&link->linker, name, code, bytes));
}

/* Programs name the device's runtime library by a path that is right for NVIDIA's toolkit. */
enum status links_add_file(CUlinkState link, CUjitInputType kind, const char *path)
{
    REQUIRE(path, InvalidValue);
    if (kind == CU_JIT_INPUT_LIBRARY && strstr(basename(path), "devrt"))
        return STATUS_OK;
    struct bytes file = file_read(path);
    AUTO_FREE char *code = file.start;
    return code ? links_add(link, code, file.count, path) : STATUS_FileNotFound;
}

enum status links_complete(CUlinkState link, void **code, size_t *bytes)
{
    REQUIRE(handles_contain(&links, link), InvalidResourceHandle);
    TRY(report(link, linker_complete(&link->linker)));
    if (bytes)
        *bytes = link->linker.image->size;
    RETURN_THROUGH(code, link->linker.image);
}

enum status links_destroy(CUlinkState link)
{
    REQUIRE(handles_remove(&links, link), InvalidResourceHandle);
    linker_clear(&link->linker);
    free(link);
    return STATUS_OK;
}

enum status links_link_alone(void **image)
{
    AUTO_FREE struct image_header *relocatable = *image;
    struct linker linker = {0};
    enum link_outcome outcome = linker_add(&linker, "<module>", relocatable, relocatable->size);
    enum status status = tell(&linker, outcome == LINK_OK ? linker_complete(&linker) : outcome);
    *image = linker.image;
    linker.image = NULL;
    linker_clear(&linker);
    return status;
}
