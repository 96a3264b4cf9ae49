/* heddle-compile link: the relocatable images within objects and archives to one image.
 *
 * An image begins with a magic number and knows its size, so it is found by search, whatever holds it. Every
 * member of an archive is linked, as the host's linker may pick any; but as there, a member yields to a
 * definition that is already known. Clang has given each file's static names a suffix of their own. */
#include "compiler/core/floats.h"
#include "compiler/image/commands.h"
#include "compiler/image/packing.h"

#include <ar.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/Linker.h>
#include <stdio.h>
#include <string.h>

struct linker {
    LLVMModuleRef module;
    struct image_header header;
    const char *path; /* the file being read */
    bool in_archive;
};

static bool defines(LLVMValueRef global)
{
    return global && !LLVMIsDeclaration(global) && LLVMGetLinkage(global) == LLVMExternalLinkage;
}

static bool settle_clash(const struct linker *linker, LLVMValueRef global)
{
    const char *name = ir_name(global);
    LLVMValueRef known = LLVMIsAFunction(global) ? LLVMGetNamedFunction(linker->module, name)
                                                 : LLVMGetNamedGlobal(linker->module, name);
    if (!defines(global) || !defines(known))
        return true;
    if (linker->in_archive) {
        LLVMSetLinkage(global, LLVMWeakAnyLinkage);
        return true;
    }
    g_autofree char *demangled = source_name(global);
    fprintf(stderr, "%s: error: device code defines '%s' more than once; make it inline or static\n",
            linker->path, demangled);
    return false;
}

static bool is_only_called(LLVMValueRef function)
{
    EACH_USE (use, function)
        if (ir_callee(LLVMGetUser(use)) != function)
            return false;
    return true;
}

/* nvcc inlines before it links, so each file has inline functions with its own flags, such as -ftz. */
static void keep_own_flags(const struct linker *linker, LLVMValueRef function)
{
    LLVMValueRef known = LLVMGetNamedFunction(linker->module, ir_name(function));
    if (LLVMGetLinkage(function) != LLVMLinkOnceODRLinkage || defines_kernel(function) || !known ||
        LLVMIsDeclaration(known) || float_flags_agree(function, known) || !is_only_called(function))
        return;
    LLVMSetComdat(function, NULL);
    LLVMSetLinkage(function, LLVMInternalLinkage);
}

/* Clang's note of -ftz is for NVIDIA's library, which is not used, and LLVM links only modules that agree on
 * it. */
static void clear_flush_note(LLVMModuleRef module)
{
    unsigned count = LLVMGetNamedMetadataNumOperands(module, "llvm.module.flags");
    g_autofree LLVMValueRef *flags = g_new(LLVMValueRef, count);
    LLVMGetNamedMetadataOperands(module, "llvm.module.flags", flags);
    for (unsigned i = 0; i < count; i++)
        if (g_strcmp0(LLVMGetMDString(LLVMGetOperand(flags[i], 1), &(unsigned){0}), "nvvm-reflect-ftz") == 0)
            LLVMReplaceMDNodeOperandWith(flags[i], 2, LLVMValueAsMetadata(ir_int32(0)));
}

static bool add_image(struct linker *linker, const struct image *image)
{
    LLVMModuleRef module = packing_parse(image->bitcode, image->bitcode_size, linker->path);
    if (!module)
        return false;
    clear_flush_note(module);
    if (!linker->module) {
        linker->module = module;
        linker->header = *image->header;
        linker->header.flags &= ~IMAGE_RELOCATABLE;
        return true;
    }
    bool sound = true;
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
        keep_own_flags(linker, f);
        sound &= settle_clash(linker, f);
    }
    for (LLVMValueRef g = LLVMGetFirstGlobal(module); g; g = LLVMGetNextGlobal(g))
        sound &= settle_clash(linker, g);
    return sound && !LLVMLinkModules2(linker->module, module);
}

/* Adds the image at `start` if it is a relocatable one. Archives do not keep their members aligned. */
static bool add_candidate(struct linker *linker, const char *start, size_t limit)
{
    struct image_header header;
    if (limit < sizeof header)
        return true;
    memcpy(&header, start, sizeof header);
    if (header.flags != IMAGE_RELOCATABLE || header.size > limit)
        return true;

    g_autofree void *aligned = g_memdup2(start, header.size);
    struct image image;
    const char *problem = image_open(&image, aligned, header.size);
    if (!problem && !image_is_intact(&image))
        problem = "it is damaged";
    if (problem)
        fprintf(stderr, "%s: error: cannot link its device code: %s\n", linker->path, problem);
    return !problem && add_image(linker, &image);
}

static bool add_file(struct linker *linker, const char *path, bool archives)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, &error);
    if (!file) {
        fprintf(stderr, "heddle-compile: error: %s\n", error->message);
        return false;
    }
    const char *next = g_mapped_file_get_contents(file);
    size_t size = g_mapped_file_get_length(file);
    linker->path = path;
    linker->in_archive = size >= SARMAG && memcmp(next, ARMAG, SARMAG) == 0;
    if (size == 0 || linker->in_archive != archives)
        return true;
    for (const char *end = next + size; (next = memmem(next, end - next, IMAGE_MAGIC, strlen(IMAGE_MAGIC)));
         next++)
        if (!add_candidate(linker, next, end - next))
            return false;
    return true;
}

int command_link(int argc, char **argv)
{
    g_autofree char *output = NULL;
    const GOptionEntry options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write the image here", "IMAGE"},
        G_OPTION_ENTRY_NULL};
    g_autoptr(GOptionContext) parser = g_option_context_new("FILE... -o IMAGE");
    g_option_context_add_main_entries(parser, options, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(parser, &argc, &argv, &error) || !output) {
        fprintf(stderr, "heddle-compile link: %s; try --help\n", error ? error->message : "bad arguments");
        return 2;
    }

    struct linker linker = {0};
    for (int archives = 0; archives <= 1; archives++)
        for (int i = 1; i < argc; i++)
            if (!add_file(&linker, argv[i], archives))
                return 1;
    if (!linker.module) {
        fputs("heddle-compile: error: no input holds relocatable device code\n", stderr);
        return 1;
    }
    return packing_run(linker.module, &linker.header, output);
}
