/* The pass "pointers" gives the functions that were read from PTX the pointers that clang's would have had.
 * It inlines them into each other, recovers their pointers (passes/pointers.c), and changes the type of the
 * parameters and the loads that turn out to give one:
 *
 *     kernel(i64 %p) { store i32 0, ptr inttoptr(%p) }     =>     kernel(ptr %p) { store i32 0, ptr %p }
 *
 * So the table of parameters tells the runtime which arguments to survey. Where a parameter was only guessed
 * to be the pointer in a sum, the table says that too, and the runtime vouches for it only if it is one.
 *
 * Needs: a pruned module, whose calls agree with their callees. */
#include "compiler/image/packing.h"
#include "compiler/passes/passes.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

/* In instructions. What is not inlined here is later, and its callee knows less of its pointers. */
enum { MAX_CALLEE = 1 << 14, MAX_GROWTH = 1 << 19, MAX_CALL_DEPTH = 64 };
enum { MAX_ROUNDS = 3 }; /* each may free pointers that were kept in local memory */

struct inliner {
    GHashTable *sizes; /* of each function, once its calls are inlined */
    unsigned growth;
};

static unsigned choose_calls(struct inliner *inliner, LLVMValueRef function, unsigned depth)
{
    gpointer known = NULL;
    if (g_hash_table_lookup_extended(inliner->sizes, function, NULL, &known) || depth > MAX_CALL_DEPTH)
        return known ? GPOINTER_TO_UINT(known) : UINT_MAX;
    g_hash_table_insert(inliner->sizes, function, NULL); /* so recursion seems too large */
    unsigned size = 0;
    EACH_INSTRUCTION_OF (call, function) {
        size++;
        if (!ir_calls_definition(call) || !is_from_ptx(ir_callee(call)))
            continue;
        unsigned added = choose_calls(inliner, ir_callee(call), depth + 1);
        if (added > MAX_CALLEE || inliner->growth > MAX_GROWTH)
            continue;
        ir_add_attribute(call, LLVMAttributeFunctionIndex, "alwaysinline", 0);
        inliner->growth += added;
        size += added;
    }
    g_hash_table_insert(inliner->sizes, function, GUINT_TO_POINTER(size));
    return size;
}

/* Clang's functions have flags of their own, and must wait for the pass "inline". */
static void withdraw_requests_to_inline(LLVMModuleRef module)
{
    EACH_FUNCTION (function, module) {
        ir_remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
        EACH_INSTRUCTION_OF (call, function)
            if (LLVMIsACallInst(call))
                ir_remove_attribute(call, LLVMAttributeFunctionIndex, "alwaysinline");
    }
}

static void inline_ptx_functions(struct unit *unit)
{
    g_autoptr(GHashTable) sizes = g_hash_table_new(NULL, NULL);
    struct inliner inliner = {sizes, 0};
    withdraw_requests_to_inline(unit->module);
    EACH_FUNCTION (function, unit->module)
        if (is_from_ptx(function))
            choose_calls(&inliner, function, 0);
    unit_optimise(unit, "always-inline,globaldce");
    withdraw_requests_to_inline(unit->module);
}

static bool is_converted(LLVMValueRef integer)
{
    EACH_USE (use, integer)
        if (LLVMIsAIntToPtrInst(LLVMGetUser(use)))
            return LLVMTypeOf(integer) == ir_int(64);
    return false;
}

/* Makes `pointer` stand for `integer`, which is left with no use. */
static void substitute(LLVMBuilderRef builder, LLVMValueRef integer, LLVMValueRef pointer)
{
    EACH_USE (use, integer)
        if (LLVMIsAIntToPtrInst(LLVMGetUser(use)))
            ir_replace(LLVMGetUser(use), pointer);
    ir_before(builder,
              LLVMIsAInstruction(integer) ? integer : ir_first_after_allocas(LLVMGetParamParent(pointer)));
    if (LLVMGetFirstUse(integer))
        LLVMReplaceAllUsesWith(integer, LLVMBuildPtrToInt(builder, pointer, ir_int(64), ""));
}

