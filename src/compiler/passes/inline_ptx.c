/* Inline PTX on the CPU, in two passes.
 *
 * "inline-ptx" replaces each asm statement with a call of the function that ptx_reader/ makes of it, and
 * links the instructions that are written in C. No asm statement is left. What one statement leaves for
 * another is a numbered register, which primitives read and write: the carry flag, and registers declared
 * outside any braces.
 *
 *     asm("add.cc.u32 %0, %1, %2;" ...)     =>     low = a + b; set_register(CARRY, low < a);
 *     asm("addc.u32 %0, 0, 0;" ...)                high = get_register(CARRY);
 *
 * "ptx-registers" needs those functions inlined. It makes each such register a local variable, and `exit` a
 * return from the kernel, so that none of the three primitives is left:
 *
 *                                           =>     low = a + b; high = low < a; */
#include "compiler/core/source.h"
#include "compiler/passes/passes.h"
#include "compiler/ptx_reader/reader.h"

static void redirect(struct unit *unit, struct ptx_reader *reader, LLVMValueRef call)
{
    struct ptx_function ptx = ptx_read_asm(reader, call);
    if (!ptx.function) {
        g_autofree char *place = source_place(call);
        unit_fail(unit, "%s: %s", place, ptx.problem);
        return;
    }
    LLVMSetOperand(call, LLVMGetNumOperands(call) - 1, ptx.function);
    ir_remove_attribute(call, LLVMAttributeFunctionIndex, "memory");
}

/* The library counts arrivals at named barriers in shared memory, which must start at zero. */
static void clear_named_barriers(struct unit *unit)
{
    static const char name[] = "heddle.named_barriers";
    LLVMValueRef counters = LLVMGetNamedGlobal(unit->module, name);
    if (!counters)
        return;
    g_auto(LLVMBuilderRef) builder = ir_builder();
    ir_before(builder, ir_first_after_allocas(unit->kernel));
    ir_call(builder, ir_declare(unit->module, "ptx.clear named barriers", ir_void(), TYPES(ir_pointer())),
            VALUES(LLVMConstPointerCast(counters, ir_pointer())));
    link_library(unit, PTX_LIBRARY);
}

/* C cannot ask for the ordering that tells the vectoriser that every gang reads the same. */
static void mark_steady_load(const struct unit *unit)
{
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, "ptx.steady load");
    if (function)
        LLVMSetOrdering(ir_first_instruction(function), LLVMAtomicOrderingUnordered);
}

bool translate_inline_ptx(struct unit *unit)
{
    struct ptx_reader *reader = ptx_reader_new(unit->module, unit->module);
    bool found = false;
    EACH_FUNCTION (function, unit->module) {
        found |= g_str_has_prefix(ir_name(function), PTX_LIBRARY_PREFIX); /* in what was a module of PTX */
        EACH_INSTRUCTION_OF (call, function)
            if (assembly_of(call)) {
                redirect(unit, reader, call);
                found = true;
            }
    }
    ptx_reader_free(reader);
    if (!found || unit->error)
        return false;
    link_library(unit, PTX_LIBRARY);
    mark_steady_load(unit);
    clear_named_barriers(unit);
    return true;
}

void check_inline_ptx(LLVMModuleRef module, inline_ptx_listener *listener, void *data)
{
    g_autoptr(GHashTable) checked = g_hash_table_new(NULL, NULL);
    LLVMModuleRef scratch = LLVMModuleCreateWithNameInContext("", ir_context());
    LLVMSetDataLayout(scratch, LLVMGetDataLayoutStr(module));
    struct ptx_reader *reader = ptx_reader_new(module, scratch);
    EACH_FUNCTION (function, module)
        EACH_INSTRUCTION_OF (call, function) {
            if (!assembly_of(call) || !g_hash_table_add(checked, assembly_of(call)))
                continue;
            struct ptx_function ptx = ptx_read_asm(reader, call);
            if (ptx.problem)
                listener(call, ptx.problem, ptx.suits_gpu, data);
        }
    ptx_reader_free(reader);
    LLVMDisposeModule(scratch);
}

static void exit_at(struct unit *unit, LLVMBuilderRef builder, LLVMValueRef function, LLVMValueRef call)
{
    if (function != unit->kernel) {
        unit_fail(unit, "the PTX instruction exit is not supported in a recursive function");
        return;
    }
    LLVMBasicBlockRef before = ir_split_before(call);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(before));
    LLVMPositionBuilderAtEnd(builder, before);
    LLVMBuildRetVoid(builder);
    LLVMInstructionEraseFromParent(call);
}

static bool lower_registers_in(struct unit *unit, LLVMValueRef function)
{
    g_auto(LLVMBuilderRef) builder = ir_builder();
    g_autoptr(GHashTable) slots = g_hash_table_new(NULL, NULL);
    bool changed = false;
    EACH_INSTRUCTION_OF (call, function) {
        enum primitive primitive = primitive_of(call);
        changed |= primitive == PRIMITIVE_exit || primitive == PRIMITIVE_set_register;
        ir_before(builder, call);
        if (primitive == PRIMITIVE_exit)
            exit_at(unit, builder, function, call);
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

static bool is_left_by_reader(LLVMValueRef instruction)
{
    enum primitive primitive = primitive_of(instruction);
    return primitive == PRIMITIVE_get_register || primitive == PRIMITIVE_set_register ||
           primitive == PRIMITIVE_exit;
}

void lower_ptx_registers(struct unit *unit)
{
    unit_forbid(unit, is_left_by_reader, "exit or persistent register of PTX");
    bool changed = false;
    EACH_FUNCTION (function, unit->module)
        changed |= lower_registers_in(unit, function);
    if (changed)
        unit_optimise(unit, "function(simplifycfg,sroa)");
}
