/* heddle-compile ptx: adds the PTX that `pack --defer-ptx` left out. */
#include "compiler/image/commands.h"
#include "compiler/image/packing.h"

#include <stdio.h>

static struct image_header *with_ptx(const char *path)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    struct image image;
    const char *problem = "it cannot be read";
    if (g_file_get_contents(path, &bytes, &size, NULL))
        problem = image_open(&image, bytes, size);
    if (!problem && !image_is_intact(&image))
        problem = "it is damaged";
    if (problem) {
        fprintf(stderr, "heddle-compile: error: cannot make PTX of this image: %s\n", problem);
        return NULL;
    }
    if (!image_defers_ptx(&image))
        return g_steal_pointer((void **)&bytes);
    LLVMModuleRef module = packing_parse(image.bitcode, image.bitcode_size, "");
    return module ? packing_add_ptx(&image, module) : NULL;
}

int command_ptx(int argc, char **argv)
{
    g_autofree char *output = NULL;
    const GOptionEntry options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write the image here", "IMAGE"},
        G_OPTION_ENTRY_NULL};
    g_autoptr(GOptionContext) parser = g_option_context_new("IMAGE -o IMAGE");
    g_option_context_add_main_entries(parser, options, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(parser, &argc, &argv, &error) || argc != 2 || !output) {
        fprintf(stderr, "heddle-compile ptx: %s; try --help\n", error ? error->message : "bad arguments");
        return 2;
    }
    g_autofree struct image_header *image = with_ptx(argv[1]);
    return image && packing_write(image, output) ? 0 : 1;
}
