#include "frontend/outdated.h"

#include "frontend/process.h"

#include <ar.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

static const char *const calls[] = {
#define OUTDATED(name) "cuda" #name, "musa" #name,
#define OUTDATED_IN_DRIVER(name) "cudaDriver_" #name, "musaDriver_" #name,
#include "common/outdated.def"
#undef OUTDATED
#undef OUTDATED_IN_DRIVER
};

static bool has_name(const char *object, size_t size, const char *name)
{
    return memmem(object, size, name, strlen(name) + 1) != NULL;
}

/* The prelude defines both marks, and that of 0.1 had only the first. */
static void check_object(const char *path, const char *object, size_t size)
{
    if (!has_name(object, size, "__heddle_runtime_path") || has_name(object, size, "__heddle_layouts_2"))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
        if (has_name(object, size, calls[i]))
            fail(
                "'%s' was built with an earlier Heddle, whose structures had other layouts, and it calls %s; "
                "rebuild it from its sources",
                path, calls[i]);
}

static void check_members(const char *path, const char *next, const char *end)
{
    while (end - next > (ptrdiff_t)sizeof(struct ar_hdr)) {
        const struct ar_hdr *header = (const struct ar_hdr *)next;
        g_autofree char *digits = g_strndup(header->ar_size, sizeof header->ar_size);
        next += sizeof *header;
        size_t size = MIN(strtoul(digits, NULL, 10), (size_t)(end - next));
        if (size > SELFMAG && memcmp(next, ELFMAG, SELFMAG) == 0)
            check_object(path, next, size);
        next += MIN(size + size % 2, (size_t)(end - next));
    }
}

void outdated_refuse(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    if (size < SARMAG)
        return;
    const char *start = g_mapped_file_get_contents(file);
    if (memcmp(start, ARMAG, SARMAG) == 0)
        check_members(path, start + SARMAG, start + size);
    else
        check_object(path, start, size);
}