static void retype_loads(LLVMBuilderRef builder, LLVMValueRef function)
{
    g_autoptr(GPtrArray) loads = g_ptr_array_new();
    EACH_INSTRUCTION_OF (load, function)
        if (LLVMIsALoadInst(load) && !ir_is_atomic(load) && !ir_is_volatile(load) && is_converted(load))
            g_ptr_array_add(loads, load);
    for (unsigned i = 0; i < loads->len; i++) {
        LLVMValueRef load = loads->pdata[i];
        ir_before(builder, load);
        substitute(builder, load, ir_load(builder, ir_pointer(), ir_address(load), LLVMGetAlignment(load)));
        LLVMInstructionEraseFromParent(load);
    }
}

static void copy_attributes(LLVMValueRef to, LLVMValueRef from, LLVMAttributeIndex index)
{
    unsigned count = LLVMGetAttributeCountAtIndex(from, index);
    g_autofree LLVMAttributeRef *attributes = g_new(LLVMAttributeRef, count + 1);
    LLVMGetAttributesAtIndex(from, index, attributes);
    for (unsigned i = 0; i < count; i++)
        LLVMAddAttributeAtIndex(to, index, attributes[i]);
}

/* A function's type cannot change, so another takes its body, its name and its place. */
static LLVMValueRef move_to_new_function(LLVMValueRef old, LLVMTypeRef *parameters)
{
    g_autofree char *name = g_strdup(ir_name(old));
    LLVMSetValueName2(old, "", 0);
    LLVMValueRef new = LLVMAddFunction(LLVMGetGlobalParent(old), name,
                                       LLVMFunctionType(ir_void(), parameters, LLVMCountParams(old), false));
    LLVMSetFunctionCallConv(new, LLVMGetFunctionCallConv(old));
    LLVMSetSubprogram(new, LLVMGetSubprogram(old));
    copy_attributes(new, old, LLVMAttributeFunctionIndex);
    for (unsigned i = 1; i <= LLVMCountParams(old); i++)
        copy_attributes(new, old, i);
    EACH_BLOCK (block, old) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(new, block);
    }
    LLVMReplaceAllUsesWith(old, new);
    return new;
}

static void retype_parameters(LLVMBuilderRef builder, LLVMValueRef old, GHashTable *certain)
{
    unsigned count = LLVMCountParams(old);
    g_autofree LLVMValueRef *before = g_new(LLVMValueRef, count + 1);
    g_autofree LLVMTypeRef *types = g_new(LLVMTypeRef, count + 1);
    LLVMGetParams(old, before);
    for (unsigned i = 0; i < count; i++)
        types[i] = is_converted(before[i]) ? ir_pointer() : LLVMTypeOf(before[i]);
    LLVMValueRef kernel = move_to_new_function(old, types);
    for (unsigned i = 0; i < count; i++) {
        if (types[i] == LLVMTypeOf(before[i])) {
            LLVMReplaceAllUsesWith(before[i], LLVMGetParam(kernel, i));
            continue;
        }
        if (!g_hash_table_contains(certain, before[i]))
            ir_add_attribute(kernel, i + 1, GUESSED_POINTER, 0);
        substitute(builder, before[i], LLVMGetParam(kernel, i));
    }
    LLVMDeleteFunction(old);
}

static void run_passes_on(LLVMValueRef function, const char *passes)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMCantFail(LLVMRunPassesOnFunction(function, passes, NULL, options));
    LLVMDisposePassBuilderOptions(options);
}

static void recover_in(LLVMValueRef function)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    g_autoptr(GHashTable) certain = g_hash_table_new(NULL, NULL);
    run_passes_on(function, "unreachableblockelim,sroa<preserve-cfg>");
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (is_converted(LLVMGetParam(function, i)))
            g_hash_table_add(certain, LLVMGetParam(function, i));
    for (int round = 0; round < MAX_ROUNDS && recover_pointers(function); round++)
        run_passes_on(function, "dce,sroa<preserve-cfg>");
    run_passes_on(function, "dce");
    retype_loads(builder, function);
    if (defines_kernel(function))
        retype_parameters(builder, function, certain);
}

void packing_pointers(struct packing *packing)
{
    if (!has_code_from_ptx(packing->unit.module))
        return;
    inline_ptx_functions(&packing->unit);
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    EACH_FUNCTION (function, packing->unit.module)
        if (is_from_ptx(function))
            g_ptr_array_add(functions, function);
    for (unsigned i = 0; i < functions->len; i++)
        recover_in(functions->pdata[i]);
}
