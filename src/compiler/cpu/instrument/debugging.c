/* If a debugger is attached, two passes keep a kernel that was built with -G fit for it.
 *
 * "debug-variables" keeps its variables in memory, by letting their addresses escape. It describes as locals
 * what has an address only at run time: threadIdx, blockIdx, blockDim, gridDim, shared variables and the
 * image's variables. Without a debugger, it strips all but the line tables.
 *
 *     %x = alloca i32     =>     %x = alloca i32
 *                                store ptr %x, ptr @heddle.escaped
 *                                #dbg_declare(ptr %threadIdx, ...)
 *
 * "optnone" then keeps LLVM from optimising the functions, once calls have been inlined. */
#include "compiler/cpu/instrument/instrument.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { DWARF_UNSIGNED = 0x07, DWARF_DEREFERENCE = 0x06 };
enum { VARIABLE_NAME = 1, VARIABLE_TYPE = 3, UNIT_GLOBALS = 6 }; /* operands of LLVM's nodes */

struct describer {
    LLVMDIBuilderRef descriptions;
    LLVMBuilderRef builder;
    LLVMValueRef function;
    LLVMMetadataRef index_type;
    GHashTable *seen; /* constants, within the function */
};

static LLVMMetadataRef make_index_type(LLVMDIBuilderRef descriptions)
{
    LLVMMetadataRef number =
                        LLVMDIBuilderCreateBasicType(descriptions, "unsigned int", strlen("unsigned int"), 32,
                                                     DWARF_UNSIGNED, LLVMDIFlagZero),
                    fields[3];
    for (unsigned axis = 0; axis < 3; axis++)
        fields[axis] = LLVMDIBuilderCreateMemberType(descriptions, NULL, &"xyz"[axis], 1, NULL, 0, 32, 32,
                                                     32 * axis, LLVMDIFlagZero, number);
    return LLVMDIBuilderCreateStructType(descriptions, NULL, "", 0, NULL, 0, 3 * 32, 32, LLVMDIFlagZero, NULL,
                                         fields, 3, 0, NULL, "", 0);
}

static void describe(const struct describer *d, LLVMValueRef local, const char *name, LLVMMetadataRef type,
                     bool is_indirect)
{
    LLVMMetadataRef scope = LLVMGetSubprogram(d->function);
    unsigned line = LLVMDISubprogramGetLine(scope);
    LLVMMetadataRef variable =
        LLVMDIBuilderCreateAutoVariable(d->descriptions, scope, name, strlen(name), LLVMDIScopeGetFile(scope),
                                        line, type, false, LLVMDIFlagZero, 0);
    LLVMDIBuilderInsertDeclareRecordBefore(
        d->descriptions, local, variable,
        LLVMDIBuilderCreateExpression(d->descriptions, (uint64_t[]){DWARF_DEREFERENCE}, is_indirect),
        LLVMDIBuilderCreateDebugLocation(ir_context(), line, 0, scope, NULL), LLVMGetNextInstruction(local));
}

static void describe_index(const struct describer *d, const char *name, enum primitive x)
{
    describe(d, primitive_index_variable(d->builder, x, name), name, d->index_type, false);
}

static LLVMValueRef description_of(LLVMValueRef global)
{
    size_t count = 0;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    LLVMMetadataRef found = NULL;
    for (unsigned i = 0; i < count; i++) {
        LLVMMetadataRef node = LLVMValueMetadataEntriesGetMetadata(entries, i);
        if (LLVMGetMetadataKind(node) == LLVMDIGlobalVariableExpressionMetadataKind)
            found = LLVMDIGlobalVariableExpressionGetVariable(node);
    }
    LLVMDisposeValueMetadataEntries(entries);
    return found ? LLVMMetadataAsValue(ir_context(), found) : NULL;
}

