/* heddle-compile link: the relocatable images within objects and archives to one image.
 *
 * An image begins with a magic number and knows its size, so it is found by search, whatever holds it. Every
 * member of an archive is linked, as the host's linker may pick any; but as there, a member yields to a
 * definition that is already known. Clang has given each file's static names a suffix of their own.
 *
 * A link that a program asks for while it runs has its inputs in a bundle. They may be whole images too, or
 * come from PTX or NVVM IR, and the result gets PTX only when a card needs it.
 *
 * Where the files have code for several architectures, each gets a link of its own. */
#include "common/image_targets.h"
#include "compiler/core/floats.h"
#include "compiler/image/commands.h"
#include "compiler/image/packing.h"
#include "compiler/nvvm_reader/reader.h"
#include "compiler/passes/passes.h"

#include <ar.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/Linker.h>
#include <stdio.h>
#include <string.h>

struct input {
    struct image image;
    const char *path;
    bool in_archive, in_bundle;
};

struct linker {
    LLVMModuleRef module;
    const struct input *input; /* the one being added */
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
    if (linker->input->in_archive) {
        LLVMSetLinkage(global, LLVMWeakAnyLinkage);
        return true;
    }
    g_autofree char *demangled = source_name(global);
    fprintf(stderr, "%s: error: device code defines '%s' more than once; make it inline or static\n",
            linker->input->path, demangled);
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
    g_autoptr(GPtrArray) flags = ir_named_metadata(module, "llvm.module.flags");
    for (unsigned i = 0; i < flags->len; i++)
        if (g_strcmp0(LLVMGetMDString(LLVMGetOperand(flags->pdata[i], 1), &(unsigned){0}),
                      "nvvm-reflect-ftz") == 0)
            LLVMReplaceMDNodeOperandWith(flags->pdata[i], 2, LLVMValueAsMetadata(ir_int32(0)));
}

/* In a whole image, only the table still says so. */
static void mark_managed(LLVMModuleRef module, const struct image *image)
{
    for (size_t i = 0; i < image->variable_count; i++) {
        LLVMValueRef global = LLVMGetNamedGlobal(module, image->strings + image->variables[i].name);
        if (global && image->variables[i].space == IMAGE_MANAGED)
            add_note(global, MANAGED_NOTE);
    }
}

