/* heddle-compile pack: the result of clang's device pass, or a module of PTX, to an image. */
#include "compiler/image/commands.h"
#include "compiler/image/packing.h"
#include "compiler/passes/passes.h"
#include "compiler/ptx_reader/reader.h"

#include <stdio.h>
#include <string.h>

static const char *const dialects[] = {[IMAGE_CUDA] = "cuda", [IMAGE_MUSA] = "musa", [IMAGE_BANG] = "bang"};

static bool find_dialect(const char *name, struct image_header *header)
{
    for (size_t i = 0; i < G_N_ELEMENTS(dialects); i++)
        if (strcmp(name, dialects[i]) == 0) {
            header->dialect = i;
            return true;
        }
    return false;
}

/* In relocatable code, clang adds a suffix to a static variable's name when it finds that the host uses it.
 * Code that it has already emitted keeps the old name, which nothing defines. */
static void join_renamed_statics(LLVMModuleRef module)
{
    for (LLVMValueRef g = LLVMGetFirstGlobal(module); g; g = LLVMGetNextGlobal(g)) {
        const char *name = ir_name(g), *suffix = g_strrstr(name, "__static__");
        LLVMValueRef old = suffix ? LLVMGetNamedGlobalWithLength(module, name, suffix - name) : NULL;
        if (old && LLVMTypeOf(old) == LLVMTypeOf(g)) {
            LLVMReplaceAllUsesWith(old, g);
            LLVMDeleteGlobal(old);
        }
    }
}

/* A program that loads the image itself may ask for any variable by name, and write it. Clang assumes that
 * the host leaves alone a static one that this file's host code does not name. */
static void expose_statics(LLVMModuleRef module)
{
    for (LLVMValueRef g = LLVMGetFirstGlobal(module); g; g = LLVMGetNextGlobal(g))
        if (g_str_has_prefix(ir_name(g), "_ZL") && !LLVMIsDeclaration(g) &&
            address_space_of(g) != NVVM_SHARED)
            LLVMSetExternallyInitialized(g, true);
}

static LLVMModuleRef read_ptx(const char *bytes, size_t size, const char *name, struct image_header *header)
{
    g_autofree char *problem = NULL;
    unsigned architecture = 0;
    LLVMModuleRef module = ptx_read_module(bytes, size, name, &architecture, &problem);
    if (!module)
        fprintf(stderr, "%s\n", problem);
    header->architecture = architecture;
    return module;
}

static bool suits_target(const struct image_header *header, int newest, const char *name)
{
    if (header->architecture > newest)
        fprintf(stderr, "%s: error: its .target is sm_%d, which is newer than sm_%d\n", name,
                header->architecture, newest);
    return header->architecture <= newest;
}

int command_pack(int argc, char **argv)
{
    g_autofree char *output = NULL, *dialect = NULL, *passes = NULL, *source = NULL;
    int architecture = 80, newest_target = INT_MAX;
    gboolean relocatable = false, loadable = false, alternative = false, defers_ptx = false, is_ptx = false;
    gboolean never_fuses = false;
    const GOptionEntry options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write the image here", "IMAGE"},
        {"dialect", 0, 0, G_OPTION_ARG_STRING, &dialect, "The source's language", "cuda|musa|bang"},
        {"architecture", 0, 0, G_OPTION_ARG_INT, &architecture, "What was asked for, such as 80", "N"},
        {"source", 0, 0, G_OPTION_ARG_FILENAME, &source, "Record this in place of the source's path", "NAME"},
        {"ptx", 0, 0, G_OPTION_ARG_NONE, &is_ptx, "Take the input for PTX, however it begins", NULL},
        {"relocatable", 0, 0, G_OPTION_ARG_NONE, &relocatable, "Make an input for `link`", NULL},
        {"loadable", 0, 0, G_OPTION_ARG_NONE, &loadable, "Make an image for the driver API", NULL},
        {"nvptx-passes", 0, 0, G_OPTION_ARG_STRING, &passes, "Print the IR after these, and write nothing",
         "A,B"},
        {"alternative", 0, 0, G_OPTION_ARG_NONE, &alternative, "Make an image for GPUs alone", NULL},
        {"defer-ptx", 0, 0, G_OPTION_ARG_NONE, &defers_ptx, "Leave the PTX to the command `ptx`", NULL},
        {"newest-target", 0, 0, G_OPTION_ARG_INT, &newest_target, "Refuse PTX for a later one", "N"},
        {"no-fusing", 0, 0, G_OPTION_ARG_NONE, &never_fuses, "Round every product", NULL},
        G_OPTION_ENTRY_NULL};
    g_autoptr(GOptionContext) parser = g_option_context_new("BITCODE|PTX -o IMAGE");
    g_option_context_add_main_entries(parser, options, NULL);

    struct image_header header = {0};
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(parser, &argc, &argv, &error) || argc != 2 || !(output || passes) ||
        (dialect && !find_dialect(dialect, &header))) {
        fprintf(stderr, "heddle-compile pack: %s; try --help\n", error ? error->message : "bad arguments");
        return 2;
    }
    header.architecture = architecture;
    header.flags = (relocatable ? IMAGE_RELOCATABLE : 0) | (alternative ? IMAGE_ALTERNATIVE : 0);

    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (!g_file_get_contents(argv[1], &bytes, &size, &error)) {
        fprintf(stderr, "heddle-compile: error: %s\n", error->message);
        return 1;
    }
    LLVMModuleRef module = is_ptx || g_str_has_suffix(argv[1], ".ptx") || ptx_is_module(bytes, size)
                               ? read_ptx(bytes, size, source ? source : argv[1], &header)
                               : packing_parse(bytes, size, argv[1]);
    if (!module || !suits_target(&header, newest_target, argv[1]))
        return 1;
    if (never_fuses)
        contract_multiply_adds(&(struct unit){.module = module}, false);
    if (source)
        LLVMSetSourceFileName(module, source, strlen(source));
    packing_plain_references(module);
    join_renamed_statics(module);
    if (loadable && header.dialect != IMAGE_BANG)
        expose_statics(module);
    if (passes)
        return packing_show_nvptx_passes(module, &header, passes);
    g_autofree char *name = g_strdup(LLVMGetSourceFileName(module, &size));
    g_autofree struct image_header *image = defers_ptx
                                                ? packing_run_without_ptx(module, &header)
                                                : packing_round_trip(packing_run(module, &header), name);
    return image && packing_write(image, output) ? 0 : 1;
}
