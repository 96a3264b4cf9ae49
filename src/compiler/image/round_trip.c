/* With HEDDLE_THROUGH_PTX, an image is made again from its own PTX, or from another compiler's PTX for the
 * same source. So any program tests the reader of PTX, and measures what it loses. */
#include "compiler/image/packing.h"
#include "compiler/ptx_reader/reader.h"

#include <stdio.h>
#include <string.h>

/* The host's code asks for the names that clang gave. NVIDIA's compiler does not mangle a static variable's.
 */
static LLVMValueRef restore_name(LLVMModuleRef module, const char *name,
                                 LLVMValueRef (*find)(LLVMModuleRef module, const char *name))
{
    g_autofree char *spelled = image_ptx_name(name);
    LLVMValueRef global = find(module, spelled);
    if (!global && g_str_has_prefix(name, "_ZL"))
        global = find(module, name + strlen("_ZL") + strspn(name + strlen("_ZL"), "0123456789"));
    if (global)
        LLVMSetValueName2(global, name, strlen(name));
    return global;
}

/* In Heddle's PTX a managed variable's symbol only holds its address: see nvptx/symbols.c. */
static void restore_managed(const struct image *image, const struct image_variable *variable,
                            LLVMValueRef holder)
{
    LLVMValueRef value =
        variable->data == IMAGE_ZERO_FILLED
            ? LLVMConstNull(LLVMArrayType2(ir_int(8), variable->size))
            : LLVMConstStringInContext2(ir_context(), (const char *)image->data + variable->data,
                                        variable->size, true);
    LLVMSetValueName2(holder, "", 0);
    LLVMValueRef managed = LLVMAddGlobalInAddressSpace(LLVMGetGlobalParent(holder), LLVMTypeOf(value),
                                                       image->strings + variable->name, NVVM_GLOBAL);
    LLVMSetInitializer(managed, value);
    LLVMSetAlignment(managed, 1U << variable->alignment_log2);
    LLVMSetExternallyInitialized(managed, true);
    add_note(managed, MANAGED_NOTE);
    LLVMValueRef address = LLVMConstPtrToInt(LLVMConstAddrSpaceCast(managed, ir_pointer()), ir_int(64));
    LLVMValueRef filled =
        LLVMAddGlobalInAddressSpace(LLVMGetGlobalParent(holder), ir_int(64), "", NVVM_CONSTANT);
    LLVMSetInitializer(filled, address);
    LLVMReplaceAllUsesWith(holder, filled);
    LLVMDeleteGlobal(holder);
}

static void restore_symbols(LLVMModuleRef module, const struct image *image)
{
    for (size_t i = 0; i < image->kernel_count; i++)
        restore_name(module, image->strings + image->kernels[i].name, LLVMGetNamedFunction);
    for (size_t i = 0; i < image->variable_count; i++) {
        const struct image_variable *variable = &image->variables[i];
        LLVMValueRef global = restore_name(module, image->strings + variable->name, LLVMGetNamedGlobal);
        if (global && variable->space == IMAGE_MANAGED && !has_note(global, MANAGED_NOTE))
            restore_managed(image, variable, global);
    }
}

static char *find_text(const struct image *image, const char *folder, const char *source)
{
    if (g_str_equal(folder, "1") && !image->ptx_size)
        fprintf(stderr, "%s: error: HEDDLE_THROUGH_PTX is set, but there is no PTX\n", source);
    if (g_str_equal(folder, "1"))
        return image->ptx_size ? g_strdup(image->ptx) : NULL;
    g_autofree char *name = g_path_get_basename(source);
    g_autofree char *path = g_strdup_printf("%s/%.*s.ptx", folder, (int)strcspn(name, "."), name);
    g_autoptr(GError) error = NULL;
    char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, &error))
        fprintf(stderr, "%s: error: HEDDLE_THROUGH_PTX: %s\n", source, error->message);
    return text;
}

struct image_header *packing_round_trip(struct image_header *first, const char *source)
{
    const char *folder = g_getenv("HEDDLE_THROUGH_PTX");
    if (!first || !folder || !*folder || first->flags || first->dialect == IMAGE_BANG)
        return first;
    g_autofree struct image_header *owned = first;
    struct image image;
    image_open(&image, owned, owned->size);
    g_autofree char *text = find_text(&image, folder, source), *problem = NULL;
    g_autofree char *name = g_strconcat(source, ".ptx", NULL);
    LLVMModuleRef module = text ? ptx_read_module(text, strlen(text), name, &(unsigned){0}, &problem) : NULL;
    if (problem)
        fprintf(stderr, "%s\n", problem);
    if (!module)
        return NULL;
    restore_symbols(module, &image);
    return packing_run(module, owned);
}
