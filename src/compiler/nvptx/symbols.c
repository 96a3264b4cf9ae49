/* The pass "symbols" gives the image's kernels and variables the names and the form in which the runtime
 * looks for them.
 *
 * A managed variable lives in the host's program. Its symbol here is a constant that holds the address:
 *
 *     __managed__ int total;     =>     __constant__ int *total;
 *     total = x;                        *total = x;
 *
 * A variable that is only const moves to global memory, and shared arrays are aligned for any type.
 *
 * Needs: the names as the image's tables have them. */
#include "compiler/nvptx/passes.h"

#include <string.h>

static void export(LLVMValueRef global)
{
    g_autofree char *name = image_ptx_name(ir_name(global));
    LLVMSetValueName2(global, name, strlen(name));
}

static bool is_managed(const struct ptx_target *t, LLVMValueRef global)
{
    const struct image_variable *variable = image_find_variable(t->image, ir_name(global));
    return variable && variable->space == IMAGE_MANAGED;
}

/* Whether `constant` leads to a managed variable, or back to `origin`. PTX can express neither. */
static bool needs_runtime(const struct ptx_target *t, LLVMValueRef constant, LLVMValueRef origin,
                          GHashTable *seen)
{
    if (constant == origin || (LLVMIsAGlobalVariable(constant) && is_managed(t, constant)))
        return true;
    if (LLVMIsAFunction(constant) || !g_hash_table_add(seen, constant))
        return false;
    EACH_OPERAND (i, constant)
        if (needs_runtime(t, LLVMGetOperand(constant, i), origin, seen))
            return true;
    return false;
}

/* The runtime writes every variable that has a relocation, so this loses nothing. */
static void clear_what_needs_runtime(const struct ptx_target *t, LLVMValueRef global)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    if (needs_runtime(t, LLVMGetInitializer(global), global, seen))
        LLVMSetInitializer(global, LLVMConstNull(LLVMGlobalGetValueType(global)));
}

static LLVMValueRef load_address(LLVMBuilderRef builder, LLVMValueRef global, void *holders)
{
    LLVMValueRef holder = g_hash_table_lookup(holders, global);
    if (!holder)
        return NULL;
    LLVMValueRef address = ir_load(builder, LLVMTypeOf(global), holder, sizeof(void *));
    ir_set_metadata(address, "invariant.load", ir_empty_node());
    return address;
}

static void redirect_managed(struct ptx_target *t, GHashTable *holders)
{
    EACH_FUNCTION (function, t->unit.module)
        ir_replace_globals(function, load_address, holders);
    GHashTableIter each;
    gpointer global, holder;
    for (g_hash_table_iter_init(&each, holders); g_hash_table_iter_next(&each, &global, &holder);) {
        g_autofree char *name = g_strdup(ir_name(global));
        LLVMReplaceAllUsesWith(global, LLVMConstNull(LLVMTypeOf(global)));
        LLVMDeleteGlobal(global);
        LLVMSetValueName2(holder, name, strlen(name));
    }
}

static LLVMValueRef add_holder(const struct ptx_target *t, LLVMValueRef global)
{
    LLVMValueRef holder = LLVMAddGlobalInAddressSpace(t->unit.module, LLVMTypeOf(global), "", NVVM_CONSTANT);
    LLVMSetInitializer(holder, LLVMConstNull(LLVMTypeOf(global)));
    return holder;
}

static LLVMValueRef find_variable(const struct ptx_target *t, size_t index)
{
    return LLVMGetNamedGlobal(t->unit.module, t->image->strings + t->image->variables[index].name);
}

/* LLVM would move a variable with no address space to the global one, but only if it is not exported. */
static LLVMValueRef make_global(const struct ptx_target *t, LLVMValueRef generic)
{
    g_autofree char *name = g_strdup(ir_name(generic));
    LLVMValueRef global =
        LLVMAddGlobalInAddressSpace(t->unit.module, LLVMGlobalGetValueType(generic), "", NVVM_GLOBAL);
    LLVMSetInitializer(global, LLVMGetInitializer(generic));
    LLVMSetAlignment(global, LLVMGetAlignment(generic));
    LLVMSetGlobalConstant(global, LLVMIsGlobalConstant(generic));
    LLVMSetLinkage(global, LLVMGetLinkage(generic));
    LLVMReplaceAllUsesWith(generic, LLVMConstAddrSpaceCast(global, LLVMTypeOf(generic)));
    LLVMDeleteGlobal(generic);
    LLVMSetValueName2(global, name, strlen(name));
    return global;
}

static void export_variables(struct ptx_target *t)
{
    g_autoptr(GHashTable) holders = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < t->image->variable_count; i++) {
        LLVMValueRef global = find_variable(t, i);
        if (is_managed(t, global))
            g_hash_table_insert(holders, global, add_holder(t, global));
        else
            clear_what_needs_runtime(t, global);
    }
    if (g_hash_table_size(holders) > 0)
        redirect_managed(t, holders);
    for (size_t i = 0; i < t->image->variable_count; i++) {
        LLVMValueRef global = find_variable(t, i);
        if (address_space_of(global) == 0)
            global = make_global(t, global);
        LLVMSetGlobalConstant(global, false);
        LLVMSetExternallyInitialized(global, true);
        export(global);
    }
}

/* One kernel with too much shared memory would keep the whole module from loading. */
static void export_kernel(const struct ptx_target *t, const struct image_kernel *kernel)
{
    LLVMValueRef function = LLVMGetNamedFunction(t->unit.module, t->image->strings + kernel->name);
    if (kernel->shared_bytes > IMAGE_PTX_SHARED_BYTES)
        LLVMSetLinkage(function, LLVMInternalLinkage);
    if (kernel->max_threads) /* launch bounds overrule -maxrregcount */
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, "nvvm.maxnreg");
    export(function);
}

/* Programs take shared memory for any type, whatever they declare it as. */
static void export_shared(LLVMValueRef global)
{
    enum { WIDEST_TYPE = 16 };
    bool is_dynamic = LLVMIsDeclaration(global);
    if (is_dynamic || ir_variable_size(global) % WIDEST_TYPE == 0)
        LLVMSetAlignment(global, MAX(LLVMGetAlignment(global), WIDEST_TYPE));
    if (is_dynamic)
        export(global);
}

/* A relocatable image has no tables. */
static void export_all(LLVMModuleRef module)
{
    EACH_FUNCTION (function, module)
        if (!g_str_has_prefix(ir_name(function), "llvm."))
            export(function);
    EACH_GLOBAL (global, module)
        if (*ir_name(global) && !g_str_has_prefix(ir_name(global), "llvm."))
            export(global);
}

void nvptx_export_symbols(struct ptx_target *t)
{
    if (nvptx_is_relocatable(t))
        export_all(t->unit.module);
    /* As for nvcc, a variable that is only const is in global memory. */
    EACH_GLOBAL (global, t->unit.module)
        if (address_space_of(global) == NVVM_CONSTANT && !LLVMIsDeclaration(global) &&
            !is_declared_constant(global))
            make_global(t, global);
    export_variables(t);
    for (size_t i = 0; i < t->image->kernel_count; i++)
        export_kernel(t, &t->image->kernels[i]);
    EACH_GLOBAL (global, t->unit.module)
        if (address_space_of(global) == NVVM_SHARED)
            export_shared(global);
}