/* These get their addresses only at run time, so each is described through a pointer. */
static void describe_globals_in(const struct describer *d, LLVMValueRef value)
{
    if (!LLVMIsAConstant(value) || !g_hash_table_add(d->seen, value))
        return;
    for (int i = 0; LLVMIsAConstantExpr(value) && i < LLVMGetNumOperands(value); i++)
        describe_globals_in(d, LLVMGetOperand(value, i));
    LLVMValueRef description = LLVMIsAGlobalVariable(value) ? description_of(value) : NULL;
    if (!description || !LLVMGetOperand(description, VARIABLE_NAME))
        return;
    LLVMValueRef local = ir_local(d->function, ir_pointer(), "");
    LLVMBuildStore(d->builder, LLVMConstPointerCast(value, ir_pointer()), local);
    describe(d, local, LLVMGetMDString(LLVMGetOperand(description, VARIABLE_NAME), &(unsigned){0}),
             LLVMValueAsMetadata(LLVMGetOperand(description, VARIABLE_TYPE)), true);
}

/* A variable whose address is stored somewhere is never moved to a register. */
static void escape_locals(const struct describer *d, LLVMValueRef sink)
{
    EACH_INSTRUCTION (local, LLVMGetEntryBasicBlock(d->function))
        if (LLVMIsAAllocaInst(local))
            LLVMBuildStore(d->builder, local, sink);
        else
            break;
}

static void describe_function(const struct compilation *c, struct describer *d, LLVMValueRef sink)
{
    LLVMValueRef start = ir_first_after_allocas(d->function);
    LLVMPositionBuilderBefore(d->builder, start);
    LLVMSetCurrentDebugLocation2(d->builder, NULL);
    g_hash_table_remove_all(d->seen);
    for (LLVMValueRef instruction = start; instruction; instruction = ir_next_instruction(instruction))
        EACH_OPERAND (i, instruction)
            describe_globals_in(d, LLVMGetOperand(instruction, i));
    if (!c->runs_tasks) {
        describe_index(d, "threadIdx", PRIMITIVE_thread_x);
        describe_index(d, "blockIdx", PRIMITIVE_block_x);
        describe_index(d, "blockDim", PRIMITIVE_block_dim_x);
        describe_index(d, "gridDim", PRIMITIVE_grid_dim_x);
    }
    escape_locals(d, sink);
}

/* Clang's own entries have no address here, and would hide ours. */
static void drop_global_descriptions(LLVMModuleRef module)
{
    g_autoptr(GPtrArray) units = ir_named_metadata(module, "llvm.dbg.cu");
    for (unsigned i = 0; i < units->len; i++)
        LLVMReplaceMDNodeOperandWith(units->pdata[i], UNIT_GLOBALS, LLVMValueAsMetadata(ir_empty_node()));
}

/* Needs: the globals as clang left them. */
void describe_variables(struct compilation *c)
{
    if (!ir_get_attribute(c->unit.kernel, LLVMAttributeFunctionIndex, "heddle-debug"))
        return;
    c->is_debugged = c->has_debugger || c->choice == CHOOSE_FIBER;
    if (!c->is_debugged) {
        unit_optimise(&c->unit, "strip-nonlinetable-debuginfo");
        return;
    }
    compilation_decline(c, NULL, "it was built with -G, and a debugger is attached");
    LLVMValueRef sink = LLVMAddGlobal(c->unit.module, ir_pointer(), "heddle.escaped");
    LLVMSetInitializer(sink, LLVMConstNull(ir_pointer()));
    g_auto(LLVMBuilderRef) builder = ir_builder();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct describer d = {
        .descriptions = LLVMCreateDIBuilder(c->unit.module), .builder = builder, .seen = seen};
    d.index_type = make_index_type(d.descriptions);
    EACH_FUNCTION (function, c->unit.module)
        if (!LLVMIsDeclaration(function) && LLVMGetSubprogram(function)) {
            d.function = function;
            describe_function(c, &d, sink);
        }
    LLVMDisposeDIBuilder(d.descriptions);
    drop_global_descriptions(c->unit.module);
}

/* Needs: calls inlined. */
void forbid_optimisation(struct compilation *c)
{
    EACH_FUNCTION (function, c->unit.module)
        if (!LLVMIsDeclaration(function) && LLVMGetSubprogram(function)) {
            ir_remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
            ir_add_attribute(function, LLVMAttributeFunctionIndex, "noinline", 0);
            ir_add_attribute(function, LLVMAttributeFunctionIndex, "optnone", 0);
        }
}
