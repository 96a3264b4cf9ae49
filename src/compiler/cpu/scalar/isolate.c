/* The pass "isolate" leaves one kernel and what it calls, as an ordinary module for this machine, with all
 * variables in the generic address space. The passes "inline-ptx" and "library" link more code, and isolate
 * again.
 *
 *     @tile = internal addrspace(3) global [4 x i32] undef
 *     define void @kernel(ptr noalias %out, ptr byval({i32, i32}) %pair)
 * =>
 *     @tile = external global [4 x i32], section "heddle.shared"
 *     define void @kernel(ptr %out, ptr noalias readonly "heddle-struct" %pair)     ; and copies *%pair
 *
 * Shared memory and the image's variables become declarations, marked by their section: the optimiser then
 * knows that they are distinct objects, but neither what they hold nor that a barrier leaves them alone.
 *
 * What the source promises about aliasing is dropped. LLVM takes `restrict` to mean that no other thread
 * writes, and would move such loads across a barrier; and CUDA code puns types freely.
 *
 * Needs: only direct calls, so that what the kernel reaches is known. */
#include "compiler/cpu/scalar/scalar.h"

#include <llvm-c/Comdat.h>

static LLVMValueRef declare_in(LLVMModuleRef module, LLVMValueRef global, const char *section)
{
    g_autofree char *name = g_strdup(ir_name(global));
    LLVMSetValueName2(global, "", 0);
    LLVMValueRef declaration = LLVMAddGlobal(module, LLVMGlobalGetValueType(global), name);
    LLVMSetAlignment(declaration, LLVMGetAlignment(global));
    LLVMSetSection(declaration, section);
    return declaration;
}

static LLVMValueRef dynamic_shared_memory(LLVMModuleRef module)
{
    static const char name[] = "heddle.dynamic_shared";
    LLVMValueRef global = LLVMGetNamedGlobal(module, name);
    if (!global) {
        global = LLVMAddGlobal(module, LLVMArrayType2(ir_int(8), 0), name);
        LLVMSetSection(global, SHARED_SECTION);
    }
    return global;
}

static LLVMValueRef generic_copy(struct compilation *c, LLVMValueRef global)
{
    unsigned space = address_space_of(global);
    if (space == NVVM_SHARED) /* all extern arrays are one */
        return LLVMIsDeclaration(global) ? dynamic_shared_memory(c->unit.module)
                                         : declare_in(c->unit.module, global, SHARED_SECTION);
    if (g_ptr_array_find_with_equal_func(c->variables, ir_name(global), g_str_equal, NULL))
        return declare_in(c->unit.module, global, VARIABLE_SECTION);
    if (space == NVVM_GENERIC)
        return NULL;
    LLVMValueRef copy = declare_in(c->unit.module, global, "");
    LLVMSetInitializer(copy, LLVMGetInitializer(global));
    LLVMSetGlobalConstant(copy, LLVMIsGlobalConstant(global));
    return copy;
}

static void flatten_address_spaces(struct compilation *c)
{
    g_autoptr(GPtrArray) globals = g_ptr_array_new();
    EACH_GLOBAL (global, c->unit.module)
        if (!LLVMGetSection(global) || !g_str_has_prefix(LLVMGetSection(global), "heddle."))
            g_ptr_array_add(globals, global);
    for (unsigned i = 0; i < globals->len; i++) {
        LLVMValueRef global = globals->pdata[i], copy = generic_copy(c, global);
        if (copy) {
            LLVMReplaceAllUsesWith(global, LLVMConstPointerCast(copy, LLVMTypeOf(global)));
            LLVMDeleteGlobal(global);
        }
    }
}

static void make_internal(LLVMValueRef global)
{
    LLVMSetComdat(global, NULL);
    LLVMSetVisibility(global, LLVMDefaultVisibility);
    LLVMSetLinkage(global, LLVMInternalLinkage);
}