static bool add_image(struct linker *linker, const struct image *image)
{
    LLVMModuleRef module = packing_parse(image->bitcode, image->bitcode_size, linker->input->path);
    if (!module)
        return false;
    clear_flush_note(module);
    mark_managed(module, image);
    if (!linker->module) {
        linker->module = module;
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

/* The input's own target that serves where `wanted` does, or NULL. */
static const struct image_target *match_target(const struct input *input, const struct image_target *wanted)
{
    const struct image_target *found = NULL;
    for (size_t i = 0; wanted && i < input->image.target_count; i++) {
        const struct image_target *target = &input->image.targets[i];
        if (image_target_rank(target) <= image_target_rank(wanted) &&
            image_target_suits(target, wanted->architecture))
            found = target;
    }
    return found;
}

static bool join_languages(LLVMModuleRef module)
{
    struct unit unit = {.module = module};
    PASS(&unit, "library", nvvm_link_library(&unit));
    PASS(&unit, "calls", adapt_calls(&unit));
    if (unit.error)
        fprintf(stderr, "heddle-compile: error: %s\n", unit.error);
    return !unit.error;
}

/* Without a target, it links the code that the CPU runs. */
static struct image_header *link_for(const GArray *inputs, const struct image_target *wanted)
{
    struct linker linker = {0};
    for (unsigned i = 0; i < inputs->len; i++) {
        linker.input = &g_array_index(inputs, struct input, i);
        const struct image_target *target = match_target(linker.input, wanted);
        struct image image = linker.input->image;
        if ((target && image_open_target(&image, &linker.input->image, target)) ||
            !add_image(&linker, &image))
            return NULL;
    }
    struct image_header header = *g_array_index(inputs, struct input, 0).image.header;
    header.flags = wanted ? IMAGE_ALTERNATIVE : 0;
    if (wanted)
        header.architecture = wanted->architecture;
    if (!g_array_index(inputs, struct input, 0).in_bundle)
        return packing_run(linker.module, &header);
    if (!join_languages(linker.module))
        return NULL;
    return (wanted ? packing_run : packing_run_without_ptx)(linker.module, &header);
}

static int compare_targets(const void *one, const void *other)
{
    return image_target_rank(one) - image_target_rank(other);
}

/* Those of all the inputs, each with the worst case among them for its code. */
static GArray *gather_targets(const GArray *inputs)
{
    GArray *targets = g_array_new(false, false, sizeof(struct image_target));
    for (unsigned i = 0; i < inputs->len; i++) {
        const struct image *image = &g_array_index(inputs, struct input, i).image;
        for (size_t j = 0; j < image->target_count; j++)
            if (!g_array_binary_search(targets, &image->targets[j], compare_targets, NULL))
                g_array_sort(g_array_append_val(targets, image->targets[j]), compare_targets);
    }
    for (unsigned i = 0; i < targets->len; i++) {
        struct image_target *target = &g_array_index(targets, struct image_target, i);
        for (unsigned j = 0; j < inputs->len; j++) {
            const struct image_target *own = match_target(&g_array_index(inputs, struct input, j), target);
            target->code = MAX(target->code, own ? own->code : IMAGE_OWN_CODE);
        }
    }
    return targets;
}

static bool share_code(const GArray *inputs, const struct image_target *one, const struct image_target *other)
{
    for (unsigned i = 0; i < inputs->len; i++) {
        const struct input *input = &g_array_index(inputs, struct input, i);
        const struct image_target *a = match_target(input, one), *b = match_target(input, other);
        if (a != b && (!a || !b || a->code != b->code || a->offset != b->offset))
            return false;
    }
    return true;
}

static void link_alternative(const GArray *inputs, struct image_target *target, GByteArray *alternatives)
{
    g_autofree struct image_header *image = link_for(inputs, target);
    target->offset = alternatives->len;
    if (image) {
        g_byte_array_append(alternatives, (const guint8 *)image, image->size);
        return;
    }
    target->code = IMAGE_NO_CODE;
    fprintf(stderr, "heddle-compile: warning: that concerns only sm_%d%.1s, so the program leaves it out\n",
            target->architecture, &target->suffix);
}

static struct image_header *link_all(const GArray *inputs)
{
    g_autofree struct image_header *outer = link_for(inputs, NULL);
    if (!outer)
        return NULL;
    g_autoptr(GArray) list = gather_targets(inputs);
    g_autoptr(GByteArray) alternatives = g_byte_array_new();
    struct image_target *targets = (struct image_target *)list->data;
    for (unsigned i = 0; i < list->len; i++) {
        if (targets[i].code != IMAGE_ALTERNATIVE_CODE)
            continue;
        if (i > 0 && share_code(inputs, &targets[i - 1], &targets[i])) {
            targets[i].code = targets[i - 1].code;
            targets[i].offset = targets[i - 1].offset;
        } else {
            link_alternative(inputs, &targets[i], alternatives);
        }
    }
    return image_with_targets(outer, targets, list->len, alternatives->data, alternatives->len);
}

/* Adds the image at `start` if it is a relocatable one. Archives do not keep their members aligned. */
static bool add_candidate(GArray *inputs, struct input input, const char *start, size_t limit)
{
    struct image_header header;
    if (limit < sizeof header)
        return true;
    memcpy(&header, start, sizeof header);
    bool is_whole = header.flags == 0 && input.in_bundle && !input.in_archive;
    if ((header.flags != IMAGE_RELOCATABLE && !is_whole) || header.size > limit)
        return true;

    g_autofree void *aligned = g_memdup2(start, header.size);
    const char *problem = image_open(&input.image, aligned, header.size);
    if (!problem && !image_is_intact(&input.image))
        problem = "it is damaged";
    if (problem) {
        fprintf(stderr, "%s: error: cannot link its device code: %s\n", input.path, problem);
        return false;
    }
    input.image.header = g_steal_pointer(&aligned);
    g_array_append_val(inputs, input);
    return true;
}

static void clear_input(void *input)
{
    g_free((void *)((struct input *)input)->image.header);
}

static bool add_images(GArray *inputs, struct bundle_file file, bool in_bundle, bool archives)
{
    const char *next = file.bytes;
    struct input input = {.path = g_intern_string(file.name),
                          .in_archive = file.size >= SARMAG && memcmp(next, ARMAG, SARMAG) == 0,
                          .in_bundle = in_bundle};
    if (file.size == 0 || input.in_archive != archives)
        return true;
    for (const char *end = next + file.size;
         (next = memmem(next, end - next, IMAGE_MAGIC, strlen(IMAGE_MAGIC))); next++)
        if (!add_candidate(inputs, input, next, end - next))
            return false;
    return true;
}

static bool add_file(GArray *inputs, const char *path, bool is_bundle, bool archives)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, &error);
    if (!file) {
        fprintf(stderr, "heddle-compile: error: %s\n", error->message);
        return false;
    }
    struct bundle rest = {g_mapped_file_get_contents(file), g_mapped_file_get_length(file)};
    if (!is_bundle)
        return add_images(inputs, (struct bundle_file){path, rest.bytes, rest.size, false}, false, archives);
    for (struct bundle_file member; bundle_next(&rest, &member);)
        if (!add_images(inputs, member, true, archives))
            return false;
    return true;
}

int command_link(int argc, char **argv)
{
    g_autofree char *output = NULL;
    gboolean is_bundle = false;
    const GOptionEntry options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write the image here", "IMAGE"},
        {"bundle", 0, 0, G_OPTION_ARG_NONE, &is_bundle, "The file holds the inputs of a link at run time",
         NULL},
        G_OPTION_ENTRY_NULL};
    g_autoptr(GOptionContext) parser = g_option_context_new("FILE... -o IMAGE");
    g_option_context_add_main_entries(parser, options, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(parser, &argc, &argv, &error) || !output) {
        fprintf(stderr, "heddle-compile link: %s; try --help\n", error ? error->message : "bad arguments");
        return 2;
    }

    g_autoptr(GArray) inputs = g_array_new(false, false, sizeof(struct input));
    g_array_set_clear_func(inputs, clear_input);
    for (int archives = 0; archives <= 1; archives++)
        for (int i = 1; i < argc; i++)
            if (!add_file(inputs, argv[i], is_bundle, archives))
                return 1;
    if (inputs->len == 0) {
        fputs("heddle-compile: error: no input holds relocatable device code\n", stderr);
        return 1;
    }
    g_autofree struct image_header *image = link_all(inputs);
    return image && packing_write(image, output) ? 0 : 1;
}
