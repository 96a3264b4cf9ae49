/* Links relocatable device code.
 *
 * An object compiled that way holds a relocatable image. Its constructor registers its kernels and variables
 * through a function with a name of its own, which it leaves undefined. A device link makes one image of all
 * those in its inputs, and an object, from support/linked_image.c, that holds that image and defines every
 * such name. */
#include "frontend/host_compiler.h"
#include "frontend/link.h"
#include "frontend/process.h"

#include <string.h>

#define NAME_PREFIX "__cudaRegisterLinkedBinary"

static char *find_archive(const struct job *job, const char *library)
{
    g_autoptr(Words) folders = words_new();
    g_auto(GStrv) inherited = g_strsplit(g_getenv("LIBRARY_PATH") ? g_getenv("LIBRARY_PATH") : "", ":", -1);
    words_append(folders, job->library_folders);
    words_add_list(folders, (const char *const *)inherited);
    for (const char *const *folder = words_list(folders); *folder; folder++) {
        g_autofree char *path = *library == ':' ? g_strdup_printf("%s/%s", *folder, library + 1)
                                                : g_strdup_printf("%s/lib%s.a", *folder, library);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return NULL;
}

/* A shared library has had a device link of its own. */
Words *link_list_files(const struct job *job)
{
    Words *files = words_new();
    EACH_INPUT (input, job) {
        g_autofree char *path =
            g_str_has_prefix(input->text, "-l") ? find_archive(job, input->text + 2) : g_strdup(input->text);
        if (path && (input->kind == INPUT_OBJECT || (*path != '-' && g_str_has_suffix(path, ".a"))))
            words_add(files, path);
    }
    return files;
}

static void find_names(const char *path, Words *names)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    const char *next = file ? g_mapped_file_get_contents(file) : NULL;
    if (!next)
        return;
    const char *end = next + g_mapped_file_get_length(file);
    while ((next = memmem(next, end - next, NAME_PREFIX, strlen(NAME_PREFIX)))) {
        const char *start = next;
        while (next < end && (g_ascii_isalnum(*next) || *next == '_'))
            next++;
        g_autofree char *name = g_strndup(start, next - start);
        if (!g_strv_contains(words_list(names), name))
            words_add(names, name);
    }
}

Words *device_link_names(const struct job *job)
{
    Words *names = words_new();
    g_autoptr(Words) files = link_list_files(job);
    for (const char *const *file = words_list(files); *file; file++)
        find_names(*file, names);
    return names;
}

bool device_link_images(const struct job *job, const char *image)
{
    g_autofree char *compiler = process_home("heddle-compile");
    g_autoptr(Words) files = link_list_files(job);
    g_autoptr(Words) command = words_new();
    words_add(command, compiler, "link", "-o", image);
    words_append(command, files);
    return process_run(job, command);
}

bool device_link(const struct job *job, const Words *names, const char *output)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (names->len > 0) {
        g_autofree char *image = scratch_path("linked.image"), *body = process_home("linked_image.c");
        if (!device_link_images(job, image))
            return false;
        g_string_append_printf(text, "#define IMAGE \"%s\"\n#include \"%s\"\n", image, body);
    }
    for (const char *const *name = words_list(names); *name; name++)
        g_string_append_printf(text, "ENTRY(%s)\n", *name);

    g_autofree char *source = scratch_write("device-link.c", text->str, -1);
    g_autoptr(Words) command = words_new();
    words_add(command, process_clang(), "-w", "-fPIC", "-c", source, "-o", output);
    words_append(command, host_compiler_flags(job));
    return process_run(job, command);
}