static void drop_alias_information(LLVMValueRef function)
{
    for (unsigned i = 1; i <= LLVMCountParams(function); i++)
        ir_remove_attribute(function, i, "noalias");
    EACH_INSTRUCTION_OF (instruction, function) {
        if (LLVMIsAFenceInst(instruction) && ir_in_section(function, "heddle.scope.block"))
            LLVMSetAtomicSingleThread(instruction, true); /* which only this function's section tells */
        ir_set_metadata(instruction, "tbaa", NULL);
        ir_set_metadata(instruction, "tbaa.struct", NULL);
    }
}

static void keep_only_kernel(struct compilation *c)
{
    struct unit *unit = &c->unit;
    flatten_address_spaces(c);
    EACH_GLOBAL (global, unit->module)
        if (!LLVMIsDeclaration(global))
            make_internal(global);
    EACH_FUNCTION (function, unit->module)
        if (!LLVMIsDeclaration(function) && function != unit->kernel)
            make_internal(function);
    machine_adopt(&c->machine, unit->module);
    unit_optimise(unit, "globaldce");
    EACH_FUNCTION (function, unit->module)
        drop_alias_information(function);
}

/* Each thread has its own copy of a struct argument. The optimiser removes the copy if nothing writes to it.
 */
static void copy_struct_argument(struct compilation *c, unsigned index, LLVMTypeRef type)
{
    LLVMValueRef kernel = c->unit.kernel;
    LLVMValueRef argument = LLVMGetParam(kernel, index), copy = ir_local(kernel, type, "");
    LLVMAttributeRef aligned = ir_get_attribute(kernel, index + 1, "align");
    unsigned alignment = aligned ? (unsigned)LLVMGetEnumAttributeValue(aligned) : 1;
    uint64_t size = ir_size_of(c->unit.module, type);
    LLVMSetAlignment(copy, alignment);
    LLVMReplaceAllUsesWith(argument, copy);

    g_auto(LLVMBuilderRef) builder = ir_builder();
    LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(copy));
    LLVMBuildMemCpy(builder, copy, alignment, argument, alignment, ir_int64((int64_t)size));
    ir_remove_attribute(kernel, index + 1, "byval");
    ir_add_attribute(kernel, index + 1, STRUCT_ARGUMENT, 0);
    ir_add_attribute(kernel, index + 1, "noalias", 0);
    ir_add_attribute(kernel, index + 1, "readonly", 0);
    ir_add_attribute(kernel, index + 1, "dereferenceable", MAX(size, 1));
}

void isolate_kernel(struct compilation *c)
{
    LLVMValueRef kernel = c->unit.kernel;
    LLVMSetComdat(kernel, NULL);
    LLVMSetLinkage(kernel, LLVMExternalLinkage);
    LLVMSetFunctionCallConv(kernel, LLVMCCallConv);
    keep_only_kernel(c);
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++) {
        LLVMAttributeRef by_value = ir_get_attribute(kernel, i + 1, "byval");
        if (by_value)
            copy_struct_argument(c, i, LLVMGetTypeAttributeValue(by_value));
        else /* a reference is a pointer that the kernel need never follow */
            ir_remove_attribute(kernel, i + 1, "dereferenceable");
    }
}

void link_device_library(struct compilation *c)
{
    link_library(&c->unit, "device-cpu.bc");
    keep_only_kernel(c);
}

static bool is_asm_statement(LLVMValueRef instruction)
{
    return assembly_of(instruction) != NULL;
}

void link_inline_ptx(struct compilation *c)
{
    unit_forbid(&c->unit, is_asm_statement, "asm statement");
    if (!translate_inline_ptx(&c->unit))
        return;
    keep_only_kernel(c);
    EACH_FUNCTION (function, c->unit.module)
        EACH_INSTRUCTION_OF (call, function)
            if (primitive_of(call) == PRIMITIVE_is_instrumented)
                ir_replace(call, ir_int32(c->wants_probes || c->wants_counters));
}
