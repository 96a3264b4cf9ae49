/* Replaces inline PTX with calls of its translation, and once those are inlined, settles what one statement
 * leaves for another: the carry flag, and registers declared outside any braces. */
#include "compiler/ptx_reader/assembly.h"

#include "compiler/cpu/target/compilation.h"
#include "compiler/core/source.h"

static void redirect(struct compilation *c, struct assembler *assembler, LLVMValueRef call)
{
    struct assembly assembly = assembler_translate(assembler, call);
    if (!assembly.function) {
        g_autofree char *place = source_place(call);
        compilation_fail(c, "%s: %s", place, assembly.problem);
        return;
    }
    LLVMSetOperand(call, LLVMGetNumOperands(call) - 1, assembly.function);
    ir_remove_attribute(call, LLVMAttributeFunctionIndex, "memory");
}

/* The library counts arrivals at named barriers in shared memory, which must start at zero. */
static void clear_named_barriers(struct compilation *c)
{
    static const char name[] = "heddle.named_barriers";
    LLVMValueRef counters = LLVMGetNamedGlobal(c->module, name), start = ir_first_instruction(c->kernel);
    if (!counters)
        return;
    while (LLVMIsAAllocaInst(start))
        start = LLVMGetNextInstruction(start);
    g_auto(LLVMBuilderRef) builder = ir_builder();
    ir_before(builder, start);
    ir_call(builder, ir_declare(c->module, "ptx.clear named barriers", ir_void(), TYPES(ir_pointer())),
            VALUES(counters));
    link_bitcode(c, ASSEMBLY_LIBRARY);
}

/* C cannot ask for the ordering that tells the vectoriser that every gang reads the same. */
static void mark_steady_load(const struct compilation *c)
{
    LLVMValueRef function = LLVMGetNamedFunction(c->module, "ptx.steady load");
    if (function)
        LLVMSetOrdering(ir_first_instruction(function), LLVMAtomicOrderingUnordered);
}

void translate_assembly(struct compilation *c)
{
    struct assembler *assembler = assembler_new(c->module, c->module);
    bool found = false;
    EACH_FUNCTION (function, c->module)
        EACH_INSTRUCTION_OF (call, function)
            if (assembly_of(call) && c->runs_tasks && ir_is(call, LLVMVoidTypeKind)) {
                LLVMInstructionEraseFromParent(call); /* BANG C's "sync", with nothing to wait for */
            } else if (assembly_of(call)) {
                redirect(c, assembler, call);
                found = true;
            }
    assembler_free(assembler);
    if (found && !c->error) {
        link_bitcode(c, ASSEMBLY_LIBRARY);
        mark_steady_load(c);
        clear_named_barriers(c);
    }
}

static void exit_at(struct compilation *c, LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef call)
{
    if (function != c->kernel) {
        compilation_fail(c, "the PTX instruction exit is not supported in a recursive function");
        return;
    }
    LLVMBasicBlockRef before = ir_split_before(call);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(before));
    LLVMPositionBuilderAtEnd(builder, before);
    LLVMBuildRetVoid(builder);
    LLVMInstructionEraseFromParent(call);
}

static bool settle_function(struct compilation *c, LLVMValueRef function)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    g_autoptr(GHashTable) slots = g_hash_table_new(NULL, NULL);
    bool changed = false;
    EACH_INSTRUCTION_OF (call, function) {
        enum primitive primitive = primitive_of(call);
        changed |= primitive == PRIMITIVE_exit || primitive == PRIMITIVE_set_register;
        ir_before(builder, call);
        if (primitive == PRIMITIVE_exit)
            exit_at(c, builder, function, call);
        if (primitive != PRIMITIVE_get_register && primitive != PRIMITIVE_set_register)
            continue;
        LLVMValueRef number = LLVMGetOperand(call, 0), slot = g_hash_table_lookup(slots, number);
        if (!slot)
            g_hash_table_insert(slots, number, slot = ir_local(function, ir_int(64), "register"));
        ir_replace(call, primitive == PRIMITIVE_get_register
                             ? LLVMBuildLoad2(builder, ir_int(64), slot, "")
                             : LLVMBuildStore(builder, LLVMGetOperand(call, 1), slot));
    }
    return changed;
}

void settle_assembly(struct compilation *c)
{
    bool changed = false;
    EACH_FUNCTION (function, c->module)
        changed |= settle_function(c, function);
    if (changed)
        compilation_optimise(c, "function(simplifycfg,sroa)");
}
