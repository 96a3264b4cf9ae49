#include "api/driver/linker.h"

#include "common/image_text.h"
#include "runtime/support.h"

#include <ar.h>
#include <elf.h>
#include <stdarg.h>
#include <stdio.h>

static void append(char **log, const char *text)
{
    size_t length = *log ? strlen(*log) : 0;
    char *longer = text ? realloc(*log, length + strlen(text) + 1) : NULL;
    if (longer) {
        stpcpy(longer + length, text);
        *log = longer;
    }
}

enum link_outcome linker_fail(struct linker *linker, enum link_outcome outcome, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *line = NULL;
    if (vasprintf(&line, format, arguments) >= 0) {
        append(&linker->errors, line);
        append(&linker->errors, "\n");
        free(line);
    }
    va_end(arguments);
    return outcome;
}

static bool begins_with(struct bundle_file file, const char *magic)
{
    return file.size >= strlen(magic) && memcmp(file.bytes, magic, strlen(magic)) == 0;
}

static bool holds(struct bundle_file file, const char *text)
{
    return memmem(file.bytes, file.size, text, strlen(text)) != NULL;
}

static enum link_outcome add_file(struct linker *linker, struct bundle_file file)
{
    return bundle_add(&linker->inputs, file) ? LINK_OK : LINK_NO_MEMORY;
}

static enum link_outcome add_image(struct linker *linker, const char *name, const struct image_header *image)
{
    return add_file(linker, (struct bundle_file){name, (const char *)image, image->size, false});
}

/* The program's copy need not be aligned. */
static enum link_outcome add_bare_image(struct linker *linker, struct bundle_file file)
{
    AUTO_FREE void *copy = malloc(file.size);
    if (!copy)
        return LINK_NO_MEMORY;
    const char *problem = image_open(&(struct image){0}, memcpy(copy, file.bytes, file.size), file.size);
    return problem ? linker_fail(linker, LINK_BAD_INPUT, "%s: error: %s", file.name, problem)
                   : add_image(linker, file.name, copy);
}

static enum link_outcome take_log(struct linker *linker, const struct jit_result *result,
                                  enum link_outcome failure)
{
    append(result->image ? &linker->notes : &linker->errors, result->log);
    return result->image ? LINK_OK : failure;
}

static enum link_outcome add_ptx(struct linker *linker, struct bundle_file file)
{
    bool is_ours = image_text_is_marked(file.bytes, file.size);
    struct jit_result packed = is_ours ? (struct jit_result){.image = image_from_text(file.bytes, file.size)}
                                       : jit_pack_ptx(file.bytes, file.size, file.name, true);
    if (is_ours && !packed.image)
        return linker_fail(linker, LINK_BAD_PTX, "%s: error: this PTX was changed since Heddle made it",
                           file.name);
    enum link_outcome outcome = take_log(linker, &packed, LINK_BAD_PTX);
    if (outcome == LINK_OK)
        outcome = add_image(linker, file.name, packed.image);
    jit_result_clear(&packed);
    return outcome;
}

/* Heddle supplies what code needs of the device's runtime library, whoever built that. */
static bool needs_no_linking(struct bundle_file file)
{
    if (begins_with(file, ARMAG) && holds(file, "cudaCGSynchronize") && holds(file, "cudaLaunchDevice"))
        return true;
    return (begins_with(file, ARMAG) || begins_with(file, ELFMAG)) && !holds(file, "fatbin") &&
           !holds(file, ".nv.info");
}

enum link_outcome linker_add(struct linker *linker, const char *name, const void *code, size_t bytes)
{
    struct bundle_file file = {name && *name ? name : "<unnamed>", code, bytes, false};
    if (!code || linker->image)
        return linker_fail(linker, LINK_BAD_INPUT, "%s: error: %s", file.name,
                           code ? "the link is already complete" : "there is no code");
    if (begins_with(file, IMAGE_MAGIC))
        return add_bare_image(linker, file);
    if ((begins_with(file, ARMAG) || begins_with(file, ELFMAG)) && holds(file, IMAGE_MAGIC))
        return add_file(linker, file);
    if (needs_no_linking(file))
        return LINK_OK;
    file.size = strnlen(file.bytes, file.size);
    if (holds(file, ".version") || image_text_is_marked(file.bytes, file.size))
        return add_ptx(linker, file);
    return linker_fail(
        linker, LINK_FOREIGN_INPUT,
        "%s: error: this is neither PTX nor device code that Heddle made; build it from source "
        "with Heddle's compiler",
        file.name);
}

/* The one input, if it is a whole image already. */
static struct image_header *copy_sole_image(struct bundle rest)
{
    struct bundle_file file;
    struct image_header header;
    if (!bundle_next(&rest, &file) || rest.size > 0 || !begins_with(file, IMAGE_MAGIC))
        return NULL;
    memcpy(&header, file.bytes, sizeof header);
    void *copy = header.flags & IMAGE_RELOCATABLE ? NULL : malloc(file.size);
    return copy ? memcpy(copy, file.bytes, file.size) : NULL;
}

enum link_outcome linker_complete(struct linker *linker)
{
    if (!linker->image)
        linker->image = copy_sole_image(linker->inputs);
    if (linker->image)
        return LINK_OK;
    if (linker->inputs.size == 0)
        return linker_fail(linker, LINK_BAD_INPUT, "error: there is no device code to link");
    struct jit_result linked =
        jit_run((const char *[]){"link", "--bundle", NULL}, linker->inputs.bytes, linker->inputs.size);
    linker->image = linked.image;
    enum link_outcome outcome = take_log(linker, &linked, LINK_FAILED);
    free(linked.log);
    return outcome;
}

void linker_clear(struct linker *linker)
{
    free(linker->inputs.bytes);
    free(linker->image);
    free(linker->errors);
    free(linker->notes);
    *linker = (struct linker){0};
}
