/* heddle-compile nvvm: a bundle of modules of NVVM IR to a relocatable image. */
#include "compiler/image/commands.h"
#include "compiler/image/packing.h"
#include "compiler/nvvm_reader/reader.h"

#include <llvm-c/Analysis.h>
#include <stdio.h>

static bool read_input(struct bundle *modules, const char *path, bool is_bundle, GError **error)
{
    if (is_bundle)
        return g_file_get_contents(path, &modules->bytes, &modules->size, error);
    g_autofree char *bytes = NULL;
    gsize size = 0;
    return g_file_get_contents(path, &bytes, &size, error) &&
           bundle_add(modules, (struct bundle_file){path, bytes, size, false});
}

int command_nvvm(int argc, char **argv)
{
    g_autofree char *output = NULL;
    gboolean is_bundle = false;
    struct nvvm_options how = {
        .architecture = 75, .optimises = 3, .divides_exactly = 1, .roots_exactly = 1, .fuses = 1};
    const GOptionEntry options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write the image here, and print no IR", "IMAGE"},
        {"bundle", 0, 0, G_OPTION_ARG_NONE, &is_bundle, "The input holds several modules", NULL},
        {"architecture", 0, 0, G_OPTION_ARG_INT, &how.architecture, "What was asked for, such as 80", "N"},
        {"specific", 0, 0, G_OPTION_ARG_NONE, &how.is_specific, "For that card alone, as in sm_90a", NULL},
        {"maxreg", 0, 0, G_OPTION_ARG_INT, &how.max_registers, "The most registers of a card's thread", "N"},
        {"opt", 0, 0, G_OPTION_ARG_INT, &how.optimises, "Optimise for a card", "0|3"},
        {"ftz", 0, 0, G_OPTION_ARG_INT, &how.flushes, "Flush subnormal floats", "0|1"},
        {"prec-div", 0, 0, G_OPTION_ARG_INT, &how.divides_exactly, "Round quotients correctly", "0|1"},
        {"prec-sqrt", 0, 0, G_OPTION_ARG_INT, &how.roots_exactly, "Round square roots correctly", "0|1"},
        {"fma", 0, 0, G_OPTION_ARG_INT, &how.fuses, "Fuse products with sums", "0|1"},
        G_OPTION_ENTRY_NULL};
    g_autoptr(GOptionContext) parser = g_option_context_new("IR [-o IMAGE]");
    g_option_context_add_main_entries(parser, options, NULL);
    g_autoptr(GError) error = NULL;
    struct bundle modules = {0};
    if (!g_option_context_parse(parser, &argc, &argv, &error) || argc != 2 ||
        !read_input(&modules, argv[1], is_bundle, &error)) {
        fprintf(stderr, "heddle-compile nvvm: %s; try --help\n", error ? error->message : "bad arguments");
        return 2;
    }

    struct unit unit = {0};
    nvvm_read(&unit, modules, &how);
    g_free(modules.bytes);
    g_autofree char *fault = NULL;
    if (!unit.error && LLVMVerifyModule(unit.module, LLVMReturnStatusAction, &fault))
        unit_fail(&unit, "error: an intrinsic or a function is declared with the wrong types:\n%s", fault);
    if (unit.error) {
        fprintf(stderr, "%s\n", unit.error);
        return 1;
    }
    if (!output) {
        g_autofree char *text = LLVMPrintModuleToString(unit.module);
        return fputs(text, stdout) < 0;
    }
    struct image_header header = {.flags = IMAGE_RELOCATABLE, .architecture = how.architecture};
    g_autofree struct image_header *image = packing_run(unit.module, &header);
    return image && packing_write(image, output) ? 0 : 1;
}
